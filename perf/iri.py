"""Time IRI-2020 against iricore.vtec on one core, and compare their maps.

    python -m venv iricore-env && iricore-env/bin/pip install iricore==1.9.0
    python perf/iri.py iricore-env/bin/python

iricore needs numpy 1, and so an environment of its own. Times are CPU seconds, child processes included.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import ionoscore
from ionoscore.references.iri import Iri, reference_iri2020
from ionoscore.references.iri_build import built_iri
from ionoscore.science.times import valid_times

EPOCHS = ["2001-11-06T06", "2019-06-15T18"]
BASELINE = """
import datetime, sys, time, iricore, numpy as np
lat, lon = np.meshgrid(np.linspace(87.5, -87.5, 71), np.arange(-180, 180, 5.0), indexing="ij")
start = time.process_time()
np.save(sys.argv[2], iricore.vtec(datetime.datetime.fromisoformat(sys.argv[1]), lat.ravel(), lon.ravel()))
print(time.process_time() - start)
"""


def cpu_seconds(job: Callable[[], object]) -> float:
    start = sum(os.times()[:4])
    job()
    return sum(os.times()[:4]) - start


def main(python: str, folder: Path) -> None:
    os.environ["IONOSCORE_HOME"] = str(folder)
    print(f"First build: {cpu_seconds(built_iri):.1f} s")
    baseline = 0.0
    for epoch in EPOCHS:
        baseline += float(subprocess.check_output([python, "-c", BASELINE, epoch, folder / "map.npy"])) / len(EPOCHS)
        difference = Iri().maps(np.array([epoch], "datetime64[s]")).ravel() - np.load(folder / "map.npy")
        print(f"{epoch}: {np.sqrt(np.mean(difference**2)):.3f} TECU RMS from iricore.vtec")
    print(f"iricore.vtec: {baseline:.1f} s a map")

    benchmark = ionoscore.synthesize(folder / "small.h5", name="small", train_days=1, valid_days=1, test_days=2)
    maps = len(np.unique(valid_times(benchmark.index.sets["test"])))
    command = [sys.executable, "-m", "ionoscore", "reference", "iri2020", "-b", "small", "-o", str(folder / "iri.h5")]
    jobs: dict[str, Callable[[], object]] = {
        "command": partial(subprocess.check_output, command),
        "Python": partial(reference_iri2020, benchmark, folder / "iri.h5"),
    }
    for name, job in jobs.items():
        shutil.rmtree(built_iri() / "maps")
        each = cpu_seconds(job) / maps
        print(f"{name}: {each:.2f} s a map over {maps} maps, {baseline / each:.0f} times as fast", end="; ")
        print(f"again from the cache, {cpu_seconds(job):.1f} s in all")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(sys.argv[1], Path(temporary))
