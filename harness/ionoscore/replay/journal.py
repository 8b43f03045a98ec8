"""The finished forecasts of a run, kept beside its output so that it can resume."""

import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import FileIO
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout
from isal.isal_zlib import crc32

from ionoscore.errors import IonoscoreError
from ionoscore.replay.protocol import FLOAT, FORECAST_BYTES
from ionoscore.science.grid import Maps
from ionoscore.science.window import FORECAST_SHAPE

_STAMP = struct.Struct("<dI")
"""After each forecast: the seconds it took, and a checksum that tells a whole record from one cut by a power loss."""
_RECORD_BYTES = FORECAST_BYTES + _STAMP.size


class Journal:
    """A key that names the run, then one record for each sample. Another run's records count as none."""

    def __init__(self, file: FileIO, key: bytes) -> None:
        self._file, self._key = file, key
        self.count, self.seconds = 0, 0.0
        file.seek(0)
        if file.read(len(key)) == key:
            while len(record := file.read(_RECORD_BYTES)) == _RECORD_BYTES:
                seconds, checksum = _STAMP.unpack_from(record, FORECAST_BYTES)
                if checksum != crc32(record[:FORECAST_BYTES]):
                    break
                self.count += 1
                self.seconds += seconds

    def forget(self) -> None:
        """Start again. The file keeps its records until there is a new one, so a mistyped command loses nothing."""
        self.count, self.seconds = 0, 0.0

    def append(self, maps: Maps, seconds: float) -> None:
        body = maps.astype(FLOAT, copy=False).tobytes()
        record = body + _STAMP.pack(seconds, crc32(body))
        start, rest = (self._offset(self.count), record) if self.count else (0, self._key + record)
        try:
            if self._file.seek(0, os.SEEK_END) != start:
                self._file.truncate(start)
            while rest:
                rest = rest[self._file.write(rest) :]
        except OSError as error:
            raise IonoscoreError(f"Could not write {self._file.name}: {error.strerror}.") from None
        self.count += 1
        self.seconds += seconds

    def read(self, row: int) -> Maps:
        self._file.seek(self._offset(row))
        return np.frombuffer(self._file.read(FORECAST_BYTES), FLOAT).reshape(FORECAST_SHAPE)

    def discard(self) -> None:
        self.forget()
        self._file.truncate(0)

    def _offset(self, row: int) -> int:
        return len(self._key) + row * _RECORD_BYTES


@contextmanager
def open_journal(output: Path, key: bytes) -> Iterator[Journal]:
    """The journal of the run that writes `output`, for one run at a time. An empty one leaves no file."""
    path = output.with_name(f"{output.name}.resume")
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(output.with_name(f".{output.name}.lock"), timeout=0)
    try:
        with lock, FileIO(os.fspath(path), "a+") as file:
            try:
                yield Journal(file, key)
            finally:
                file.close()
                if not path.stat().st_size:
                    path.unlink()
                with suppress(OSError):  # Windows refuses here, and removes it on release.
                    Path(lock.lock_file).unlink()
    except Timeout:
        raise IonoscoreError(f"Another run is writing {output}. Wait for it, or choose another file.") from None
