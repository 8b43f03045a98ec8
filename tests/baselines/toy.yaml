train:
  batch_size: 8
  learning_rate: 0.01
  max_epochs: 2
speed:
  device: cpu
  precision: float32
