"""One self-contained HTML page about one prediction file or several."""

import io
import warnings
from base64 import b64encode
from pathlib import Path

from matplotlib.figure import Figure

from ionoscore.errors import IonoscoreError, printable
from ionoscore.files import StrPath, write_text
from ionoscore.report import figures, tables
from ionoscore.report.figures.storm import draw_storm, strongest_first
from ionoscore.report.lineup import Evaluations, line_ups
from ionoscore.report.style import UNDATED, styled
from ionoscore.report.templating import environment
from ionoscore.scoring.coverage import describe

STORMS_DRAWN = 16
"""As many as the paper's test set has. All are tabulated."""


def write_report(evaluations: Evaluations, path: StrPath) -> Path:
    """Write the report on results of `ionoscore.score(..., detail=True)`, which must share a fingerprint."""
    path = Path(path).expanduser()
    if path.suffix.lower() not in (".html", ".htm"):
        raise IonoscoreError(f"{path} is not the name of a web page. End the report's name in .html.")
    lineups = list(line_ups(evaluations).values())
    files = {one.label: one for lineup in lineups for one in lineup.contenders}
    for one in files.values():
        _ = one.residuals  # refuses a file that was not scored in detail, before anything is drawn

    # Another set earns figures of its own only where it is the place to see a file that the first set lacks.
    first, *others = lineups
    absent = files.keys() - {one.label for one in first.contenders}
    page = (
        environment(__package__)
        .get_template("report.html")
        .render(
            benchmark=first.benchmark,
            evaluations=evaluations,
            files=list(files.values()),
            lineups=lineups,
            chapters=[first, *(lineup for lineup in others if any(one.label in absent for one in lineup.contenders))],
            storms_drawn=strongest_first(first)[:STORMS_DRAWN],
            figures=figures,
            tables=tables,
            draw_storm=draw_storm,
            describe_gap=describe,
            embedded=_embedded,
            printable=printable,
        )
    )
    write_text(path, page)
    return path


@styled()
def _embedded(figure: Figure) -> str:
    """The address of an image that holds the whole figure. As an image, its SVG cannot touch the page."""
    svg = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The text stays text, and the browser has more fonts.
        figure.savefig(svg, format="svg", metadata=UNDATED["svg"])
    return f"data:image/svg+xml;base64,{b64encode(svg.getvalue()).decode()}"
