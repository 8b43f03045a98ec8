"""`data info`."""

from pathlib import Path

import click

from ionoscore.cli import options


@click.command()
@click.argument("benchmark", metavar="B")
@click.option("--plot", type=options.PATH, metavar="OUT", help="Draw the split over F10.7 and Dst, as PNG or PDF.")
def info(benchmark: str, plot: Path | None) -> None:
    """Describe a benchmark, given its name or its file."""
    from ionoscore.benchmark.store import open_benchmark
    from ionoscore.cli.description import show_benchmark

    opened = open_benchmark(benchmark)
    show_benchmark(opened)
    if plot:
        from ionoscore.report.figures import save_figure, split_figure

        save_figure(split_figure(opened), plot)
