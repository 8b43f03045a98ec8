model:
  title: Linear
  drivers: []
  options:
    ridge: 1.0e-5
speed:
  precision: float32
  compile: false
