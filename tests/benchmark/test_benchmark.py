import pickle
from dataclasses import replace

import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

import ionoscore
from ionoscore.benchmark.census import census
from ionoscore.benchmark.writer import write_benchmark
from ionoscore.science import activity, sphere
from ionoscore_schema.benchmark import Storm
from oracles import model_grid

HOUR = np.timedelta64(1, "h")


@pytest.mark.parametrize("engine", ["netcdf4", "h5netcdf"])
def test_a_window_is_what_xarray_finds_at_its_times(tiny, engine):
    window = tiny.windows("train")[-3]
    with xr.open_dataset(tiny.path, engine=engine) as file:
        issue_time = file.issue_time[file.member.sel(set="train") == 1].values[-3]
        inputs = file.sel(time=issue_time + np.arange(-22, 1, 2) * HOUR)
        assert window.issue_time == issue_time
        assert np.array_equal(window.tec, inputs.tec)
        assert np.array_equal(window.drivers, inputs.drivers)
        assert np.array_equal(window.target, file.tec.sel(time=issue_time + np.arange(2, 25, 2) * HOUR))
        assert np.array_equal(inputs.drivers.sel(driver="hour"), inputs.time.dt.hour)


def test_test_windows_carry_no_target_and_may_be_changed(tiny):
    for names in "test", "daily", ["valid", "test"]:
        assert tiny.windows(names)[0].target is None
    tiny.windows("test")[0].tec[:] = -1
    assert tiny.windows("test")[0].tec.min() > 0


def test_shuffled_batches_hold_each_window_once(tiny):
    windows = tiny.windows("train")
    batches = list(windows.batches(10, seed=1))
    order = np.concatenate([batch.issue_time for batch in batches])
    assert sorted(order) == list(windows.issue_times) != list(order)
    assert np.array_equal(batches[0].target[3], windows[list(windows.issue_times).index(order[3])].target)
    assert len(list(windows[::2])) == 12


def test_a_pytorch_loader_with_spawned_workers_gets_the_windows(tiny):
    torch = pytest.importorskip("torch")
    windows = tiny.windows("train")
    loader = torch.utils.data.DataLoader(windows.dataset(), 24, num_workers=1, multiprocessing_context="spawn")
    (batch,) = loader
    assert np.array_equal(batch["target"][5], windows[5].target)
    assert batch["issue_time"][5] == windows[5].issue_time.astype(int)
    assert len(pickle.dumps(windows.dataset())) < 10_000


@given(st.lists(st.integers(0, 100), min_size=1, max_size=4))
def test_the_model_grid_is_the_papers_and_can_be_undone(hours):
    times = np.datetime64("2020-01-01") + np.array(hours) * HOUR
    maps = np.random.default_rng(0).random((len(hours), 71, 72), "f4")
    on_grid = ionoscore.to_model_grid(maps, times)
    assert np.array_equal(on_grid, list(map(model_grid, maps, times)))
    assert np.array_equal(ionoscore.from_model_grid(on_grid, times), maps)
    assert np.array_equal(ionoscore.to_model_grid(maps[0], times[0]), on_grid[0])


def test_one_time_for_a_stack_of_maps_is_refused(tiny):
    window = tiny.windows("test")[0]
    with pytest.raises(ionoscore.IonoscoreError, match="input_times"):
        ionoscore.to_model_grid(window.tec, window.issue_time)


@given(st.dictionaries(st.integers(0, 400), st.sampled_from([-99, -100, -150, -250, np.nan]), max_size=20))
def test_storms_are_the_earliest_lowest_even_hours_within_three_days(dips):
    dst = np.array([dips.get(hour, 0) for hour in range(401)], float)
    even = [hour for hour in range(0, 401, 2) if dst[hour] <= -100]
    expected = [h for h in even if all((dst[h], h) <= (dst[o], o) for o in even if abs(o - h) <= 72)]
    assert list(activity.find_storms(np.datetime64("2020-01-01", "s") + np.arange(401) * HOUR, dst)) == expected


def test_solar_classes_include_their_upper_bounds():
    assert list(activity.solar_class(np.array([70, 70.1, 100, 100.1, 150, 150.1], "f4"))) == [0, 1, 1, 2, 2, 3]


def test_the_fingerprint_follows_what_scores_depend_on_and_nothing_else(tiny, tmp_path):
    def fingerprint(maps=None, header=None, **index):
        changed = tiny.header.model_copy(update=header), replace(tiny.index, **index)
        write_benchmark(tmp_path / "b.h5", *changed, [tiny.maps() if maps is None else maps])
        return ionoscore.open_benchmark(tmp_path / "b.h5").fingerprint

    def with_cell(row):
        maps = tiny.maps().copy()
        maps[row, 5, 5] += 0.1
        return maps

    def with_storm(time):
        return {"storms": [*tiny.header.storms, Storm(time=time, dst=-300)]}

    same = [
        fingerprint(with_cell(0)),
        fingerprint(drivers=tiny.index.drivers + 1),
        fingerprint(header={"name": "other"}),
        fingerprint(header=with_storm("1999-01-01")),
    ]
    different = [
        fingerprint(with_cell(-1)),
        fingerprint(header={"ssim_range": 100}),
        fingerprint(header=with_storm("2010-01-11")),
        fingerprint(solar_class=np.zeros_like(tiny.index.solar_class)),
        fingerprint(disturbed=~tiny.index.disturbed),
        fingerprint(splits={**tiny.index.splits, "test": tiny.index.splits["test"][1:]}),
    ]
    assert set(same) == {tiny.fingerprint}
    assert len({tiny.fingerprint, *different}) == 1 + len(different)


def test_scaling_comes_from_the_training_split_alone(tiny):
    (train,) = tiny.windows("train").batches(100)
    assert tiny.scaling.tec_max == max(train.tec.max(), train.target.max()) < tiny.maps().max()


def test_the_demo_has_every_class_storms_and_splits_that_share_no_map(demo, cli):
    test = census(demo, "test")
    assert all(test.solar)
    assert len(test.storms) >= 2
    rows = np.concatenate([demo.index.rows_used(split) for split in ("train", "valid", "test")])
    assert len(np.unique(rows)) == len(rows)
    described = cli("data", "info", "demo").stdout
    assert "synthetic" in described
    assert demo.fingerprint in described


def test_the_synthetic_ionosphere_has_a_day_side_and_crests_and_follows_the_sun(demo):
    maps, magnetic = demo.maps(), np.abs(sphere.geomagnetic_latitude())
    day = sphere.cos_solar_zenith(demo.index.times) > 0
    assert maps[day].mean() > 2 * maps[~day].mean()
    assert maps.mean(0)[abs(magnetic - 15) < 3].mean() > maps.mean(0)[magnetic < 3].mean()
    assert np.corrcoef(maps.mean((1, 2)), demo.index.drivers[:, 0])[0, 1] > 0.8


def test_synthetic_benchmarks_follow_their_seed(cli, tmp_path):
    def fingerprint(seed):
        cli("data", "synth", "--test-days", 2, "--train-days", 0, "--seed", seed, "-o", tmp_path / "b.h5")
        benchmark = ionoscore.open_benchmark(tmp_path / "b.h5")
        assert len(benchmark.windows("test")) == 24
        return benchmark.fingerprint

    assert fingerprint(1) == fingerprint(1) != fingerprint(2)
