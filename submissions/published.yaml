# Quoted, not scored here. The authors' code pools each sample's 12 maps, so Tables 2 and 3 give `pooled_rmse` and
# `pooled_r2`. SSIM is the same either way.
source: Turkmen, Lee and Tan, IonoBench, Remote Sensing 17(15), 2557 (2025)
url: https://doi.org/10.3390/rs17152557
rows:
  - benchmark: ionobench
    set: test
    model: SimVPv2
    tables: Tables 3 and 4
    parameters: 5000000
    figures:
      pooled_rmse: 2.252
      pooled_r2: 0.962
      ssim: 0.969
      storm_phase: {quiet: 2.955, initial: 4.180, main: 7.092, recovery: 4.778, full: 4.754}
  - benchmark: ionobench
    set: test
    model: DCNN
    tables: Tables 3 and 4
    parameters: 164000
    figures:
      pooled_rmse: 2.617
      pooled_r2: 0.950
      ssim: 0.963
      storm_phase: {quiet: 3.450, initial: 4.809, main: 8.316, recovery: 6.091, full: 5.750}
  - benchmark: ionobench
    set: test
    model: SwinLSTM
    tables: Tables 3 and 4
    parameters: 956000
    figures:
      pooled_rmse: 2.657
      pooled_r2: 0.946
      ssim: 0.960
      storm_phase: {quiet: 3.464, initial: 4.776, main: 7.588, recovery: 5.506, full: 5.398}
  - benchmark: ionobench
    set: test
    model: IRI 2020
    tables: Table 3
    figures: {pooled_rmse: 6.390, pooled_r2: 0.720, ssim: 0.852}

  - benchmark: ionobench
    set: daily-low
    model: SimVPv2
    tables: Table 5
    figures: {rmse: 1.163, r2: 0.957, ssim: 0.983}
  - benchmark: ionobench
    set: daily-low
    model: C1PG
    tables: Table 5
    note: Stamped on the morning of the day it covers, so it may know more than a forecast issued at 22:00.
    figures: {rmse: 1.585, r2: 0.920, ssim: 0.964}
  - benchmark: ionobench
    set: daily-descent
    validation: true
    model: SimVPv2
    tables: Table 5
    figures: {rmse: 2.005, r2: 0.950, ssim: 0.966}
  - benchmark: ionobench
    set: daily-descent
    validation: true
    model: C1PG
    tables: Table 5
    figures: {rmse: 2.833, r2: 0.901, ssim: 0.939}
  - benchmark: ionobench
    set: daily-high
    validation: true
    model: SimVPv2
    tables: Table 5
    figures: {rmse: 4.032, r2: 0.960, ssim: 0.939}
  - benchmark: ionobench
    set: daily-high
    validation: true
    model: C1PG
    tables: Table 5
    figures: {rmse: 5.937, r2: 0.912, ssim: 0.900}

  # Table 2 scores both models on the paper's valid_v3 period, which is the chronological test set.
  - benchmark: ionobench-chronological
    set: test
    model: SimVPv2
    tables: Table 2
    figures: {pooled_rmse: 4.321, pooled_r2: 0.955, ssim: 0.933}
  - benchmark: ionobench-chronological
    set: test
    model: SimVPv2, stratified split
    tables: Table 2
    note: Tuned on these days, which are validation data of ionobench.
    figures: {pooled_rmse: 4.100, pooled_r2: 0.960, ssim: 0.940}
