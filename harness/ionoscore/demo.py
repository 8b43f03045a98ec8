"""An example forecast on the synthetic `demo` benchmark."""

from pathlib import Path

import numpy as np

from ionoscore.benchmark.store import open_named
from ionoscore.errors import IonoscoreError
from ionoscore.files import StrPath
from ionoscore.predictions.predict import predict
from ionoscore.predictions.reader import open_predictions
from ionoscore.science.grid import LON, Maps
from ionoscore.science.times import LEAD_HOURS
from ionoscore.science.window import Window

MODEL = "Demo blend"


def blend(window: Window) -> Maps:
    """Yesterday's map, blended at short leads with the latest one turned west with the Sun."""
    columns_an_hour = len(LON) // 24
    turned = np.stack([np.roll(window.tec[-1], -columns_an_hour * hours, axis=-1) for hours in LEAD_HOURS])
    weight = 0.5 * np.exp(-LEAD_HOURS / 8)[:, None, None]
    return weight * turned + (1 - weight) * window.tec


def write_demo(folder: StrPath) -> Path:
    """Write the example forecast to `preds.h5` in a folder, replacing only an earlier example."""
    path = Path(folder).expanduser() / "preds.h5"
    if path.exists() and not _is_example(path):
        raise IonoscoreError(f"{path} is not the demo's own, so it is left alone. Give another folder.")
    return predict(blend, open_named("demo"), path, model=MODEL)


def _is_example(path: Path) -> bool:
    try:
        with open_predictions(path) as predictions:
            return predictions.header.model == MODEL
    except IonoscoreError:
        return False
