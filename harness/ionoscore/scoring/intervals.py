"""95% intervals from a studentised block bootstrap over days.

Frames overlap and a bad day tends to follow a bad day, so whole blocks of days are resampled. For a paired interval,
give the sums of the differences between two forecasts.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ionoscore.science.times import Times, last_target_day

LEVEL = 0.95
RESAMPLES = 2000
MIN_BLOCK_DAYS = 6
MIN_BLOCKS = 5
"""With fewer, the resamples repeat each other too often to give a 95% quantile."""
MIN_SCATTER = 0.1
"""A resample's least scatter, as a share of the data's. Of few blocks it may draw only near-equal ones, and dividing
by their scatter would widen the interval many times over."""


@dataclass(frozen=True)
class Interval:
    mean: float
    margin: float | None
    """Half the width; None where the blocks are too few to claim anything."""
    blocks: int
    bounds: tuple[float, float] = (-np.inf, np.inf)
    """What the quantity can be at all, such as no RMSE below zero. The ends are cut to it."""

    @property
    def low(self) -> float | None:
        return None if self.margin is None else max(self.mean - self.margin, self.bounds[0])

    @property
    def high(self) -> float | None:
        return None if self.margin is None else min(self.mean + self.margin, self.bounds[1])

    @property
    def excludes_zero(self) -> bool | None:
        """For a difference: whether the two can be told apart."""
        return None if self.margin is None else abs(self.mean) > self.margin


def day_sums(issue_times: Times, values: ArrayLike) -> tuple[Times, NDArray[np.float64]]:
    """The days that hold the samples' last targets, and each day's sum of `values`, (samples,) or (samples, leads)."""
    days, day = np.unique(last_target_day(issue_times), return_inverse=True)
    per_sample = np.asarray(values, np.float64).reshape(len(day), -1).sum(axis=1)
    return days, np.bincount(day, per_sample).astype(np.float64)


def frame_interval(issue_times: Times, values: ArrayLike, weights: ArrayLike = 1.0) -> Interval:
    """The weighted mean of per-frame or per-sample `values`. A slice is a mask given as `weights`."""
    values, weights = np.broadcast_arrays(values, weights)
    days, sums = day_sums(issue_times, values * weights)
    _, counts = day_sums(issue_times, weights)
    return day_interval(days[counts > 0], sums[counts > 0], counts[counts > 0])


def day_interval(days: Times, sums: ArrayLike, counts: ArrayLike) -> Interval:
    """The ratio of the totals of `sums` and `counts`, which are given for each of the ascending `days`."""
    starts = block_starts(days)
    totals, sizes = (np.add.reduceat(np.asarray(each, np.float64), starts) for each in (sums, counts))
    mean = totals.sum() / sizes.sum()
    if len(starts) < MIN_BLOCKS:
        return Interval(float(mean), None, len(starts))

    # A resample is how often it drew each block, so all its sums are one matrix product.
    residuals = totals - mean * sizes
    terms = np.stack([residuals, sizes, residuals**2, residuals * sizes, sizes**2])
    residual, size, square, product, size_square = terms @ _draws(len(starts))
    shift = residual / size
    scatter = square - 2 * shift * product + shift**2 * size_square
    floor = MIN_SCATTER * terms[2].sum() + np.finfo(float).tiny
    t_squared = residual**2 / np.maximum(scatter, floor)
    place = round(LEVEL * RESAMPLES)
    margin = np.sqrt(np.partition(t_squared, place)[place] * terms[2].sum()) / sizes.sum()
    return Interval(float(mean), float(margin), len(starts))


def block_starts(days: Times) -> NDArray[np.intp]:
    """Cut ascending days into blocks of about the square root of their number, and give where each starts.

    A gap as long as a block ends a period, and no block spans two periods. Days either side of a shorter gap are
    still correlated, so they may share a block.
    """
    length = max(MIN_BLOCK_DAYS, round(len(days) ** 0.5))
    gaps = np.flatnonzero(np.diff(days.astype("datetime64[D]").astype(np.int64)) > length) + 1
    starts = []
    for first, stop in zip([0, *gaps], [*gaps, len(days)], strict=True):
        blocks = max(1, int((stop - first) / length + 0.5))
        starts.append(first + np.arange(blocks) * (stop - first) // blocks)
    return np.concatenate(starts)


@lru_cache(maxsize=16)
def _draws(blocks: int) -> NDArray[np.float64]:
    """(blocks, resamples). `RandomState` is the generator whose stream numpy promises never to change."""
    return np.random.RandomState(0).multinomial(blocks, np.full(blocks, 1 / blocks), RESAMPLES).T.astype(np.float64)
