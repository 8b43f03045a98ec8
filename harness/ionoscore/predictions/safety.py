"""Open a stranger's HDF5 file, refusing what could reach outside it or exhaust the machine. No data is read here."""

import math
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import h5py

from ionoscore.errors import IonoscoreError

MAX_OBJECTS = 10_000
MAX_SAMPLES = 500_000
MAX_OTHER_AXIS = 1_000
MAX_VALUES = MAX_SAMPLES * 12 * 71 * 73
MAX_COORDINATE_BYTES = 64 * 2**20
MAX_CHUNK_BYTES = 512 * 2**20
MAX_CHUNKS = 20_000_000

OTHER_FORMATS = {
    b"CDF": "a netCDF-3 file. Install netCDF4 or h5netcdf, and save it as netCDF-4",
    b"MATLAB 5": "a MATLAB file older than v7.3. Save it with -v7.3",
    b"\x93NUMPY": "a NumPy array, which has no coordinates. Write it with `ionoscore.predict` or xarray",
    b"PK": "a zip archive. Unpack it, or write HDF5 with `ionoscore.predict` or xarray",
    b"\x1f\x8b": "gzipped. Unpack it first",
    b"version https://git-lfs": "a Git LFS pointer. Download the file that it points to",
    b"<": "a web page, saved in place of the file. Download it again",
}


def open_hdf5(path: Path) -> h5py.File:
    if not path.is_file():
        raise IonoscoreError(f"There is no prediction file {path}.")
    with path.open("rb") as raw:
        start = raw.read(64)
    if not h5py.is_hdf5(path):
        kinds = (kind for mark, kind in OTHER_FORMATS.items() if start.startswith(mark))
        kind = next(kinds, "not an HDF5 or netCDF-4 file" if start else "empty. Write it again")
        raise IonoscoreError(f"{path} is {kind}.")
    access = h5py.h5p.create(h5py.h5p.FILE_ACCESS)
    access.set_sieve_buf_size(0)  # or each short run of a column-major slab reads 64 kB
    try:
        return h5py.File(h5py.h5f.open(os.fsencode(path), h5py.h5f.ACC_RDONLY, access))
    except OSError as error:
        if "truncated" in str(error):
            cause = "is cut short. Copy or write it again"
        elif re.search("lock|already open", str(error)):
            cause = "is still open in the program that writes it. Close it there first"
        else:
            cause = f"is damaged ({error}). Copy or write it again"
        raise IonoscoreError(f"{path} {cause}.") from None


@contextmanager
def damage_reported(path: object) -> Iterator[None]:
    """HDF5 reports a damaged file with any of these, from any call."""
    try:
        yield
    except (OSError, RuntimeError, KeyError, ValueError, TypeError) as error:
        raise IonoscoreError(f"{path} is damaged ({error}). Copy or write it again.") from error


def outside_references(file: h5py.File) -> list[str]:
    """Everything in the file that takes its content from another file, which could be the truth."""
    links: dict[bytes, int] = {}

    def note(name: bytes, link: h5py.h5l.LinkInfo) -> bool | None:
        links[name] = link.type
        return len(links) > MAX_OBJECTS or None

    if file.id.links.visit(note, info=True):
        return [f"It holds more than the limit of {MAX_OBJECTS:,} objects. Keep only the forecast and its coordinates."]
    found = []
    for name, link in links.items():
        kind = None
        if link not in (h5py.h5l.TYPE_HARD, h5py.h5l.TYPE_SOFT):
            kind = "an external link"
        elif link == h5py.h5l.TYPE_HARD and isinstance(item := file[name], h5py.Dataset):
            kind = "a virtual dataset" if item.is_virtual else "in external storage" if item.external else None
        if kind:
            found.append(f"{name.decode(errors='replace')!r} is {kind}. Store all the data in the file itself.")
    return found


def past_limits(name: str, variable: h5py.Dataset) -> str | None:
    if variable.shape is None:
        return f"`{name}` is empty."
    size, item = math.prod(variable.shape), variable.dtype.itemsize
    if name == "tec":
        too_large = size > MAX_VALUES or max(variable.shape, default=0) > MAX_SAMPLES
    else:
        longest = MAX_SAMPLES if name == "issue_time" else MAX_OTHER_AXIS
        too_large = max(variable.shape, default=0) > longest or size * item > MAX_COORDINATE_BYTES
    if too_large:
        return (
            f"`{name}` has the shape {variable.shape}, past the limit of {MAX_SAMPLES:,} samples of 12 maps and "
            f"{MAX_OTHER_AXIS:,} values on any other axis. Keep only the benchmark's samples."
        )
    if chunks := variable.chunks:
        count = math.prod(-(-length // chunk) for length, chunk in zip(variable.shape, chunks, strict=True))
        if math.prod(chunks) * item > MAX_CHUNK_BYTES or count > MAX_CHUNKS:
            return (
                f"`{name}` is in chunks of {chunks}, past the limit of {MAX_CHUNK_BYTES >> 20} MiB a chunk and "
                f"{MAX_CHUNKS:,} chunks. Store it with one sample a chunk."
            )
    return None
