"""Where files live, and the one way to write them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ionoscore.errors import IonoscoreError

StrPath = str | os.PathLike[str]


def home() -> Path:
    """The data folder, which holds named benchmarks and caches. It may not exist yet."""
    from platformdirs import user_data_path

    return Path(os.environ.get("IONOSCORE_HOME") or user_data_path("ionoscore", appauthor=False)).expanduser()


@contextmanager
def atomic(path: StrPath) -> Iterator[Path]:
    """Give a temporary path to write to, which becomes `path` only if the block succeeds."""
    target = Path(path).expanduser().resolve()
    if target.exists() and not target.is_file():
        raise IonoscoreError(f"{path} is a folder or a device. Give the name of a file to write.")
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{target.name}.{os.urandom(4).hex()}.partial")
    try:
        partial.touch()
        yield partial
        partial.replace(target)
    except OSError as error:
        if error.errno and error.filename in (None, str(partial)):
            raise IonoscoreError(f"Could not write {path}: {os.strerror(error.errno)}.") from error
        raise
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: StrPath, text: str) -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="\n")
