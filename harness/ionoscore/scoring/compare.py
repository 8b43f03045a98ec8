"""Is one forecast better than another, on the same samples?"""

import numpy as np

from ionoscore.benchmark.store import BenchmarkLike
from ionoscore.errors import IonoscoreError
from ionoscore.files import StrPath
from ionoscore.scoring.evaluate import score
from ionoscore.scoring.intervals import frame_interval
from ionoscore.scoring.slices import Slice, by_lead, slices_of
from ionoscore_schema.comparison import Comparison, Difference


def compare(
    first: StrPath, second: StrPath, benchmark: BenchmarkLike | None = None, *, set: str | None = None
) -> Comparison:
    """Paired differences, first minus second, on `set`. It defaults to `test`, or else the first that both cover."""
    one, other = score(first, benchmark), score(second, benchmark)
    if one.scores.fingerprint != other.scores.fingerprint:
        raise IonoscoreError(
            f"{first} forecasts {one.benchmark.name} and {second} forecasts {other.benchmark.name}, whose "
            "fingerprints differ. Only forecasts of one benchmark can be compared."
        )
    common = [name for name in one.scores.sets if name in other.scores.sets]
    if not (name := set or next(iter(common), None)):
        raise IonoscoreError(
            f"No set is covered by both {first} ({', '.join(one.scores.sets)}) and {second} "
            f"({', '.join(other.scores.sets)}). Forecast the same set with both."
        )
    frames, others = one.frames_of(name), other.frames_of(name)
    slices = slices_of(one.benchmark, frames.issue_times)

    def difference(part: Slice, metric: str = "rmse") -> Difference:
        ours, theirs = getattr(frames, metric), getattr(others, metric)
        weights = np.bincount(part, minlength=ours.size).reshape(ours.shape)
        interval = frame_interval(frames.issue_times, ours - theirs, weights)
        return Difference(
            first=ours.take(part).mean(),
            second=theirs.take(part).mean(),
            difference=interval.mean,
            low=interval.low,
            high=interval.high,
            distinct=interval.excludes_zero,
            blocks=interval.blocks,
        )

    return Comparison(
        benchmark=one.scores.benchmark,
        fingerprint=one.scores.fingerprint,
        synthetic=one.scores.synthetic,
        set=name,
        samples=len(frames.issue_times),
        first=one.scores.model,
        second=other.scores.model,
        rmse=difference(slices.overall),
        r2=difference(slices.overall, "r2"),
        ssim=difference(slices.overall, "ssim"),
        lead={hours: difference(part) for hours, part in by_lead(slices.overall).items()},
        solar={solar: difference(part) for solar, part in slices.solar.items()},
        storm_phase={phase: difference(part) for phase, part in slices.storm_phase.items()},
        warnings=[f"{each.path}: {warning}" for each in (one, other) for warning in each.scores.warnings],
    )
