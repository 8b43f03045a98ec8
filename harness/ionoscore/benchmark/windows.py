"""A benchmark's samples as a sequence of windows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import NDArray

from ionoscore.science.grid import Maps
from ionoscore.science.times import N_INPUTS, Times
from ionoscore.science.window import Window

if TYPE_CHECKING:
    from ionoscore.benchmark.reader import Benchmark


@dataclass(frozen=True, eq=False)
class Windows(Sequence[Window]):
    """Each window is a copy, which its user may change."""

    benchmark: "Benchmark"
    issue_times: Times
    targets: bool

    @cached_property
    def _rows(self) -> NDArray[np.intp]:
        return self.benchmark.index.map_rows(self.issue_times)

    def __len__(self) -> int:
        return len(self.issue_times)

    @overload
    def __getitem__(self, which: int) -> Window: ...
    @overload
    def __getitem__(self, which: slice) -> "Windows": ...
    def __getitem__(self, which: int | slice) -> "Window | Windows":
        if isinstance(which, slice):
            return Windows(self.benchmark, self.issue_times[which], self.targets)
        return self._gather(which)

    def batches(self, size: int, *, seed: int | None = None) -> Iterator[Window]:
        """Windows with a leading batch axis: in time order, or shuffled when given a seed."""
        order = np.arange(len(self)) if seed is None else np.random.default_rng(seed).permutation(len(self))
        for start in range(0, len(self), size):
            yield self._gather(order[start : start + size])

    def dataset(self) -> "Dataset":
        """For `torch.utils.data.DataLoader`, whose default collation takes dicts of arrays."""
        return Dataset(self)

    def _gather(self, which: int | NDArray[np.intp]) -> Window:
        rows = self._rows[which]
        inputs = rows[..., :N_INPUTS]
        target = self._read(rows[..., N_INPUTS:]) if self.targets else None
        issue_time = self.issue_times[which]
        seed = issue_time.astype("datetime64[h]").astype(np.int64).tolist()
        return Window(self._read(inputs), self.benchmark.index.drivers[inputs], issue_time, target, seed)

    def _read(self, rows: NDArray[np.intp]) -> Maps:
        first = int(rows.min())
        return self.benchmark.maps(first, int(rows.max()) + 1)[rows - first]


@dataclass(frozen=True)
class Dataset:
    """Windows as dicts of `tec`, `drivers`, `issue_time` in seconds since 1970 and, where there is one, `target`."""

    windows: Windows

    def __len__(self) -> int:
        return len(self.windows)

    def __getitem__(self, which: int) -> dict[str, Any]:
        window = self.windows[which]
        item = {"tec": window.tec, "drivers": window.drivers, "issue_time": window.issue_time.astype(np.int64)}
        return item if window.target is None else item | {"target": window.target}
