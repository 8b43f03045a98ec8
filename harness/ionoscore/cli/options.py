"""Options that several commands share."""

from pathlib import Path

import click

PATH = click.Path(path_type=Path, readable=False)
"""Whether it exists is the library's to say, since a missing file is refused input and not wrong usage."""

_BENCHMARK = "A benchmark's name, or the path of its file."
benchmark = click.option("--benchmark", "-b", required=True, metavar="B", help=_BENCHMARK)
benchmark_override = click.option("--benchmark", "-b", metavar="B", help=f"{_BENCHMARK} [default: as the file says]")
output = click.option("--output", "-o", required=True, type=PATH, metavar="FILE", help="The file to write.")
sets = click.option(
    "--set", "sets", multiple=True, default=["test"], metavar="NAME", help="A set to forecast; repeatable."
)
packed = click.option("--packed", is_flag=True, help="Round to 0.01 TECU, for a much smaller file.")
