"""`ionoscore export`: a forecast as daily IONEX files."""

from pathlib import Path

import click

from ionoscore.cli import options


@click.command()
@click.argument("file", type=options.PATH)
@click.option("--output", "-o", required=True, type=options.PATH, metavar="DIR", help="The folder to write into.")
@click.option("--product", default="ION0OPSPRD", help="Starts the files' names: 10 characters, or 4 for short names.")
def export(file: Path, output: Path, product: str) -> None:
    """Write a prediction file as daily IONEX files.

    Each day's file holds the forecast issued at 22:00 the day before.
    """
    from ionoscore.predictions.to_ionex import export_ionex

    click.echo(f"Wrote {len(export_ionex(file, output, product=product)):,} daily IONEX files to {output}")
