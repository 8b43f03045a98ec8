name: Persistence
benchmark: starter
parameters: 0
inputs:
- TEC
trained_on: []
tuned_on: []
commands:
- ionoscore reference persistence --benchmark starter -o preds.h5
