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


def _shift(index: Index, issue_times: Times, missing: dict[str, Gap]) -> int | None:
    """By how many hours the file misses some sets exactly. Its samples may still fill `daily`, with wrong forecasts."""
    stored = np.unique(issue_times)
    for names in [*([name] for name in missing), [name for name in ("test", "valid") if name in missing]]:
        wanted = index.issue_times(names)
        if len(wanted) == len(stored) > 1:
            shifts = np.unique(stored - wanted) / HOUR
            if len(shifts) == 1 and shifts[0].is_integer() and abs(shifts[0]) <= 48:
                return int(shifts[0])
    return None
