"""The `ionoscore` program."""

import atexit
import gc
import io
import sys

from ionoscore.cli import main


def run() -> None:
    # Imports make a million objects that live to the end, and looking through them for cycles is a fifth of a run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # Piped output on Windows is in a code page that lacks some of our signs, and names may be in any script.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    main(prog_name="ionoscore")


if __name__ == "__main__":
    run()
