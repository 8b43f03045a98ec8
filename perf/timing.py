"""What the timing scripts share. They import little themselves, since a child's peak memory starts at its parent's."""

import os
import shlex
import subprocess
import sys
import time
from typing import NamedTuple

IONOSCORE = [sys.executable, "-m", "ionoscore"]


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def python(code: str) -> list[str]:
    return [sys.executable, "-c", code]


def own(function: str, *arguments: object) -> list[str]:
    """The command that calls a function of the running script in a new process."""
    call = f"runpy.run_path({sys.modules['__main__'].__file__!r})[{function!r}](*{arguments!r})"
    return python(f"import runpy, sys; sys.path.insert(0, {sys.path[0]!r}); {call}")


def measure(command: list[str], repeats: int = 1) -> Cost:
    """The wall time and peak memory of a whole process: the best of some runs."""
    costs = []
    for _ in range(repeats):
        start = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
        costs.append(Cost(time.perf_counter() - start, usage.ru_maxrss / 1024))
        if status:
            sys.exit(f"Failed: {shlex.join(command)}")
    return min(costs)
