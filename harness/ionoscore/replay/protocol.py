"""The messages between `ionoscore run` and an entry, as docs/protocol.md describes them. Needs only numpy."""

import math
from typing import BinaryIO

import numpy as np

from ionoscore.errors import IonoscoreError
from ionoscore.science.drivers import DRIVERS
from ionoscore.science.grid import MAP_SHAPE, Maps
from ionoscore.science.times import N_INPUTS
from ionoscore.science.window import FORECAST_SHAPE, Window

VERSION = 1
FLOAT = np.dtype("<f4")
WINDOW_BODY = np.dtype([("tec", FLOAT, (N_INPUTS, *MAP_SHAPE)), ("drivers", FLOAT, (N_INPUTS, len(DRIVERS)))])
FORECAST_BYTES = FLOAT.itemsize * math.prod(FORECAST_SHAPE)


def unix_time(time: np.datetime64) -> int:
    return int(time.astype("datetime64[s]").astype(np.int64))


def window_message(window: Window) -> bytes:
    line = b"window %d %d\n" % (unix_time(window.issue_time), window.seed)
    return b"".join([line, *(part.astype(FLOAT, copy=False).tobytes() for part in (window.tec, window.drivers))])


def read_window(stream: BinaryIO) -> Window | None:
    """The next window, or None when there are no more."""
    if not (line := stream.readline(100)):
        return None
    try:
        word, time, seed = line.split()
        if word != b"window":
            raise ValueError(word)
        body = np.frombuffer(bytearray(stream.read(WINDOW_BODY.itemsize)), WINDOW_BODY, count=1)
        return Window(body["tec"][0], body["drivers"][0], np.datetime64(int(time), "s"), seed=int(seed))
    except (ValueError, OverflowError):
        raise IonoscoreError(f"The input {line!r} starts no whole window. Start this with `ionoscore run`.") from None


def forecast_message(maps: Maps, issue_time: np.datetime64) -> bytes:
    return b"forecast %d %d\n%b" % (unix_time(issue_time), FORECAST_BYTES, maps.astype(FLOAT, copy=False).tobytes())
