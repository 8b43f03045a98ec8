"""`ionoscore importance`."""

from pathlib import Path

import click

from ionoscore.cli import options


@click.command()
@click.argument("checkpoint", type=options.PATH)
@options.benchmark
def importance(checkpoint: Path, benchmark: str) -> None:
    """Measure how much a trained model relies on each group of drivers."""
    raise click.ClickException("This command is not finished yet.")
