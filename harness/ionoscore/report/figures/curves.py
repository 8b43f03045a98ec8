"""Error by lead and by solar class, and the distribution of residuals."""

from collections.abc import Callable, Mapping
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from ionoscore.report.lineup import Evaluations, Lineup, line_up
from ionoscore.report.style import GREY, PERSISTENCE, styled
from ionoscore.science.activity import SOLAR_BOUNDS, SOLAR_CLASSES
from ionoscore.science.times import LEAD_HOURS
from ionoscore_schema.common import SolarClass
from ionoscore_schema.scores import SetScores, Summary

_RANGES = [f"≤ {SOLAR_BOUNDS[0]:g}", *(f"{a:g}–{b:g}" for a, b in pairwise(SOLAR_BOUNDS)), f"> {SOLAR_BOUNDS[-1]:g}"]
F107_RANGES = dict(zip(SOLAR_CLASSES, _RANGES, strict=True))
RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
TEC_STEP = 0.1
"""IONEX rounds to this, in TECU."""


@styled()
def lead_figure(evaluations: Evaluations, set_name: str | None = None) -> Figure:
    """RMSE, R² and SSIM at each lead."""
    lineup = line_up(evaluations, set_name)
    figure = lineup.keyed_figure(2.3)
    titles = {"rmse": "RMSE (TECU)", "r2": "R²", "ssim": "SSIM"}
    for axes, letter, (metric, title) in zip(figure.subplots(1, 3), "abc", titles.items(), strict=True):
        _by_lead(axes, lineup, metric)
        # An axis fitted to a nearly flat line would make noise look like a trend.
        low, high = axes.get_ylim()
        extra = max(0, (0.15 * high if metric == "rmse" else 0.02) - (high - low)) / 2
        limits = (max(low - extra, 0), high + extra) if metric == "rmse" else (low - extra, min(high + extra, 1.001))
        axes.set(title=f"({letter}) {title}", ylim=limits)
        axes.ticklabel_format(axis="y", useOffset=False)
    return figure


@styled()
def solar_figure(evaluations: Evaluations, set_name: str | None = None) -> Figure:
    """RMSE in each solar class, over all leads and at each."""
    lineup = line_up(evaluations, set_name)
    classes = lineup.scores.solar
    figure = lineup.keyed_figure(2.4)
    ratios = [0.3 + 0.5 * len(classes), *[1] * len(classes)]
    whole, *panels = figure.subplots(1, len(ratios), sharey=True, width_ratios=ratios)
    grouped_bars(whole, lineup, lambda scores: list(scores.solar.values()))
    whole.set_xticks(range(len(classes)), [name.replace("_", " ") for name in classes])
    whole.set(title="(a) All leads", xlabel="Solar class, by F10.7", ylabel="RMSE (TECU)")
    for axes, letter, name in zip(panels, "bcde", classes, strict=False):
        _by_lead(axes, lineup, "rmse", name)
        title = f"({letter}) {name.replace('_', ' ').capitalize()}\n{F107_RANGES[name]} sfu"
        axes.set(title=title, xticks=[2, 12, 24])
    whole.set_ylim(0, 1.03 * whole.get_ylim()[1])
    return figure


@styled()
def histogram_figure(evaluations: Evaluations, set_name: str | None = None) -> Figure:
    """The distribution of forecast minus truth over every cell: its core, and its tails on a logarithmic scale."""
    lineup = line_up(evaluations, set_name)
    figure = lineup.keyed_figure(2.3, persistence=False, markers=False)
    core, tails = figure.subplots(1, 2)
    for axes, percent in ((core, 95), (tails, 99.95)):
        reach = max(1, *(one.residuals.percentile(percent) for one in lineup.contenders))
        # Each bin holds the same number of IONEX's steps, or the histogram of rounded maps would look like a comb.
        width = TEC_STEP * (2 * round(reach / TEC_STEP / 130) + 1)
        bins = np.ceil(reach / width)
        edges = width * (np.arange(-bins, bins + 2) - 0.5)
        axes.axvline(0, color=GREY, linewidth=0.6)
        for one in lineup.contenders:
            density = one.residuals.histogram(edges) / one.residuals.counts.sum() / width
            axes.stairs(density, edges, color=one.colour, linewidth=1.1, baseline=None)
        axes.set(xlabel="Forecast − truth (TECU)", ylabel="Density (per TECU)", xlim=edges[[0, -1]])
    core.set(title="(a) Core", ylim=(0, None))
    tails.set(title="(b) Tails", yscale="log")
    tails.yaxis.set_major_formatter(lambda density, _: f"10{format(np.log10(density), '.0f').translate(RAISED)}")
    tails.yaxis.set_minor_locator(NullLocator())
    return figure


def grouped_bars(
    axes: Axes, lineup: Lineup, summaries: Callable[[SetScores], list[Summary]], *, spread: bool = False
) -> None:
    """At 0, 1, 2 ..., a bar for each file's mean RMSE, and a dashed line for that of persistence."""
    places, width = np.arange(len(summaries(lineup.scores))), 0.76 / len(lineup.contenders)
    for number, one in enumerate(lineup.contenders):
        means, stds = np.array([(each.rmse.mean, each.rmse.std) for each in summaries(one.scores)]).T
        middles = places - 0.38 + width * (number + 0.5)
        axes.bar(middles, means, 0.9 * width, color=one.colour)
        if spread:
            axes.vlines(middles, np.maximum(means - stds, 0), means + stds, color="black", linewidth=0.6)
    if lineup.needs_persistence:
        yardstick = [each.persistence_rmse for each in summaries(lineup.scores)]
        axes.hlines(yardstick, places - 0.44, places + 0.44, **PERSISTENCE)
    axes.tick_params(axis="x", length=0)


def _by_lead(axes: Axes, lineup: Lineup, metric: str, solar_class: SolarClass | None = None) -> None:
    def leads(scores: SetScores) -> Mapping[int, Summary]:
        return (scores.solar[solar_class] if solar_class else scores).lead

    if metric == "rmse" and lineup.needs_persistence:
        yardstick = [each.persistence_rmse for each in leads(lineup.scores).values()]
        axes.plot(LEAD_HOURS, yardstick, **PERSISTENCE)
    for one in lineup.contenders:
        means = [getattr(each, metric).mean for each in leads(one.scores).values()]
        axes.plot(LEAD_HOURS, means, color=one.colour, marker=one.marker, markersize=2.5)
    axes.set(xlabel="Lead (h)", xticks=[2, 6, 12, 18, 24])
