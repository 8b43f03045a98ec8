name: Persistence
benchmark: ionobench
parameters: 0
inputs:
- TEC
trained_on: []
tuned_on: []
commands:
- ionoscore reference persistence --benchmark ionobench --set test --set daily-descent --set daily-high -o preds.h5
