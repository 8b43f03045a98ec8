"""`evaluate` and `validate`."""

from pathlib import Path

import click

from ionoscore.cli import json_output, options


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=options.PATH)
@options.benchmark_override
@json_output.option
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
    from ionoscore.cli.summary import show_scores
    from ionoscore.scoring.evaluate import score

    detail = detail or bool(json_path or report)
    evaluations = [score(file, benchmark, detail=detail, threads=threads) for file in files]
    if report:
        from ionoscore.report.page import write_report

        write_report(evaluations, report)
    if not json_output.write(json_path, evaluations[0].scores):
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
