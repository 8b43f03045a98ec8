"""`evaluate` and `validate`."""

from pathlib import Path

import click

from ionoscore.cli import options


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=options.PATH)
@options.benchmark_override
@click.option("--json", "json_path", metavar="OUT", help="Write every score as JSON. With -, print only that.")
@click.option("--report", type=options.PATH, metavar="OUT.html", help="Write one page of figures for all the files.")
@click.option("--detail", is_flag=True, help="Add the measures that the paper lacks, as --json and --report do.")
@click.option("--threads", type=click.IntRange(min=1), metavar="N", help="How many to use. [default: all cores]")
def evaluate(
    files: tuple[Path, ...],
    benchmark: str | None,
    json_path: str | None,
    report: Path | None,
    detail: bool,
    threads: int | None,
) -> None:
    """Validate and score prediction files.

    A FILE may also be a folder of predicted IONEX files, which is scored on the daily sets.
    """
    if json_path and len(files) > 1:
        raise click.UsageError("--json takes the scores of one FILE.")
    for output in (Path(name) for name in (json_path, report) if name):
        if output.suffix in (".h5", ".hdf5", ".nc", ".mat") or output.resolve() in map(Path.resolve, files):
            raise click.UsageError(
                f"--json and --report take the name of a file to write, and {output} is a data file."
            )
    from ionoscore.cli.summary import show_scores
    from ionoscore.files import write_text
    from ionoscore.scoring.evaluate import score

    detail = detail or bool(json_path or report)
    evaluations = [score(file, benchmark, detail=detail, threads=threads) for file in files]
    if report:
        from ionoscore.report.page import write_report

        write_report(evaluations, report)
    if json_path == "-":
        click.echo(evaluations[0].scores.model_dump_json(indent=1))
        return
    if json_path:
        write_text(json_path, evaluations[0].scores.model_dump_json(indent=1) + "\n")
    for evaluation in evaluations:
        show_scores(evaluation)


@click.command()
@click.argument("file", type=options.PATH)
@options.benchmark_override
def validate(file: Path, benchmark: str | None) -> None:
    """Check a prediction file, reporting all that is wrong with it."""
    from ionoscore.cli.console import console
    from ionoscore.cli.summary import remarks, title
    from ionoscore.scoring.evaluate import evaluate

    scores = evaluate(file, benchmark)
    covered = ", ".join(f"{name} ({one.samples:,} samples)" for name, one in scores.sets.items())
    console().print(title(scores), f"{file} is valid. It covers {covered}.", *remarks(scores), sep="\n")
