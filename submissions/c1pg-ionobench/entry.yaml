name: C1PG
benchmark: ionobench
note: Stamped on the morning of the day it covers, so it may know more than a forecast issued at 22:00.
commands:
- ionoscore reference c1pg --benchmark ionobench --set daily-low --set daily-descent --set daily-high -o preds.h5
