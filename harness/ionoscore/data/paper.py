"""The counts that the IonoBench paper gives for its two data sets. Its tables leave some splits out."""

from collections.abc import Mapping

from ionoscore.science.times import Times
from ionoscore_schema.common import Split

SAMPLES: dict[str, dict[Split, tuple[int, ...]]] = {
    "ionobench": {"train": (7368, 29676, 23773, 14087), "valid": (3864, 7212, 2592, 2929)},
    "ionobench-chronological": {"train": (7800, 26748, 25453, 14531), "valid": (2676, 7644, 4416, 3001)},
}
"""Table A3: by solar class, from very weak to intense."""
STORMS: dict[str, dict[Split, tuple[int, int]]] = {"ionobench": {"train": (54, 5), "valid": (12, 1), "test": (14, 2)}}
"""Table 1: intense and superintense."""


def contradicts(name: str, splits: Mapping[Split, Times]) -> bool:
    """Whether a split's size is over 1% from the paper's, which also counts the samples that lack a map."""
    quoted = SAMPLES.get(name, {})
    return any(abs(len(splits.get(split, ())) / sum(counts) - 1) > 0.01 for split, counts in quoted.items())
