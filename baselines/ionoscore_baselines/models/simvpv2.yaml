model:
  title: SimVPv2
train:
  batch_size: 512
speed:
  cpu_micro_batch: 8
  gpu_micro_batch: 128 # The paper's share for one GPU, which is what batch norm sees.
