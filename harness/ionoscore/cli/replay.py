"""Commands for entries that are programs: `init` and `run`."""

from pathlib import Path
from typing import Any

import click

from ionoscore.cli import options
from ionoscore.replay.limits import START_TIMEOUTS, Limits


@click.command()
@click.argument("folder", type=options.PATH, default="entry")
def init(folder: Path) -> None:
    """Start a container entry in FOLDER.

    Writes a working model file and its Dockerfile.
    """
    from shlex import join

    from ionoscore.replay.scaffold import scaffold

    model, *_ = written = scaffold(folder)
    command, replay = join(["python", str(model)]), "--benchmark demo -o preds.h5"
    click.echo(
        f"Wrote {', '.join(path.name for path in written)} and vendor/ in {folder}. Put your model in {model}.\n\n"
        f"Try it as a local process:\n  {join(['ionoscore', 'run', '--command', command])} {replay}\n"
        f"Then in a container:\n  {join(['docker', 'build', '-t', 'my-entry', str(folder)])}\n"
        f"  ionoscore run my-entry {replay}"
    )


def _words(ctx: click.Context, param: click.Parameter, command: str | None) -> list[str] | None:
    import os
    import shlex

    try:
        # A backslash is part of a path on Windows.
        return None if command is None else shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


@click.command()
@click.argument("image", required=False)
@click.option("--command", metavar="CMD", callback=_words, help="Run a local process, unisolated, in place of IMAGE.")
@options.benchmark
@options.output
@options.sets
@options.packed
@click.option("--model", metavar="NAME", help="A display name. [default: as the entry says]")
@click.option("--pull", is_flag=True, help="Fetch IMAGE from its registry first.")
@click.option("--show-log", is_flag=True, help="Show what the entry prints as it comes.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    default=Limits.timeout,
    metavar="SECONDS",
    help=f"For one forecast. Starting may take {START_TIMEOUTS} times as long.",
)
@click.option("--memory", default=Limits.memory, metavar="SIZE", help="The container's memory.")
@click.option("--scratch", default=Limits.scratch, metavar="SIZE", help="The size of its /tmp.")
@click.option("--cpus", type=click.FloatRange(0.01), default=Limits.cpus, metavar="N", help="Its CPUs, at most.")
@click.option("--processes", type=click.IntRange(1), default=Limits.processes, metavar="N", help="Its threads, in all.")
@click.option("--gpus", is_flag=False, flag_value="all", metavar="[all|N|device=0,1]", help="Pass GPUs through.")
def run(image: str | None, command: list[str] | None, benchmark: str, output: Path, **settings: Any) -> None:
    """Replay a benchmark to a container entry.

    The entry gets each window only once it has answered the one before. The same command resumes a stopped run.
    """
    entry = image if command is None else command
    if entry is None or (image and command is not None):
        raise click.UsageError('Give either IMAGE or --command, with its words in quotes: --command "python model.py".')

    from dataclasses import fields

    import ionoscore

    limits = Limits(**{field.name: settings.pop(field.name) for field in fields(Limits)})
    if command and (limits != Limits(timeout=limits.timeout) or settings["pull"]):
        raise click.UsageError("A local process is held to --timeout alone. The other limits and --pull need an IMAGE.")
    done = ionoscore.run(entry, benchmark, output, limits=limits, **settings)
    resumed = f" ({done.resumed:,} from an earlier run)" if done.resumed else ""
    milliseconds = 1000 * (done.header.seconds_per_forecast or 0)
    click.echo(f"Wrote {done.samples:,} forecasts{resumed} to {output}. Each took {milliseconds:,.1f} ms on average.")
    if done.header.image:
        click.echo(f"Image: {done.header.image}")
