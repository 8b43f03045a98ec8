"""Run a forecaster over a benchmark."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ionoscore.benchmark.store import BenchmarkLike, open_benchmark
from ionoscore.documents import check
from ionoscore.errors import IonoscoreError
from ionoscore.files import StrPath
from ionoscore.predictions.writer import write_predictions
from ionoscore.progress import progress
from ionoscore.science.window import Forecaster
from ionoscore_schema.common import Period
from ionoscore_schema.predictions import PredictionHeader


def predict(
    forecast: Forecaster,
    benchmark: BenchmarkLike,
    path: StrPath,
    *,
    sets: str | Iterable[str] = "test",
    model: str | None = None,
    batch_size: int | None = None,
    packed: bool = False,
    trained_on: Sequence[Period] = (),
    tuned_on: Sequence[Period] = (),
    parameters: int | None = None,
    source: str | None = None,
) -> Path:
    """Call `forecast` on each window of `sets`, in time order and without targets, and write a prediction file.

    With `batch_size`, it is given batches of windows and returns (batch, 12, 71, 72). `packed` rounds to 0.01 TECU
    for a smaller file. The other options are recorded in the file, as `PredictionHeader` describes them.
    """
    benchmark = open_benchmark(benchmark)
    windows = benchmark.windows(sets, targets=False)
    fields: dict[str, object] = {
        "benchmark": benchmark.name,
        "fingerprint": benchmark.fingerprint,
        "model": model,
        "source": source,
    }
    fields |= {"trained_on": trained_on, "tuned_on": tuned_on, "parameters": parameters}
    header = check(PredictionHeader, fields, path)

    def in_batches(size: int) -> Iterator[ArrayLike]:
        for batch in windows.batches(size):
            answers = np.asarray(forecast(batch))
            if answers.shape[:1] != batch.tec.shape[:1]:
                raise IonoscoreError(f"A batch of forecasts has the shape {answers.shape}, not {batch.tec.shape}.")
            yield from answers

    def forecasts() -> Iterator[ArrayLike]:
        with progress("Forecasting", len(windows)) as advance:
            for answer in in_batches(batch_size) if batch_size else map(forecast, windows):
                yield answer
                advance(1)

    return write_predictions(path, header, windows.issue_times, forecasts(), packed=packed)
