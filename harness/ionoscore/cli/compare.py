"""`compare`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ionoscore.cli import json_output, options

if TYPE_CHECKING:
    from ionoscore_schema.comparison import Comparison


@click.command()
@click.argument("first", metavar="FILE", type=options.PATH)
@click.argument("second", metavar="FILE", type=options.PATH)
@options.benchmark_override
@click.option("--set", "set_name", metavar="NAME", help="The set to compare on. [default: test, if both cover it]")
@json_output.option
def compare(first: Path, second: Path, benchmark: str | None, set_name: str | None, json_path: str | None) -> None:
    """Give the paired differences of two files, with 95% intervals."""
    from ionoscore.scoring import compare as library

    comparison = library.compare(first, second, benchmark, set=set_name)
    if not json_output.write(json_path, comparison):
        _show(comparison, first, second)


def _show(result: "Comparison", first: Path, second: Path) -> None:
    from ionoscore.cli.console import console, table
    from ionoscore.errors import printable

    rows = table("", "A", "B", "A − B", "95% interval", "Better")
    groups = [
        {"RMSE": result.rmse, "R²": result.r2, "SSIM": result.ssim},
        {f"RMSE at {hours} h": result.lead[hours] for hours in (2, 6, 12, 24)},
        {f"RMSE, solar {name.replace('_', ' ')}": each for name, each in result.solar.items()},
        {f"RMSE, {'storm ' * (name != 'quiet')}{name}": each for name, each in result.storm_phase.items()},
    ]
    for group in groups:
        for label, each in group.items():
            interval = "too few days" if each.low is None else f"{each.low:+.3f} to {each.high:+.3f}"
            winner = "A" if (each.difference < 0) == label.startswith("RMSE") else "B"
            better = winner if each.distinct else "" if each.distinct is None else "unclear"
            rows.add_row(label, f"{each.first:.3f}", f"{each.second:.3f}", f"{each.difference:+.3f}", interval, better)
        rows.add_section()

    out = console()
    synthetic = " (synthetic)" * result.synthetic
    out.print(f"{result.benchmark}{synthetic}, {result.set} set, {result.samples:,} samples", style="bold")
    out.print(printable(f"A: {result.first} ({first})"), printable(f"B: {result.second} ({second})"), "", sep="\n")
    out.print(rows)
    for warning in result.warnings:
        out.print(printable(warning), style="yellow")
