"""Time the report against `ionoscore evaluate` alone, and the site against `ionoscore leaderboard` alone.

    python perf/report.py [TEST_DAYS ...]

Each time is the best of three whole processes. The benchmarks are synthetic, and the forecast is the demo's blend.
The leaderboards hold copies of this checkout's scored entries. The full size needs 5 GB in the temporary folder.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
IONOSCORE = [sys.executable, "-m", "ionoscore"]
PREPARE = """
import ionoscore, ionoscore.demo
benchmark = ionoscore.synthesize("b.h5", test_days={days})
ionoscore.predict(ionoscore.demo.blend, benchmark, "preds.h5")
print(len(ionoscore.evaluate("preds.h5", benchmark, detail=True).sets["test"].storms))
"""
REPORT = """
import ionoscore, ionoscore.report.page as page
page.write_report(ionoscore.score("preds.h5", "b.h5", detail=True), "out/report.html")
"""
SITE = "import ionoscore, ionoscore.site.build as site; site.build_site(ionoscore.read_leaderboard(), 'out')"


def python(code: str) -> list[str]:
    return [sys.executable, "-c", code]


def measure(command: list[str]) -> tuple[float, float]:
    """Seconds on the clock, and of CPU time."""
    shutil.rmtree("out", ignore_errors=True)
    start, before = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start, sum(os.times()[2:4]) - before


def compare(size: str, ways: dict[str, list[str]]) -> None:
    baseline = None
    for name, command in ways.items():
        seconds, cpu = min(measure(command) for _ in range(3))
        baseline = baseline or seconds
        megabytes = sum(path.stat().st_size for path in Path("out").rglob("*.*")) / 1e6
        print(f"{size:<24}{name:<20}{seconds:>8.1f}{cpu:>7.1f}{seconds / baseline:>7.1f}{megabytes:>6.1f}", flush=True)


def time_report(days: int) -> None:
    storms = int(subprocess.check_output(python(PREPARE.format(days=days))))
    evaluate = [*IONOSCORE, "evaluate", "preds.h5", "--benchmark", "b.h5"]
    report = [*evaluate, "--report", "out/report.html"]
    ways = {"evaluate": evaluate, "evaluate --report": report, "write_report": python(REPORT)}
    compare(f"{days:,} days, {storms} storms", ways)


def time_site(entries: int) -> None:
    scored = sorted(record.parent for record in ROOT.glob("submissions/*/record.json"))
    for number, folder in enumerate(islice(cycle(scored), entries)):
        shutil.copytree(folder, f"submissions/entry-{number}", dirs_exist_ok=True)
    command = [*IONOSCORE, "leaderboard"]
    ways = {"leaderboard": command, "leaderboard --site": [*command, "--site", "out"], "build_site": python(SITE)}
    compare(f"{entries:,} entries", ways)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        print(f"{'size':<24}{'way':<20}{'seconds':>8}{'CPU':>7}{'ratio':>7}{'MB':>6}")
        for days in sys.argv[1:] or ["30", "1362"]:
            time_report(int(days))
        for entries in (100, 1000):
            time_site(entries)
        os.chdir(ROOT)
