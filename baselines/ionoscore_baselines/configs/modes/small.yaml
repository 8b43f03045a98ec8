# For little data or little time: many small steps, with the rate falling to zero as the budget runs out.
train:
  batch_size: 4
  learning_rate: 2.0e-3
  schedule: cosine
  clip_norm: 1.0
  stop_patience: null
