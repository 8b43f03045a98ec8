"""Recognise values that cannot be scored, and forecasts that were saved wrongly."""

import numpy as np

from ionoscore.benchmark.reader import Benchmark
from ionoscore.errors import some
from ionoscore.science.grid import LAT, LON, Maps, from_model_grid
from ionoscore.science.times import LEAD_HOURS, N_INPUTS, Times, show, valid_times
from ionoscore.scoring.frames import Frames

LARGEST_RMSE = 1e9
"""In TECU. Only a fill value or another unit gives more."""
CLEARLY_BETTER = 0.7
"""A mistake is named only if undoing it leaves at most this much of the error, and a forecast with some skill."""
LEAST_R2 = 0.3
LEAST_SLOPE = 0.3

FLIPPED = "flipped north to south, so the rows of `tec` run against `lat`. Reverse one of the two"
ON_MODEL_GRID = (
    "rolled back by their hour, so they are still on the model grid. "
    "Undo it with `ionoscore.from_model_grid(maps, valid_times)`"
)
TURNED = "turned by 180 degrees, so `tec` and `lon` start at different meridians. Correct `lon`"
EARLY = "taken 2 h earlier, so `issue_time` probably holds the first valid time. Give the time of the last input map"


def unscorable_frames(frames: Frames) -> tuple[Times, list[int]]:
    """The issue time and lead position of each frame with a missing, infinite or impossible value."""
    samples, leads = np.nonzero(~(frames.mse < LARGEST_RMSE**2))
    return frames.issue_times[samples], leads.tolist()


def describe_unscorable(issue_times: Times, leads: list[int], first_map: Maps) -> str:
    row, column = np.argwhere(~(np.abs(first_map) < LARGEST_RMSE / 2))[0]
    value = first_map[row, column]
    kind = "a missing value (NaN)" if np.isnan(value) else f"the value {value:g}, which cannot be in TECU,"
    others = [f"{show(time)} +{LEAD_HOURS[lead]} h" for time, lead in zip(issue_times[1:4], leads[1:4], strict=True)]
    return (
        f"`tec` has {kind} at issue time {show(issue_times[0])}, lead {LEAD_HOURS[leads[0]]} h, "
        f"latitude {LAT[row]:g}, longitude {LON[column]:g}"
        + (f", and such values in the frames {some(others, total=len(leads) - 1)}" if others else "")
        + ". Give a finite value in TECU for every cell."
    )


def saving_mistakes(benchmark: Benchmark, issue_times: Times, forecasts: Maps, *, stray_times: bool) -> list[str]:
    """Name what a few whole forecasts, (samples, 12, 71, 72), show to have gone wrong when they were saved.

    `stray_times` says that the file also has issue times that are none of the benchmark's.
    """
    usable = (np.abs(forecasts) < LARGEST_RMSE).all(axis=(1, 2, 3))
    if not usable.any():
        return []
    issue_times, forecasts = issue_times[usable], forecasts[usable]
    rows = benchmark.index.map_rows(issue_times)[:, N_INPUTS - 1 :]
    maps = np.array([benchmark.maps(sample[0], sample[-1] + 1)[sample - sample[0]] for sample in rows])
    truth = maps[:, 1:]

    level, true_level = float(forecasts.mean()), float(truth.mean())
    if -0.5 < forecasts.min() < forecasts.max() < 1.5 and true_level > max(3, 4 * level):
        return [
            f"Its values run from {forecasts.min():.2g} to {forecasts.max():.2g} where the truth averages "
            f"{true_level:.0f} TECU, so they are still scaled to 0..1. "
            "Undo the scaling: `benchmark.scaling` has the limits."
        ]
    if in_tenths := 7 * true_level < level < 14 * true_level:
        forecasts /= 10

    def mse(forecast: Maps, true: Maps = truth) -> float:
        return float(np.square(forecast - true).mean())

    unrolled = from_model_grid(np.concatenate([forecasts[..., :1, :], forecasts], axis=-2), valid_times(issue_times))
    undone = {
        FLIPPED: mse(forecasts[..., ::-1, :]),
        ON_MODEL_GRID: mse(unrolled),
        TURNED: mse(np.roll(forecasts, len(LON) // 2, axis=-1)),
        # Honest forecasts lag too, so the maps alone never show this one.
        EARLY: mse(forecasts, maps[:, :-1]) if stray_times else np.inf,
    }
    as_given, best = mse(forecasts), min(undone, key=undone.__getitem__)
    skilful = (1 - LEAST_R2) * float(truth.var(axis=(2, 3)).mean())
    problems = []
    # A large bias has the level too, but only another unit rises and falls that much with the truth.
    pattern = truth - truth.mean(axis=(2, 3), keepdims=True)
    follows = (forecasts * pattern).mean() > LEAST_SLOPE * np.square(pattern).mean()
    if in_tenths and (follows or undone[best] < skilful):
        problems.append(
            f"Its values average {level / true_level:.1f} times the truth, so they are in units of 0.1 TECU. "
            "Divide them by 10, or set `scale_factor` to 0.1."
        )
    if undone[best] < min(CLEARLY_BETTER**2 * as_given, skilful):
        problems.append(
            f"Its maps fit far better (RMSE {undone[best] ** 0.5:.1f}, not {as_given**0.5:.1f}) when {best}."
        )
    return problems


def blank_frames(frames: Frames) -> list[str]:
    """A warning where only some frames are all zero, as in a file whose writer was stopped."""
    zero = np.isclose(frames.mse, frames.true_variance + frames.true_mean**2, rtol=1e-6, atol=0)
    zero &= np.isclose(frames.bias, -frames.true_mean, rtol=1e-6, atol=0)
    if zero.all() or not zero.any():
        return []
    first = show(frames.issue_times[zero.any(axis=1)][0])
    return [f"{zero.sum():,} frames are all zero, from issue time {first}. Check that the file was written to its end."]
