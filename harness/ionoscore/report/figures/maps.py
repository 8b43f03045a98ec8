"""Maps: single frames, and each cell's error over a whole set."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from ionoscore.report.lineup import Evaluations, Lineup, line_up
from ionoscore.report.style import GREY, INK, WIDTH, styled
from ionoscore.science.drivers import DST
from ionoscore.science.grid import LAT, LON
from ionoscore.science.times import LEAD_HOURS, LEADS, N_LEADS, show

Field = NDArray[np.floating]

# fmt: off
DIP_EQUATOR = (
    2.9, 1.3, 0.1, -1.1, -2.4, -3.7, -5.1, -6.7, -8.7, -10.7, -12.1, -11.7, -8.7, -3.4, 2.4, 7.0, 9.7, 10.9, 11.1,
    10.8, 10.2, 9.2, 8.0, 7.2, 7.1, 7.3, 7.7, 8.0, 7.9, 7.7, 7.6, 7.7, 7.8, 7.4, 6.3, 4.7, 2.9,
)
"""The latitude where the field is horizontal, every 10 degrees from 180 W: IGRF-14 at 350 km in 2010."""
# fmt: on
LEFT, RIGHT, GAP, TITLE, BARS = 0.42, 0.08, 0.1, 0.2, 0.86
"""In inches: the margins, the space between maps, and the room for a map's title and for the colour bars."""


@dataclass(frozen=True)
class Scale:
    """Colours that several maps share."""

    label: str
    colour_map: str
    limits: Normalize
    outline: str

    @staticmethod
    def fitting(fields: list[Field], label: str, colour_map: str, *, signed: bool = False) -> "Scale":
        """Round limits that hold every value, so that no colour is saturated."""
        largest = max(0.1, *(float(np.abs(field).max()) for field in fields))
        top = MaxNLocator(12, steps=[1, 2, 5, 10]).tick_values(0, largest)[-1]
        bottom = -top if signed else min(0, *(float(field.min()) for field in fields))
        return Scale(label, colour_map, Normalize(bottom, top), "white" if colour_map == "viridis" else INK)


@dataclass(frozen=True)
class Frame:
    title: str
    sample: int
    lead: int


def chosen_frames(lineup: Lineup) -> list[Frame]:
    """The storm frame of highest RMSE, averaged over the files, and the median quiet frame of the same lead.

    A set without storms gives its worst frame, and one without quiet frames the median of all.
    """
    rmse = np.mean([one.frames.rmse for one in lineup.contenders], axis=0).ravel()
    phases, every = lineup.slices.storm_phase, lineup.slices.overall
    stormy = phases.get("full", every)
    sample, lead = divmod(int(stormy[rmse[stormy].argmax()]), N_LEADS)
    quiet = phases.get("quiet", every[:0])
    quiet = quiet[quiet % N_LEADS == lead]
    calm = quiet if len(quiet) else every[lead::N_LEADS]
    median = calm[np.argsort(rmse[calm])[len(calm) // 2]]
    return [
        Frame("Worst storm frame" if "full" in phases else "Worst frame", sample, lead),
        Frame("Median quiet frame" if len(quiet) else "Median frame", int(median) // N_LEADS, lead),
    ]


@styled()
def frame_figure(evaluations: Evaluations, set_name: str | None = None) -> Figure:
    """Truth, forecasts and residuals of the worst storm frame and of a typical quiet one, on the same scales."""
    lineup = line_up(evaluations, set_name)
    index, frames = lineup.benchmark.index, chosen_frames(lineup)
    issued = lineup.issue_times[[frame.sample for frame in frames]]
    rows = np.searchsorted(index.times, issued + LEADS[frames[0].lead])
    truths = lineup.benchmark.maps()[rows]
    forecasts = np.array([[one.evaluation.forecast(t)[frames[0].lead] for one in lineup.contenders] for t in issued])
    residuals = forecasts - truths[:, None]
    tec = Scale.fitting([truths, forecasts], "Vertical TEC (TECU)", "viridis")
    signed = Scale.fitting([residuals], "Forecast − truth (TECU)", "RdBu_r", signed=True)

    heading, count = 0.42, len(lineup.contenders)
    sheet = _Sheet(lineup, columns=3, rows=2 * count, extra=2 * heading - 0.18)
    for case, (frame, row) in enumerate(zip(frames, rows, strict=True)):
        facts = f"lead {LEAD_HOURS[frame.lead]} h, Dst {index.drivers[row, DST]:z.0f} nT".replace("-", "−")
        sheet.skip(heading - (0 if case else 0.18))
        sheet.heading(f"({'ab'[case]}) {frame.title}: {show(index.times[row])} UT, {facts}")
        for number, one in enumerate(lineup.contenders):
            first, last = number == 0, number == count - 1
            if first:
                sheet.map(0, truths[case], tec, "Truth", latitudes=True, longitudes=True)
            sheet.map(1, forecasts[case, number], tec, one.label, latitudes=not first, longitudes=last)
            title = f"Residual, RMSE {one.frames.rmse[frame.sample, frame.lead]:.2f} TECU"
            sheet.map(2, residuals[case, number], signed, title, latitudes=False, longitudes=last)
            sheet.next_row()
    sheet.colour_bar(tec, 0, 1)
    sheet.colour_bar(signed, 2, 2)
    return sheet.figure


@styled()
def error_map_figure(evaluations: Evaluations, set_name: str | None = None) -> Figure:
    """The mean absolute error and the bias of each cell, over all frames."""
    lineup = line_up(evaluations, set_name)
    residuals = [one.residuals for one in lineup.contenders]
    sizes = Scale.fitting([each.error_map for each in residuals], "Mean absolute error (TECU)", "YlOrBr")
    biases = [each.bias_map for each in residuals]
    signed = Scale.fitting(biases, "Bias, forecast − truth (TECU)", "RdBu_r", signed=True)
    sheet = _Sheet(lineup, columns=2, rows=len(residuals))
    for one, each in zip(lineup.contenders, residuals, strict=True):
        last = one is lineup.contenders[-1]
        sheet.map(0, each.error_map, sizes, f"{one.label}: mean absolute error", latitudes=True, longitudes=last)
        sheet.map(1, each.bias_map, signed, f"{one.label}: bias", latitudes=False, longitudes=last)
        sheet.next_row()
    sheet.colour_bar(sizes, 0, 0)
    sheet.colour_bar(signed, 1, 1)
    return sheet.figure


class _Sheet:
    """A figure that is filled with rows of maps from the top. Placing them in inches keeps them exactly two to one."""

    def __init__(self, lineup: Lineup, columns: int, rows: int, extra: float = 0) -> None:
        self.width = (WIDTH - LEFT - RIGHT - GAP * (columns - 1)) / columns
        self.top = rows * (TITLE + self.width / 2) + extra + BARS + 0.04
        self.figure = lineup.figure(self.top)
        self.figure.set_layout_engine(None)
        self.figure.text(LEFT / WIDTH, 0.04 / self.top, "Dashed: magnetic dip equator", size=6.5, color=GREY)
        self.skip(0.04)

    def skip(self, inches: float) -> None:
        self.top -= inches

    def next_row(self) -> None:
        self.skip(TITLE + self.width / 2)

    def heading(self, text: str) -> None:
        self.figure.text(LEFT / WIDTH, (self.top + 0.04) / self.figure.get_figheight(), text, weight="bold")

    def map(self, column: int, field: Field, scale: Scale, title: str, *, latitudes: bool, longitudes: bool) -> None:
        axes = self._axes(LEFT + column * (self.width + GAP), TITLE, self.width, self.width / 2)
        # The first meridian is drawn again at 180 E, and each cell is centred on its point.
        wrapped, edge = np.hstack([field, field[:, :1]]), LAT[0] + (LAT[0] - LAT[1]) / 2
        side = 180 + (LON[1] - LON[0]) / 2
        axes.imshow(wrapped, scale.colour_map, scale.limits, interpolation="none", extent=(-side, side, -edge, edge))
        axes.plot(*_coastlines(), color=scale.outline, linewidth=0.35, alpha=0.8)
        meridians = np.linspace(-180, 180, len(DIP_EQUATOR))
        axes.plot(meridians, DIP_EQUATOR, color=scale.outline, linewidth=0.7, linestyle=(0, (4, 2)))
        axes.set(xlim=(-180, 180), ylim=(-edge, edge), aspect="auto", xticks=[], yticks=[])
        if longitudes:
            axes.set_xticks([-120, -60, 0, 60, 120], ["120°W", "60°W", "0°", "60°E", "120°E"], size=6)
        if latitudes:
            axes.set_yticks([-60, -30, 0, 30, 60], ["60°S", "30°S", "0°", "30°N", "60°N"], size=6)
        axes.set_title(title, y=1, pad=3)
        axes.grid(visible=False)
        axes.spines[:].set_visible(True)

    def colour_bar(self, scale: Scale, first: int, last: int) -> None:
        """Centred under these columns."""
        left = LEFT + (first + last) / 2 * (self.width + GAP) + 0.05 * self.width
        axes = self._axes(left, 0.27, 0.9 * self.width, 0.08)
        colours = ScalarMappable(scale.limits, scale.colour_map)
        self.figure.colorbar(colours, axes, orientation="horizontal", label=scale.label)

    def _axes(self, left: float, below_top: float, width: float, height: float) -> Axes:
        tall = self.figure.get_figheight()
        return self.figure.add_axes(
            (left / WIDTH, (self.top - below_top - height) / tall, width / WIDTH, height / tall)
        )


@cache
def _coastlines() -> Field:
    """(2, points): longitudes and latitudes, with NaN between coasts."""
    lines = files(__package__).joinpath("coastlines.txt").read_text("ascii").splitlines()
    numbers = " nan nan ".join(line for line in lines if not line.startswith("#")).split()
    return np.array(numbers, float).reshape(-1, 2).T
