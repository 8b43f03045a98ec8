"""Time the commands that have no script of their own, and their Python twins, on synthetic benchmarks.

    python perf/commands.py [TEST_DAYS ...]

Each time is of a whole process. The baseline is a process that copies the prediction file. The full size, 1,362 days,
needs 13 GB in the temporary folder.
"""

import os
import shlex
import sys
import tempfile
from contextlib import chdir

from timing import IONOSCORE, measure, python

JOBS = [
    ("data synth --test-days {days} -o b.h5", "synthesize('b.h5', test_days={days})"),
    ("data info b.h5", "open_benchmark('b.h5').index.sets"),
    ("data omit b.h5 2010-03-19 -o fewer.h5", "omit_days('b.h5', '2010-03-19', 'fewer.h5')"),
    ("reference persistence -b b.h5 -o p.h5", "reference_persistence('b.h5', 'p.h5')"),
    ("reference persistence -b b.h5 --packed -o other.h5", "reference_persistence('b.h5', 'other.h5', packed=True)"),
    ("validate p.h5 -b b.h5", "validate('p.h5', 'b.h5')"),
    ("evaluate p.h5 -b b.h5", "evaluate('p.h5', 'b.h5')"),
    ("compare p.h5 p.h5 -b b.h5", "compare('p.h5', 'p.h5', 'b.h5')"),
    ("submit p.h5 -b b.h5", "submit('p.h5', 'b.h5')"),
    ("export p.h5 -o ionex", "export_ionex('p.h5', 'ionex')"),
    ("evaluate ionex -b b.h5", "evaluate('ionex', 'b.h5')"),
]


def sizeless() -> None:
    for command in "--help", "demo", "evaluate preds.h5":
        print(f"{command:52} {measure([*IONOSCORE, *shlex.split(command)], 5).seconds:6.2f} s")
    print(f"{'init entry':52} {measure([*IONOSCORE, 'init', 'entry']).seconds:6.2f} s")


def sized(days: int) -> None:
    print(f"\n{f'{days:,} test days':52}  command   Python     peak  to a copy")
    costs = {}
    for command, call in JOBS:
        command, call = command.format(days=days), f"import ionoscore; ionoscore.{call.format(days=days)}"
        costs[command] = measure([*IONOSCORE, *shlex.split(command)]), measure(python(call))
        os.sync()  # or one job's writing is charged to the next
    copy = measure(python("import shutil; shutil.copy('p.h5', 'other.h5')")).seconds
    for command, (cost, twin) in costs.items():
        peak = max(cost.megabytes, twin.megabytes)
        print(f"{command:52} {cost.seconds:6.2f} s {twin.seconds:6.2f} s {peak:5.0f} MB {cost.seconds / copy:9.1f}x")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ["IONOSCORE_HOME"] = f"{folder}/home"
        sizeless()
        for days in map(int, sys.argv[1:] or [28, 1362]):
            sized(days)
