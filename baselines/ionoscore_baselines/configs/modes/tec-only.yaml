# Maps alone, with no drivers.
model:
  drivers: []
