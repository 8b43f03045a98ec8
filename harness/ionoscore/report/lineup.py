"""Several files side by side on one set, each with the name and colour that it keeps in every figure."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ionoscore.benchmark.reader import Benchmark
from ionoscore.errors import IonoscoreError, printable
from ionoscore.report.style import COLOURS, MARKERS, PERSISTENCE, new_figure
from ionoscore.science.times import Times, hour_of_day
from ionoscore.scoring.detail import Residuals
from ionoscore.scoring.evaluate import Evaluation
from ionoscore.scoring.frames import Frames
from ionoscore.scoring.slices import Slices, slices_of
from ionoscore_schema.scores import SetScores

Evaluations = Evaluation | Sequence[Evaluation]
MAX_LABEL = 32
LEGEND_LETTERS = 115
"""How many fit across a figure."""
LEGEND_ROW = 0.17
"""In inches."""


@dataclass(frozen=True, eq=False)
class Contender:
    """One file on one set."""

    label: str
    colour: str
    marker: str
    evaluation: Evaluation
    set_name: str

    @property
    def scores(self) -> SetScores:
        return self.evaluation.scores.sets[self.set_name]

    @cached_property
    def frames(self) -> Frames:
        return self.evaluation.frames_of(self.set_name)

    @property
    def residuals(self) -> Residuals:
        if self.set_name not in self.evaluation.residuals:
            raise IonoscoreError(f"{self.evaluation.path} has no residuals to draw. Score it with detail=True.")
        return self.evaluation.residuals[self.set_name]


@dataclass(frozen=True, eq=False)
class Lineup:
    """The files that cover one set, so that all of them are judged on the same samples."""

    benchmark: Benchmark
    set_name: str
    contenders: list[Contender]

    @property
    def issue_times(self) -> Times:
        return self.benchmark.index.sets[self.set_name]

    @property
    def scores(self) -> SetScores:
        """For what every file shares: the counts, the storms and the error of persistence."""
        return self.contenders[0].scores

    @property
    def is_daily(self) -> bool:
        """Whether all samples are issued at one hour of the day."""
        return len(np.unique(hour_of_day(self.issue_times))) == 1

    @cached_property
    def slices(self) -> Slices:
        return slices_of(self.benchmark, self.issue_times)

    @cached_property
    def needs_persistence(self) -> bool:
        """Whether to draw persistence as a yardstick: not when it is one of the files, even packed to 0.01 TECU."""
        return not any(np.allclose(one.frames.rmse, one.frames.persistence_rmse, atol=0.005) for one in self.contenders)

    def figure(self, height: float) -> Figure:
        kind = " (validation data)" * self.scores.validation
        source = f"{self.benchmark.name}, {self.set_name} set{kind}"
        return new_figure(height, source, synthetic=self.benchmark.header.synthetic)

    def keyed_figure(self, height: float, *, persistence: bool = True, markers: bool = True) -> Figure:
        """A figure with a legend of the files above `height` inches of room."""
        keys = [
            Line2D([], [], color=one.colour, marker=one.marker if markers else "", label=one.label)
            for one in self.contenders
        ]
        if persistence and self.needs_persistence:
            keys.append(Line2D([], [], label="Persistence", **PERSISTENCE))
        labels = [str(key.get_label()) for key in keys]
        columns = max(1, LEGEND_LETTERS // (max(map(len, labels)) + 8))
        figure = self.figure(height + LEGEND_ROW * np.ceil(len(keys) / columns))
        # The labels come afterwards, since a legend may drop one that starts with an underscore.
        legend = figure.legend(keys, [""] * len(keys), loc="outside upper left", ncols=columns)
        for text, label in zip(legend.get_texts(), labels, strict=True):
            text.set_text(label)
        return figure


def line_ups(evaluations: Evaluations) -> dict[str, Lineup]:
    """One for each set that some file covers, `test` first."""
    files = [evaluations] if isinstance(evaluations, Evaluation) else list(evaluations)
    if not files:
        raise IonoscoreError("There is nothing to draw. Give at least one result of `ionoscore.score`.")
    benchmark = files[0].benchmark
    for other in files:
        if other.benchmark.fingerprint != benchmark.fingerprint:
            raise IonoscoreError(
                f"{files[0].path} was scored on {benchmark.name} (fingerprint {benchmark.fingerprint}), but "
                f"{other.path} on {other.benchmark.name} ({other.benchmark.fingerprint}). "
                "Scores of different fingerprints cannot be compared. Make a report for each."
            )
    labels = _labels(files)
    contenders = {
        name: [
            Contender(label, COLOURS[number % len(COLOURS)], MARKERS[number % len(MARKERS)], file, name)
            for number, (label, file) in enumerate(zip(labels, files, strict=True))
            if name in file.scores.sets
        ]
        for name in benchmark.index.sets
    }
    return {name: Lineup(benchmark, name, covering) for name, covering in contenders.items() if covering}


def line_up(evaluations: Evaluations, set_name: str | None = None) -> Lineup:
    """The files on one set: by default, the first that any of them covers."""
    lineups = line_ups(evaluations)
    if set_name is not None and set_name not in lineups:
        raise IonoscoreError(f"No file covers the set '{set_name}'. They cover {', '.join(lineups)}.")
    return lineups[set_name or next(iter(lineups))]


def _labels(files: list[Evaluation]) -> list[str]:
    """Short names that differ: the model's, then with its file's, then with its place in the list."""

    def short(text: str) -> str:
        text = printable(text)
        return text if len(text) <= MAX_LABEL else f"{text[: MAX_LABEL - 13]}…{text[-12:]}"

    labels = [short(file.scores.model) for file in files]
    for suffixes in ([file.path.stem for file in files], range(1, len(files) + 1)):
        counts = Counter(labels)
        labels = [
            short(f"{file.scores.model} ({suffix})") if counts[label] > 1 else label
            for file, label, suffix in zip(files, labels, suffixes, strict=True)
        ]
    return labels
