"""`ionoscore importance`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

import ionoscore_baselines as baselines
from ionoscore.cli import json_output, options

if TYPE_CHECKING:
    from ionoscore_schema.importance import Importance


@click.command()
@click.argument("checkpoint", type=options.PATH)
@options.benchmark
@click.option("--set", "sets", multiple=True, default=["valid"], metavar="NAME", help="A set to use; repeatable.")
@click.option(
    "--group",
    "groups",
    multiple=True,
    metavar="NAMES",
    help="What to shuffle together, such as dst,ap; repeatable. "
    "[default: solar, geomagnetic, plasma, field, calendar and all, in turn]",
)
@click.option("--repeats", type=click.IntRange(1, 100), default=3, help="How many shuffles to average.")
@click.option("--seed", type=click.IntRange(min=0), default=0, help="For the shuffles.")
@click.option("--plot", type=options.PATH, metavar="OUT", help="Draw the result, as .png, .pdf or .svg.")
@json_output.option
@click.option("--model", metavar="MODEL", help="For a published .pth, or a model that was trained by its path.")
@click.option("--trained-on", metavar="B", help="The benchmark that a .pth was fitted to. [default: --benchmark]")
def importance(
    checkpoint: Path,
    benchmark: str,
    sets: tuple[str, ...],
    groups: tuple[str, ...],
    repeats: int,
    seed: int,
    plot: Path | None,
    json_path: str | None,
    model: str | None,
    trained_on: str | None,
) -> None:
    """Measure how much a trained model relies on each group of drivers.

    Each sample gets another sample's values of the group, and the rise in RMSE is given overall and in storms.
    Choosing drivers by the result is tuning, so keep --set test for a model that is final.
    """
    baselines.require_extra()
    from ionoscore.report.style import UNDATED, save_figure
    from ionoscore_baselines.importance import GROUPS, driver_importance
    from ionoscore_baselines.importance_figure import plot_importance

    if plot and plot.suffix.lower().removeprefix(".") not in UNDATED:
        raise click.BadParameter("End its name in .png, .pdf or .svg.", param_hint="--plot")
    baselines.report_to_stderr()
    result = driver_importance(
        checkpoint,
        benchmark,
        sets=sets,
        groups=groups or GROUPS,
        repeats=repeats,
        seed=seed,
        model=model,
        trained_on=trained_on,
    )
    if not json_output.write(json_path, result):
        _show(result)
    if plot:
        save_figure(plot_importance(result), plot)


def _show(result: "Importance") -> None:
    from ionoscore.cli.console import console, table
    from ionoscore.errors import printable
    from ionoscore_baselines.importance_figure import TITLES

    rows = table("", *(heading for name in result.baseline for heading in (TITLES[name], "95% interval")))
    rows.add_row("Frames", *(cell for each in result.baseline.values() for cell in (f"{each.frames:,}", "")))
    rows.add_row("RMSE", *(cell for each in result.baseline.values() for cell in (f"{each.rmse:.3f}", "")))
    rows.add_section()
    for name, group in result.groups.items():
        cells = []
        for each in group.increase.values():
            cells += [
                f"{each.mean:+.3f}",
                "too few days" if each.low is None else f"{each.low:+.3f} to {each.high:+.3f}",
            ]
        rows.add_row(name, *cells)

    out = console()
    data = f"{result.benchmark}{' (synthetic)' * result.synthetic}, {' + '.join(result.sets)}"
    out.print(printable(f"{result.model} on {data}, {result.samples:,} samples"), style="bold")
    out.print("The rise in RMSE, in TECU, when a group of drivers is shuffled.\n", rows, sep="\n")
    if result.unused:
        out.print(f"The model takes no driver of: {'; '.join(result.unused)}.")
    if "main" not in result.baseline:
        out.print("These samples hold no storm's main phase. Once the model is final, try --set test.")
