"""Validate and score a prediction file."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ionoscore import __version__
from ionoscore.benchmark.reader import Benchmark
from ionoscore.benchmark.store import BenchmarkLike, open_benchmark, open_named
from ionoscore.errors import IonoscoreError, listed
from ionoscore.files import StrPath
from ionoscore.predictions.reader import Predictions, inspect, open_predictions, rows_of
from ionoscore.science.grid import Maps
from ionoscore.science.times import Times
from ionoscore.scoring import coverage, mistakes
from ionoscore.scoring.detail import Residuals
from ionoscore.scoring.frames import Frames
from ionoscore.scoring.scan import scan
from ionoscore.scoring.slices import slices_of
from ionoscore.scoring.summary import summarise
from ionoscore_schema.predictions import PredictionHeader
from ionoscore_schema.scores import Scores, SetScores


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A file's scores, with what they were made from."""

    path: Path
    benchmark: Benchmark
    header: PredictionHeader
    scores: Scores
    frames: Frames
    """The samples of all covered sets."""
    residuals: dict[str, Residuals]
    """For each covered set, when scored in detail."""

    def frames_of(self, name: str) -> Frames:
        """The per-frame table of one covered set."""
        if name not in self.scores.sets:
            raise IonoscoreError(f"{self.path} does not cover the set '{name}', only {', '.join(self.scores.sets)}.")
        return self.frames.select(self.benchmark.index.sets[name])

    def forecast(self, issue_time: np.datetime64) -> Maps:
        """(12, 71, 72), read again from the file."""
        with _as_file(self.path, self.benchmark) as path, open_predictions(path, self.benchmark.name) as predictions:
            return predictions.forecast(issue_time)


def evaluate(
    path: StrPath, benchmark: BenchmarkLike | None = None, *, detail: bool = False, threads: int | None = None
) -> Scores:
    """Score a file on every set that it covers, or raise `IonoscoreError` with all that is wrong with it.

    `benchmark` defaults to the one that the file names. `detail` adds the measures that the paper lacks.
    `path` may also be a folder of predicted IONEX files.
    """
    return score(path, benchmark, detail=detail, threads=threads).scores


def validate(path: StrPath, benchmark: BenchmarkLike | None = None) -> list[str]:
    """The sets that a file covers, or an `IonoscoreError` with all that is wrong with it."""
    return list(evaluate(path, benchmark).sets)


def score(
    path: StrPath, benchmark: BenchmarkLike | None = None, *, detail: bool = False, threads: int | None = None
) -> Evaluation:
    """As `evaluate`, but keeping the per-frame table, for intervals and figures."""
    path = Path(path).expanduser()
    truth = None if benchmark is None else open_benchmark(benchmark)
    with _as_file(path, truth) as file, inspect(file, truth.name if truth else None) as found:
        problems, header, stored = list(found.problems), found.header, found.issue_times
        if header and not truth:
            try:
                truth = open_named(header.benchmark)
            except IonoscoreError as error:
                problems.append(str(error))
        if header and truth and header.fingerprint not in (None, truth.fingerprint):
            problems.append(
                f"It was made for the fingerprint {header.fingerprint!r}, but {truth.path} has {truth.fingerprint!r}. "
                "Give the benchmark that it was made for with --benchmark, or forecast this one."
            )
        if truth is None or stored is None:
            raise listed(path, problems)

        missing = coverage.gaps(truth.index, stored)
        covered = [name for name in truth.index.sets if name not in missing]
        problems += coverage.coverage_problems(truth.index, stored, missing)
        # A file that will be refused is still read where it can be, so that one run reports everything.
        issue_times = np.intersect1d(truth.index.issue_times(covered or truth.index.sets), stored)
        if found.slabs is None or not len(issue_times):
            raise listed(path, problems)
        rows = rows_of(issue_times, stored)
        result = scan(found.slabs, rows, issue_times, truth, covered if detail else [], threads)
        named = header or PredictionHeader(benchmark=truth.name)
        problems += _unscorable(Predictions(path, named, stored, found.slabs), result.frames)
        stray_times = not coverage.all_samples(truth.index, stored)
        problems += mistakes.saving_mistakes(truth, result.probe_times, result.probes, stray_times=stray_times)
    if problems:
        raise listed(path, problems)

    def summary(name: str, times: Times) -> SetScores:
        frames, slices = result.frames.select(times), slices_of(truth, times)
        return summarise(frames, slices, result.residuals.get(name), validation=truth.index.is_validation(name))

    scores = Scores(
        scorer_version=__version__,
        benchmark=truth.name,
        fingerprint=truth.fingerprint,
        synthetic=truth.header.synthetic,
        model=named.model or path.resolve().stem,
        sets={name: summary(name, truth.index.sets[name]) for name in covered},
        not_covered=missing,
        warnings=[*_doubts(named, truth, covered), *mistakes.blank_frames(result.frames)],
    )
    return Evaluation(path, truth, named, scores, result.frames, result.residuals)


@contextmanager
def _as_file(path: Path, benchmark: Benchmark | None) -> Iterator[Path]:
    """A folder of IONEX files becomes a temporary prediction file."""
    if not path.is_dir():
        yield path
        return
    if benchmark is None:
        raise IonoscoreError(f"{path} is a folder. To score the IONEX files in it, give --benchmark.")
    from tempfile import TemporaryDirectory

    from ionoscore.predictions.from_ionex import predictions_from_ionex

    with TemporaryDirectory() as folder:
        file = Path(folder, "ionex.h5")
        predictions_from_ionex([path], benchmark, file)
        yield file


def _unscorable(predictions: Predictions, frames: Frames) -> list[str]:
    issue_times, leads = mistakes.unscorable_frames(frames)
    if not leads:
        return []
    return [mistakes.describe_unscorable(issue_times, leads, predictions.forecast(issue_times[0])[leads[0]])]


def _doubts(header: PredictionHeader, benchmark: Benchmark, covered: list[str]) -> Iterator[str]:
    if header.fingerprint is None and header.benchmark != benchmark.name:
        yield f"The file names the benchmark {header.benchmark!r}, but was scored on {benchmark.name!r}."
    if "test" in covered and (seen := benchmark.index.touching("test", header.trained_on + header.tuned_on)):
        yield f"The model was fitted or tuned on test days ({seen[0]}), so these scores are not held out or ranked."
