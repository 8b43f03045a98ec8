"""`data split`."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ionoscore.cli import options
from ionoscore.cli.build import DAY, omni_option

if TYPE_CHECKING:
    from ionoscore.data.census import Census


@click.command()
@omni_option
@click.option("--first", type=DAY, metavar="YYYY-MM-DD", help="The first day. [default: OMNI's]")
@click.option("--last", type=DAY, metavar="YYYY-MM-DD", help="The last day. [default: OMNI's]")
@options.output
@click.option("--name", default="custom", help="The benchmark's name.")
@click.option("--product", default="igsg", help="The IONEX product of every block, or `any`.")
@click.option("--chronological", is_flag=True, help="Train, then valid, then test, instead of stratifying.")
def split(
    omni: tuple[Path, ...],
    first: datetime | None,
    last: datetime | None,
    output: Path,
    name: str,
    product: str,
    chronological: bool,
) -> None:
    """Propose a 70:15:15 split and write it as a definition.

    Storms are shared out first and then the solar classes, as in the IonoBench paper. It needs only OMNI.
    """
    from ionoscore.data.census import planned_census
    from ionoscore.data.omni import read_omni
    from ionoscore.data.split import propose_split
    from ionoscore.documents import write_yaml

    indices = read_omni(omni)
    definition = propose_split(
        indices,
        first and first.date(),
        last and last.date(),
        name=name,
        product=None if product == "any" else product,
        chronological=chronological,
    )
    write_yaml(
        output, definition, "Proposed by `ionoscore data split`. Build it with `ionoscore data fetch` or `build`."
    )
    show_census(planned_census(definition, indices))
    click.echo(f"Wrote {output}: {len(definition.blocks)} blocks")


def show_census(counts: "Census", paper: "Census | None" = None) -> None:
    """Each split's samples by solar class and its storms, over the paper's where it gives them."""
    from ionoscore.cli.console import console, table

    rows = table("Split", "Samples", "Share", "Very weak", "Weak", "Moderate", "Intense", "Storms", "Superintense")
    total = sum(map(sum, counts.samples.values()))

    def add(label: str, share: str, samples: tuple[int, ...], storms: tuple[int, ...], style: str = "") -> None:
        classes = [f"{count:,}" for count in (sum(samples), *samples)] if samples else [""] * 5
        events = [str(sum(storms)), str(storms[1])] if storms else ["", ""]
        rows.add_row(label, classes[0], share, *classes[1:], *events, style=style)

    for name, samples in counts.samples.items():
        add(name, f"{sum(samples) / total:.1%}", samples, counts.storms[name])
        if paper and (name in paper.samples or name in paper.storms):
            add("  paper", "", paper.samples.get(name, ()), paper.storms.get(name, ()), "dim")
    console().print(rows)
    if paper:
        click.echo("The paper's rows are quoted from its Tables A3 and 1.")
