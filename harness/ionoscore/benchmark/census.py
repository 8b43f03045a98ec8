"""Count what a benchmark's splits and sets hold."""

from dataclasses import dataclass

import numpy as np

from ionoscore.benchmark.reader import Benchmark
from ionoscore.science.activity import SOLAR_CLASSES, SUPERINTENSE_DST
from ionoscore_schema.benchmark import Storm
from ionoscore_schema.common import Period


@dataclass(frozen=True)
class Census:
    samples: int
    solar: list[int]
    """Samples in each of `SOLAR_CLASSES`."""
    storms: list[Storm]
    """Those whose lowest Dst falls in one of the periods."""
    periods: list[Period]

    @property
    def intense(self) -> int:
        return len(self.storms) - self.superintense

    @property
    def superintense(self) -> int:
        return sum(storm.dst <= SUPERINTENSE_DST for storm in self.storms)


def census(benchmark: Benchmark, name: str) -> Census:
    index = benchmark.index
    last_targets = index.map_rows(index.issue_times(name))[:, -1]
    periods = index.periods(name)
    return Census(
        samples=len(last_targets),
        solar=np.bincount(index.solar_class[last_targets], minlength=len(SOLAR_CLASSES)).tolist(),
        storms=[one for one in benchmark.header.storms if any(p.first <= one.time.date() <= p.last for p in periods)],
        periods=periods,
    )
