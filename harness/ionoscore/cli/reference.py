"""`ionoscore reference`: the forecasts that every model is measured against."""

from pathlib import Path

import click

from ionoscore.cli import options


@click.command()
@options.benchmark
@options.output
@options.sets
@options.packed
def persistence(benchmark: str, output: Path, sets: tuple[str, ...], packed: bool) -> None:
    """Forecast each map as the one 24 hours before it."""
    from ionoscore.references.persistence import reference_persistence

    click.echo(f"Wrote {reference_persistence(benchmark, output, sets=sets, packed=packed)}")
