"""Which of a benchmark's sets a file covers."""

import numpy as np

from ionoscore.benchmark.index import Index
from ionoscore.errors import some
from ionoscore.science.times import HOUR, LEAD_HOURS, Times, show
from ionoscore_schema.scores import Gap

NAMED_MISSING = 10


def gaps(index: Index, issue_times: Times) -> dict[str, Gap]:
    """What is missing from each set that is not covered in full."""
    missing = {name: wanted[~np.isin(wanted, issue_times)] for name, wanted in index.sets.items()}
    return {
        name: Gap(samples=len(index.sets[name]), missing=len(times), first_missing=times[:NAMED_MISSING].tolist())
        for name, times in missing.items()
        if len(times)
    }


def describe(name: str, gap: Gap) -> str:
    first = show(np.datetime64(gap.first_missing[0]))
    if gap.missing == gap.samples:
        return f"{name} (all {gap.samples:,} samples are missing, from {first})"
    named = [show(np.datetime64(time)) for time in gap.first_missing[:3]]
    return f"{name} (it lacks {gap.missing:,} of {gap.samples:,} samples: {some(named, total=gap.missing)})"


def coverage_problems(index: Index, issue_times: Times, missing: dict[str, Gap]) -> list[str]:
    if not index.sets:
        return ["Its benchmark has only training samples, so there is nothing to score. Use one with a test split."]
    if hours := _shift(index, issue_times, missing):
        cause = "are valid times" if hours in LEAD_HOURS else "are in another time zone or count from another origin"
        return [
            f"Its issue times are those of the benchmark {hours:+d} h, so they probably {cause}. "
            "An issue time is the time of a sample's last input map, in UTC."
        ]
    if len(missing) == len(index.sets):
        sets = "; ".join(describe(name, gap) for name, gap in missing.items())
        return [f"It covers no set in full: {sets}. Forecast each window of `benchmark.windows(NAME)`."]
    return []


def all_samples(index: Index, issue_times: Times) -> bool:
    """Whether each time is that of one of the benchmark's samples."""
    return bool(np.isin(issue_times, index.issue_times(index.splits)).all())


def _shift(index: Index, issue_times: Times, missing: dict[str, Gap]) -> int | None:
    """By how many hours the file misses some sets exactly. Its samples may still fill `daily`, with wrong forecasts."""
    if len(issue_times) < 2 or (len(missing) < len(index.sets) and all_samples(index, issue_times)):
        return None
    groups = {name: index.issue_times(name) for name in [*index.splits, *index.sets]}
    for group in groups.values():
        shift = issue_times.min() - group[0]
        if shift and not shift % HOUR and abs(shift) <= 48 * HOUR:
            moved = np.unique(issue_times) - shift
            whole = [name for name, wanted in groups.items() if np.isin(wanted, moved).all()]
            if missing.keys() & whole and np.array_equal(index.issue_times(whole), moved):
                return int(shift // HOUR)
    return None
