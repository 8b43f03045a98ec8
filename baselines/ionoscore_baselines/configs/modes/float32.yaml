# The paper's arithmetic, with no compiler.
speed:
  precision: float32
  compile: false
