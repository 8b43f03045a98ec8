"""Time the replay of persistence against `ionoscore.predict`, which calls the same function in one process.

    IONOSCORE_TEST_ENGINE=$(.ci/engine start /tmp/engine) python perf/replay.py [TEST_DAYS ...]

Each time is of a whole new process, and for a replay includes both starts of the entry. The benchmarks are synthetic.
"""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
IONOSCORE = [sys.executable, "-m", "ionoscore"]
BUILD = """
import containers, docker, ionoscore.replay.scaffold as start
engine = docker.from_env(timeout=600)
start.scaffold("entry")
print(containers.build(engine, path="entry", buildargs={"BASE": containers.local_image(engine, ["numpy", "pip"])}))
"""


def python(code: str) -> list[str]:
    return [sys.executable, "-c", code]


def measure(command: list[str]) -> tuple[float, float]:
    """Seconds, and the peak memory in MB. This process stays small, since a child's peak starts from its parent's."""
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    seconds = time.perf_counter() - start
    if status:
        sys.exit(f"Failed: {shlex.join(command)}")
    Path("preds.h5").unlink()
    return seconds, usage.ru_maxrss / 1024


def compare(days: int, image: str) -> None:
    count = python(f"import ionoscore; print(len(ionoscore.synthesize('b.h5', test_days={days}).windows('test')))")
    samples, files = int(subprocess.check_output(count)), ["-b", "b.h5", "-o", "preds.h5"]
    ways = {
        "ionoscore.predict": python("import ionoscore; ionoscore.predict(lambda w: w.tec, 'b.h5', 'preds.h5')"),
        "run --command": [*IONOSCORE, "run", "--command", shlex.join([sys.executable, "entry/model.py"]), *files],
        "run IMAGE": [*IONOSCORE, "run", image, *files],
        "ionoscore.run(IMAGE)": python(f"import ionoscore; ionoscore.run('{image}', 'b.h5', 'preds.h5')"),
    }
    baseline = None
    for name, command in ways.items():
        seconds, megabytes = measure(command)
        baseline = baseline or seconds
        overhead = 1000 * (seconds - baseline) / samples
        print(
            f"{samples:>7,} {name:<21} {seconds:>7.1f} {seconds / baseline:>6.1f} {overhead:>12.2f} {megabytes:>7.0f}"
        )


if __name__ == "__main__":
    os.environ["DOCKER_HOST"] = os.environ["IONOSCORE_TEST_ENGINE"]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        built = subprocess.check_output(python(BUILD), env=os.environ | {"PYTHONPATH": str(ROOT / "tests")}, text=True)
        print("samples way                   seconds  ratio ms added each peak MB")
        for days in sys.argv[1:] or ["30", "1362"]:
            compare(int(days), built.strip())
