"""RMSE through one storm."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from ionoscore.errors import IonoscoreError, some
from ionoscore.report.figures.curves import grouped_bars
from ionoscore.report.lineup import Evaluations, Lineup, line_up
from ionoscore.report.style import GREY, INK, PERSISTENCE, styled
from ionoscore.science.activity import MAIN_PHASE_REACH, STORM_PHASES, STORM_REACH, SUPERINTENSE_DST
from ionoscore.science.drivers import DST
from ionoscore.science.times import HOUR, LEAD_HOURS, STEP_HOURS, show
from ionoscore.scoring.frames import Values
from ionoscore_schema.benchmark import Storm

SHOWN_LEADS = (2, 12, 24)
REACH, MAIN = float(STORM_REACH / HOUR), float(MAIN_PHASE_REACH / HOUR)
PHASE_SHADES = ((-REACH, -MAIN, "#f3f5f8"), (-MAIN, MAIN, "#f9dfc5"), (MAIN, REACH, "#fdf5ec"))
PHASES = STORM_PHASES[:3]


@styled()
def storm_figure(evaluations: Evaluations, set_name: str | None = None, *, day: str | None = None) -> Figure:
    """RMSE at three leads and by phase, for the storm whose Dst is lowest on `day` (YYYY-MM-DD), or the strongest."""
    lineup = line_up(evaluations, set_name)
    storms = {f"{storm.time:%Y-%m-%d}": storm for storm in strongest_first(lineup)}
    if not storms or (day and str(day) not in storms):
        has = f"storms on {some(sorted(storms), 20)}, but none on {day}" if storms else "no storm"
        raise IonoscoreError(f"The {lineup.set_name} set of {lineup.benchmark.name} has {has}.")
    return draw_storm(lineup, storms[str(day or next(iter(storms)))])


def strongest_first(lineup: Lineup) -> list[Storm]:
    return sorted(lineup.slices.storms, key=lambda storm: storm.dst)


@styled()
def draw_storm(lineup: Lineup, storm: Storm) -> Figure:
    time = np.datetime64(storm.time, "s")
    figure = lineup.keyed_figure(2.75, markers=False)
    # Every storm has the same panels, and fixed places take half the time of a layout that is solved for.
    figure.set_layout_engine(None)
    inch = 1 / figure.get_figheight()
    rows = {"bottom": 0.52 * inch, "top": 2.3 * inch, "height_ratios": [1, 2.8], "hspace": 0.14}
    grid = figure.add_gridspec(2, 4, left=0.075, right=0.99, wspace=0.14, width_ratios=[1, 1, 1, 0.9], **rows)
    kind = "Superintense storm" if storm.dst <= SUPERINTENSE_DST else "Storm"
    title = f"{kind} of {show(time)} UT, Dst {storm.dst:.0f} nT".replace(" -", " −")
    figure.suptitle(title, x=0.075, y=2.56 * inch, ha="left", va="baseline")

    index = lineup.benchmark.index
    dst = _window((index.times - time) / HOUR, index.drivers[:, DST].astype(float), STEP_HOURS)
    cadence, marker = (24, "o") if lineup.is_daily else (STEP_HOURS, "")
    errors = [figure.add_subplot(grid[1, column]) for column in range(4)]
    for column, hours in enumerate(SHOWN_LEADS):
        above, below = figure.add_subplot(grid[0, column]), errors[column]
        above.plot(*dst, color=INK, linewidth=0.9)
        above.set(ylim=(1.15 * storm.dst, max(25, 1.3 * np.nanmax(dst[1]))), yticks=[0, storm.dst])
        above.set(ylabel="" if column else "Dst (nT)")
        above.set_title(f"({'abc'[column]}) Lead {hours} h", y=1)
        above.tick_params(labelbottom=False, bottom=False, labelleft=not column)
        _shade(above, [])

        since, lead = (lineup.issue_times - time) / HOUR + hours, LEAD_HOURS.tolist().index(hours)
        if lineup.needs_persistence:
            yardstick = _window(since, lineup.contenders[0].frames.persistence_rmse[:, lead], cadence)
            below.plot(*yardstick, **PERSISTENCE)
        for one in lineup.contenders:
            curve = _window(since, one.frames.rmse[:, lead], cadence)
            below.plot(*curve, color=one.colour, linewidth=1, marker=marker)
        _shade(below, [-48, 0, 48])
    errors[1].set_xlabel("Valid time, in hours from the lowest Dst")
    errors[0].set_ylabel("RMSE (TECU)")

    number, phases = list(lineup.slices.storms).index(storm), [p for p in PHASES if p in lineup.slices.storms[storm]]
    grouped_bars(errors[3], lineup, lambda scores: [scores.storms[number].phases[p] for p in phases], spread=True)
    errors[3].set_xticks(range(len(phases)), phases)
    errors[3].set_title("(d) All leads, ± 1 s.d.", y=1)
    keys = [Patch(facecolor=shade, edgecolor=GREY, linewidth=0.3) for *_, shade in PHASE_SHADES]
    names = ["Initial", f"Main (±{MAIN:g} h)", "Recovery"]
    errors[3].legend(keys, names, loc="lower left", bbox_to_anchor=(0, 1.17), borderpad=0, borderaxespad=0, fontsize=7)
    highest = max(1e-3, *(axes.dataLim.ymax for axes in errors))
    for axes in errors:
        axes.set_ylim(0, 1.06 * highest)
        axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        axes.tick_params(labelleft=axes is errors[0])
    return figure


def _window(hours: Values, values: Values, cadence: float) -> tuple[Values, Values]:
    """The points in a storm's window, with a NaN in each gap so that no line crosses it."""
    inside = np.abs(hours) <= REACH
    gaps = np.flatnonzero(np.diff(hours[inside]) > cadence) + 1
    return np.insert(hours[inside], gaps, np.nan), np.insert(values[inside], gaps, np.nan)


def _shade(axes: Axes, ticks: list[float]) -> None:
    for start, stop, colour in PHASE_SHADES:
        axes.axvspan(start, stop, color=colour, linewidth=0, zorder=0)
    axes.set_xticks(ticks)
    axes.set_xlim(-REACH, REACH)
