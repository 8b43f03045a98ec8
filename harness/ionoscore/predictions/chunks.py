"""Gzip chunks through ISA-L: several times faster than HDF5's zlib, and on many threads where that takes a lock."""

import math
from itertools import product
from typing import Any

import h5py
import numpy as np
from isal import isal_zlib
from numpy.typing import NDArray

SHUFFLE, DEFLATE = h5py.h5z.FILTER_SHUFFLE, h5py.h5z.FILTER_DEFLATE
SMALLEST_CHUNK_BYTES = 4096
"""Below this, the loop in Python costs more than it saves."""


def filters_of(variable: h5py.Dataset) -> list[int]:
    properties = variable.id.get_create_plist()
    return [properties.get_filter(number)[0] for number in range(properties.get_nfilters())]


def can_inflate(variable: h5py.Dataset) -> bool:
    return (
        filters_of(variable) in ([DEFLATE], [SHUFFLE, DEFLATE])
        and is_plain_type(variable)
        and math.prod(variable.chunks) * variable.dtype.itemsize >= SMALLEST_CHUNK_BYTES
    )


def is_plain_type(variable: h5py.Dataset) -> bool:
    """Whether the stored bytes are those of the numpy type, as they are not for a custom float."""
    return variable.dtype.itemsize <= 8 and variable.id.get_type() == h5py.h5t.py_create(variable.dtype)


def inflate(variable: h5py.Dataset, box: tuple[slice, ...]) -> NDArray[Any]:
    """`variable[box]`, for slices with a start and a stop."""
    shape, dtype, shuffled = variable.chunks, variable.dtype, SHUFFLE in filters_of(variable)
    size = math.prod(shape) * dtype.itemsize
    result = np.empty([span.stop - span.start for span in box], dtype)
    for pieces in product(*map(_pieces, box, shape)):
        corner, source, target = zip(*pieces, strict=True)
        try:
            skipped_filters, stored = variable.id.read_direct_chunk(corner)
        except (OSError, RuntimeError):  # never written
            skipped_filters = True
        if skipped_filters:
            result[target] = variable[
                tuple(slice(c + s.start, c + s.stop) for c, s in zip(corner, source, strict=True))
            ]
            continue
        inflater = isal_zlib.decompressobj()
        try:
            raw = np.frombuffer(inflater.decompress(stored, size + 1), np.uint8)
        except isal_zlib.error as error:  # type: ignore[misc]
            raise OSError(str(error)) from None
        if len(raw) != size or not inflater.eof:
            raise OSError(f"the chunk at {corner} has the wrong size")
        values = _unshuffled(raw, dtype.itemsize) if shuffled else raw
        result[target] = values.view(dtype).reshape(shape)[source]
    return result


def deflate(values: NDArray[Any]) -> bytes:
    """A chunk as HDF5's shuffle and gzip filters store it."""
    return isal_zlib.compress(values.reshape(-1, 1).view(np.uint8).T.tobytes())


def _pieces(span: slice, chunk: int) -> list[tuple[int, slice, slice]]:
    """For each chunk along one axis: its start, the part of it that is wanted, and where that part goes."""
    pieces = []
    for start in range(span.start - span.start % chunk, span.stop, chunk):
        low, high = max(start, span.start), min(start + chunk, span.stop)
        pieces.append((start, slice(low - start, high - start), slice(low - span.start, high - span.start)))
    return pieces


def _unshuffled(raw: NDArray[np.uint8], width: int) -> NDArray[Any]:
    """Shifts, since they run on whole vectors where a transpose moves single bytes."""
    *lower, top = raw.reshape(width, -1)
    values = top.astype(f"<u{width}")
    for plane in reversed(lower):
        values <<= 8
        values |= plane
    return values
