"""Time `evaluate` beside a plain numpy and scikit-image loop, torchmetrics, and decompressing the file once.

    python perf/scoring.py [TEST_DAYS] [--forms] [--tenfold]

The benchmark is synthetic, by default of the full size: 1,362 test days, whose forecasts are 4 GB of float32.
The forecast is persistence plus noise. The plain loop and torchmetrics score 1,500 samples at most, in a process
that is already started, and are scaled to the whole file. Every other time is of a whole process, with the file in
the page cache. `--forms` adds other ways to store the file, which takes about ten minutes and 13 GB.
`--tenfold` adds a packed file of ten times the days, which takes 19 GB.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from timing import IONOSCORE, measure, own, python

FORMS = ["h5py gzip", "netCDF4 zlib", "packed", "float64", "south first", "column-major"]
BASELINE_SAMPLES = 1500


def make(path: str, days: int, packed: bool = False) -> None:
    import numpy as np

    import ionoscore

    if not Path("b.h5").exists():
        ionoscore.synthesize("b.h5", test_days=days, seed=5)
    noise = np.random.default_rng(0).normal(0, 1, (64, 12, 71, 72)).astype("f4")
    ionoscore.predict(lambda window: window.tec + noise[window.seed % 64], "b.h5", path, packed=packed)


def store(form: str, days: int) -> None:
    import h5py
    import xarray

    if form == "packed":
        return make("form.h5", days, packed=True)
    data = xarray.open_dataset("p.h5")
    if form == "netCDF4 zlib":
        return data.to_netcdf("form.h5", encoding={"tec": {"zlib": True, "complevel": 1, "contiguous": False}})
    with h5py.File("form.h5", "w") as file, h5py.File("p.h5") as source:
        file.attrs["benchmark"] = data.benchmark
        file.update(issue_time=source["issue_time"][:], lead=data.lead.values, lon=data.lon.values)
        file["issue_time"].attrs["units"] = source["issue_time"].attrs["units"]
        rows = slice(None, None, -1 if form == "south first" else 1)
        file["lat"], tec = data.lat.values[rows], source["tec"][:][:, :, rows]
        options = {"h5py gzip": {"compression": "gzip", "compression_opts": 1}, "float64": {"dtype": "f8"}}
        file.create_dataset("tec", data=tec.T if form == "column-major" else tec, **options.get(form, {}))
    return None


def read_once() -> None:
    """Decompress each chunk exactly once, with h5py."""
    import h5py

    tec = h5py.File("form.h5")["tec"]
    step = tec.chunks[0] if tec.chunks else 1
    start = time.perf_counter()
    for row in range(0, len(tec), step):
        tec[row : row + step]
    print(time.perf_counter() - start)


def time_samples(score: Callable) -> None:
    import h5py

    import ionoscore

    windows, tec = ionoscore.open_benchmark("b.h5").windows("test", targets=True), h5py.File("p.h5")["tec"]
    seconds, count = 0.0, min(len(windows), BASELINE_SAMPLES)
    for row in range(count):
        window = windows[row]
        truth = ionoscore.to_model_grid(window.target, window.valid_times)  # a baseline is given its truth for free
        start = time.perf_counter()
        score(truth, ionoscore.to_model_grid(tec[row], window.valid_times))
        seconds += time.perf_counter() - start
    print(seconds * len(windows) / count)


def plain_loop() -> None:
    import numpy as np
    from skimage.metrics import structural_similarity

    def score(truths, forecasts):
        for truth, forecast in zip(truths, forecasts, strict=True):
            mse = np.mean((forecast - truth) ** 2)
            np.sqrt(mse), 1 - mse / truth.var(), structural_similarity(truth, forecast, data_range=250)

    time_samples(score)


def torchmetrics_ssim() -> None:
    import torch
    from torchmetrics.functional.image import structural_similarity_index_measure as ssim

    options = {"gaussian_kernel": False, "kernel_size": 7, "data_range": 250.0, "reduction": "none"}
    time_samples(lambda *maps: ssim(*(torch.from_numpy(each)[:, None] for each in maps), **options))


def main(days: int, forms: bool, tenfold: bool) -> None:
    measure(own("make", "p.h5", days))
    plain = float(subprocess.check_output(own("plain_loop")))

    def row(name: str, seconds: float, megabytes: float | None = None, more: str = "") -> None:
        memory = f"{megabytes:5.0f} MB" if megabytes else " " * 8
        print(f"{name:32} {seconds:7.2f} s {plain / seconds:6.1f}x {memory} {more}", flush=True)

    print(f"{12 * days:,} synthetic samples, {os.cpu_count()} cores; ratios are to the plain loop")
    row("plain loop", plain, more=f"{plain / days / 144 * 1e6:.0f} µs a frame")
    row("torchmetrics, SSIM alone", float(subprocess.check_output(own("torchmetrics_ssim"))))
    evaluate = [*IONOSCORE, "evaluate", "-b", "b.h5"]
    row("evaluate", *measure([*evaluate, "p.h5"], 5))
    row("evaluate --threads 1", *measure([*evaluate, "p.h5", "--threads", "1"], 3))
    row("evaluate --json", *measure([*evaluate, "p.h5", "--json", "-"], 5))
    row("ionoscore.evaluate", *measure(python("import ionoscore; ionoscore.evaluate('p.h5', 'b.h5')"), 5))
    for form in FORMS if forms else []:
        measure(own("store", form, days))
        once, cost = float(subprocess.check_output(own("read_once"))), measure([*evaluate, "form.h5"], 2)
        size = Path("form.h5").stat().st_size / 1e9
        row(f"evaluate, {form}", *cost, f"{size:.2f} GB, {cost.seconds / once:.2f} times one read by h5py")
        Path("form.h5").unlink()
    if tenfold:
        Path("b.h5").unlink()
        measure(own("make", "p.h5", 10 * days, True))
        plain *= 10
        row("evaluate, tenfold and packed", *measure([*evaluate, "p.h5"], 2))


if __name__ == "__main__":
    numbers = [int(argument) for argument in sys.argv[1:] if not argument.startswith("--")]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main(*numbers or [1362], "--forms" in sys.argv, "--tenfold" in sys.argv)
