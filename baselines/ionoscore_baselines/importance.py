"""Driver importance: give each sample another sample's values of a group of drivers, and see the error grow."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ionoscore.benchmark.index import set_names
from ionoscore.benchmark.store import BenchmarkLike, open_benchmark
from ionoscore.benchmark.windows import Windows
from ionoscore.errors import IonoscoreError
from ionoscore.files import StrPath
from ionoscore.progress import progress
from ionoscore.science.drivers import DRIVERS
from ionoscore.science.grid import to_model_grid
from ionoscore.science.times import N_INPUTS, N_LEADS
from ionoscore.science.window import checked_forecast
from ionoscore.scoring.intervals import frame_interval
from ionoscore.scoring.slices import Slice, slices_of
from ionoscore_baselines.forecaster import Forecaster, load_forecaster
from ionoscore_schema.importance import Baseline, Group, Importance, Increase, SliceName

GROUPS = {
    "solar": ("f107",),
    "geomagnetic": ("dst", "ap", "ae", "pc"),
    "plasma": ("sw_temperature", "sw_density", "sw_speed", "sw_longitude", "sw_latitude", "flow_pressure"),
    "field": ("electric_field", "b", "bz"),
    "calendar": ("year", "day_of_year", "hour"),
    "all": DRIVERS,
}
"""Drivers that move together are shuffled together: alone, each would be covered for by the others."""


def driver_importance(
    checkpoint: StrPath,
    benchmark: BenchmarkLike,
    *,
    sets: str | Iterable[str] = "valid",
    groups: str | Iterable[str] = tuple(GROUPS),
    repeats: int = 3,
    seed: int = 0,
    model: StrPath | None = None,
    trained_on: BenchmarkLike | None = None,
) -> Importance:
    """The rise in RMSE for each group, as a mean over `repeats` shuffles of the samples of `sets`.

    A group is a name in `GROUPS`, a driver, or several of either joined by commas. The default set is not `test`,
    because choosing drivers by the result is tuning. `model` and `trained_on` are as for `predict`.
    """
    if repeats < 1:
        raise IonoscoreError(f"`repeats` must be at least 1, not {repeats}.")
    wanted = {group: _members(group) for group in ([groups] if isinstance(groups, str) else groups)}
    benchmark = open_benchmark(benchmark)
    sets = set_names(sets)
    windows = benchmark.windows(sets, targets=True)
    if len(windows) < 2:
        raise IonoscoreError(f"Shuffling needs two samples, but {', '.join(sets)} has {len(windows)}. Add a set.")

    forecaster = load_forecaster(checkpoint, model, trained_on=trained_on or benchmark)
    title, taken = forecaster.header.config.model.title, forecaster.model.setup.drivers
    used = {group: names for group, members in wanted.items() if (names := tuple(x for x in taken if x in members))}
    if not used:
        takes = f"only {', '.join(taken)}. Give a group with one of those" if taken else "no drivers"
        raise IonoscoreError(f"There is nothing to shuffle: {title} takes {takes}.")

    rmse, shuffled = _frame_errors(forecaster, windows, set(used.values()), repeats, seed)
    found = slices_of(benchmark, windows.issue_times)
    every: dict[SliceName, Slice | None] = {
        "overall": found.overall,
        "storm": found.storm_phase.get("full"),
        "main": found.storm_phase.get("main"),
    }
    slices = {name: part for name, part in every.items() if part is not None}

    def increase(names: tuple[str, ...], part: Slice) -> Increase:
        weights = np.bincount(part, minlength=rmse.size).reshape(rmse.shape)
        interval = frame_interval(windows.issue_times, shuffled[names] - rmse, weights)
        return Increase(mean=interval.mean, low=interval.low, high=interval.high, blocks=interval.blocks)

    return Importance(
        model=title,
        benchmark=benchmark.name,
        fingerprint=benchmark.fingerprint,
        synthetic=benchmark.header.synthetic,
        sets=sets,
        samples=len(windows),
        repeats=repeats,
        seed=seed,
        baseline={name: Baseline(frames=len(part), rmse=rmse.take(part).mean()) for name, part in slices.items()},
        groups={
            group: Group(drivers=list(names), increase={name: increase(names, part) for name, part in slices.items()})
            for group, names in used.items()
        },
        unused=[group for group in wanted if group not in used],
    )


def _members(group: str) -> set[str]:
    names = [name.strip().lower() for name in group.split(",")]
    if unknown := [name for name in names if name not in GROUPS and name not in DRIVERS]:
        raise IonoscoreError(
            f"{unknown[0]!r} is no group ({', '.join(GROUPS)}) and no driver ({', '.join(DRIVERS)}). "
            "Give one of those, or several joined by commas."
        )
    return {driver for name in names for driver in GROUPS.get(name, (name,))}


def _frame_errors(
    forecaster: Forecaster, windows: Windows, groups: set[tuple[str, ...]], repeats: int, seed: int
) -> tuple[NDArray[np.float64], dict[tuple[str, ...], NDArray[np.float64]]]:
    """Each frame's RMSE, (samples, 12): with the true drivers, and with each group shuffled.

    A sample takes its donor's whole day of values, so that they stay a course that drivers really took. All groups
    use the same donors.
    """
    index, random = windows.benchmark.index, np.random.default_rng(seed)
    input_rows = index.map_rows(windows.issue_times)[:, :N_INPUTS]
    donors = np.stack([random.permutation(len(windows)) for _ in range(repeats)])
    errors = {names: np.zeros((len(windows), N_LEADS)) for names in [(), *groups]}
    size = max(16, forecaster.engine.micro_batch)
    with progress("Shuffling drivers", len(windows)) as advance:
        for start, batch in zip(range(0, len(windows), size), windows.batches(size), strict=True):
            assert batch.target is not None
            here = slice(start, start + size)
            for names, rmse in errors.items():
                shuffles = donors[: repeats if names else 1, here]
                for donor in shuffles:
                    drivers = np.where(np.isin(DRIVERS, names), index.drivers[input_rows[donor]], batch.drivers)
                    forecasts = forecaster(replace(batch, drivers=drivers, target=None))
                    checked = np.stack(list(map(checked_forecast, forecasts, batch.issue_time)))
                    squares = to_model_grid(np.square(checked - batch.target), batch.valid_times)
                    rmse[here] += np.sqrt(squares.mean((2, 3), dtype=np.float64)) / len(shuffles)
            advance(len(batch.tec))
    return errors.pop(()), errors
