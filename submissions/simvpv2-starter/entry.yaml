name: SimVPv2
benchmark: starter
note: Trained for 8.5 minutes on one CPU core, far short of the paper's recipe.
parameters: 4969541
inputs:
- TEC
- 17 drivers
trained_on:
- first: '2000-12-07'
  last: '2001-01-14'
- first: '2021-03-06'
  last: '2021-03-20'
- first: '2023-01-22'
  last: '2023-02-14'
- first: '2025-03-15'
  last: '2025-04-03'
tuned_on:
- first: '2025-04-06'
  last: '2025-04-13'
commands:
- ionoscore train simvpv2 --benchmark starter -o run --mode small train.max_minutes=8.5
- ionoscore predict run --benchmark starter -o preds.h5
