"""The report's figures, as matplotlib figures to adjust or save.

All but `split_figure` take one or several results of `ionoscore.score`, and draw those that cover `set_name`. It
defaults to the first set that any of them covers, which is usually `test`.
"""

from ionoscore.report.figures.curves import histogram_figure, lead_figure, solar_figure
from ionoscore.report.figures.maps import error_map_figure, frame_figure
from ionoscore.report.figures.split import split_figure
from ionoscore.report.figures.storm import storm_figure
from ionoscore.report.style import save_figure

__all__ = [
    "error_map_figure",
    "frame_figure",
    "histogram_figure",
    "lead_figure",
    "save_figure",
    "solar_figure",
    "split_figure",
    "storm_figure",
]
