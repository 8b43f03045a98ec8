"""`data import`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ionoscore.cli import options
from ionoscore.cli.build import omni_option, show_written
from ionoscore.cli.split import show_census

if TYPE_CHECKING:
    from ionoscore.benchmark.reader import Benchmark


@click.command("import")
@click.argument("pickle", type=options.PATH)
@omni_option
@options.output
@click.option("--name", help="The benchmark's name. [default: ionobench or ionobench-chronological, as PICKLE's says]")
def import_(pickle: Path, omni: tuple[Path, ...], output: Path, name: str | None) -> None:
    """Convert a pickle published with the IonoBench paper.

    --omni is the listing published beside it. Nothing in the pickle is run.
    """
    from ionoscore.data.published import import_published

    show_import(import_published(pickle, omni, output, name=name))


def show_import(benchmark: "Benchmark") -> None:
    from ionoscore.benchmark.census import census
    from ionoscore.data import paper

    show_written(benchmark)
    if benchmark.name in paper.SAMPLES:
        click.echo()
        show_census({split: census(benchmark, split) for split in benchmark.index.splits}, benchmark.name)
