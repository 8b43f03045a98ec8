"""Time the replay of persistence against `ionoscore.predict`, which calls the same function in one process.

    IONOSCORE_TEST_ENGINE=$(.ci/engine start /tmp/engine) python perf/replay.py [TEST_DAYS ...]

Each time is of a whole new process, and for a replay includes both starts of the entry. The benchmarks are synthetic.
"""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import IONOSCORE, measure, own, python

TESTS = Path(__file__).resolve().parents[1] / "tests"


def build_entry() -> None:
    """Scaffold an entry and build it on the tests' base image, which needs no registry."""
    sys.path.insert(0, str(TESTS))
    import docker

    import containers
    import ionoscore

    engine = docker.from_env(timeout=600)
    ionoscore.scaffold("entry")
    print(containers.build(engine, path="entry", buildargs={"BASE": containers.local_image(engine, ["numpy", "pip"])}))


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
        Path("preds.h5").unlink()
        baseline = baseline or seconds
        overhead = 1000 * (seconds - baseline) / samples
        print(
            f"{samples:>7,} {name:<21} {seconds:>7.1f} {seconds / baseline:>6.1f} {overhead:>12.2f} {megabytes:>7.0f}"
        )


if __name__ == "__main__":
    os.environ["DOCKER_HOST"] = os.environ["IONOSCORE_TEST_ENGINE"]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        built = subprocess.check_output(own("build_entry"), text=True)
        print("samples way                   seconds  ratio ms added each peak MB")
        for days in sys.argv[1:] or ["30", "1362"]:
            compare(int(days), built.strip())
