model:
  title: SwinLSTM
train:
  batch_size: 64
speed:
  cpu_micro_batch: 2
  gpu_micro_batch: 16
