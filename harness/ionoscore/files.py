"""Where files live, and the one way to write them."""

import os
import platform
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ionoscore.errors import IonoscoreError

StrPath = str | os.PathLike[str]


def home() -> Path:
    """The data folder, which holds named benchmarks and caches. It may not exist yet."""
    from platformdirs import user_data_path

    return Path(os.environ.get("IONOSCORE_HOME") or user_data_path("ionoscore", appauthor=False)).expanduser()


def file_to_write(path: StrPath) -> Path:
    target = Path(path).expanduser().resolve()
    if target.exists() and not target.is_file():
        raise IonoscoreError(f"{path} is a folder or a device. Give the name of a file to write.")
    return target


@contextmanager
def atomic(path: StrPath) -> Iterator[Path]:
    """Give a temporary path to write to, which becomes `path` only if the block succeeds."""
    target = file_to_write(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    prefix = f".{target.name[:100]}.{zlib.crc32(platform.node().encode()):08x}-"
    partial = target.with_name(f"{prefix}{os.getpid()}-{os.urandom(4).hex()}.partial")
    try:
        _remove_abandoned(target.parent, prefix)
        partial.touch()
        yield partial
        partial.replace(target)
    except OSError as error:
        if error.errno and error.filename in (None, str(partial)):
            raise IonoscoreError(f"Could not write {path}: {os.strerror(error.errno)}.") from error
        raise
    finally:
        with suppress(OSError):
            partial.unlink()


def _remove_abandoned(folder: Path, prefix: str) -> None:
    """Delete what killed processes of this machine left of the same file, which may be gigabytes."""
    if os.name != "posix":  # elsewhere, asking after a process ends it
        return
    for name in os.listdir(folder):  # noqa: PTH208  (much faster in a large folder)
        if name.startswith(prefix) and (owner := re.fullmatch(r"(\d+)-\w+\.partial", name.removeprefix(prefix))):
            with suppress(PermissionError):
                try:
                    os.kill(int(owner[1]), 0)
                except ProcessLookupError:
                    (folder / name).unlink(missing_ok=True)


def write_text(path: StrPath, text: str) -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="\n")
