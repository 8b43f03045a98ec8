"""How a split's samples and storms fall into classes, and the paper's own counts."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ionoscore.benchmark.index import SPLITS, Index
from ionoscore.data.definitions import within
from ionoscore.data.omni import Omni
from ionoscore.science.activity import SOLAR_CLASSES, SUPERINTENSE_DST, solar_class
from ionoscore.science.drivers import F107
from ionoscore.science.times import DAY, LEADS, STEP, Times
from ionoscore_schema.benchmark import Storm
from ionoscore_schema.common import Split
from ionoscore_schema.definition import Definition


@dataclass(frozen=True)
class Census:
    samples: Mapping[Split, tuple[int, ...]]
    """By solar class, from very weak to intense."""
    storms: Mapping[Split, tuple[int, ...]]
    """Intense and superintense."""

    def is_close_to(self, other: "Census") -> bool:
        """Whether the other has these samples to within 2%: the paper also counts those that lack a map."""
        return all(
            split in other.samples and np.allclose(other.samples[split], counts, rtol=0.02)
            for split, counts in self.samples.items()
        )


PAPER = {
    "ionobench": Census(
        samples={"train": (7368, 29676, 23773, 14087), "valid": (3864, 7212, 2592, 2929)},
        storms={"train": (54, 5), "valid": (12, 1), "test": (14, 2)},
    ),
    "ionobench-chronological": Census(
        samples={"train": (7800, 26748, 25453, 14531), "valid": (2676, 7644, 4416, 3001)}, storms={}
    ),
}
"""Quoted from its Tables A3 and 1, which leave some splits out."""


def census(index: Index, storms: list[Storm]) -> Census:
    """Of a benchmark's samples."""
    last_targets = {split: index.splits[split] + LEADS[-1] for split in SPLITS if split in index.splits}
    classes = {split: index.solar_class[np.searchsorted(index.times, times)] for split, times in last_targets.items()}
    return _count(last_targets, classes, storms)


def planned_census(definition: Definition, omni: Omni) -> Census:
    """Of a definition's blocks at even hours, as if no map were missing."""
    first, last = definition.blocks[0][1].first, definition.blocks[-1][1].last
    times = np.arange(np.datetime64(first, "s"), np.datetime64(last, "s") + DAY, STEP)
    days = times.astype("datetime64[D]")
    last_targets = {split: times[within(days, blocks)] for split, blocks in definition.splits.items()}
    classes = {split: solar_class(omni.filled_at(each)[0][:, F107]) for split, each in last_targets.items()}
    return _count(last_targets, classes, omni.storms())


def _count(
    last_targets: Mapping[Split, Times], classes: Mapping[Split, NDArray[np.int8]], storms: list[Storm]
) -> Census:
    storm_days = np.array([storm.time for storm in storms], "datetime64[D]")
    strongest = np.array([storm.dst <= SUPERINTENSE_DST for storm in storms], np.intp)
    inside = {split: np.isin(storm_days, times.astype("datetime64[D]")) for split, times in last_targets.items()}
    return Census(
        {split: tuple(np.bincount(each, minlength=len(SOLAR_CLASSES)).tolist()) for split, each in classes.items()},
        {split: tuple(np.bincount(strongest[each], minlength=2).tolist()) for split, each in inside.items()},
    )
