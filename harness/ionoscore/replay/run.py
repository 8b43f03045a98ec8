"""Replay a benchmark in time order, releasing each window only when the forecast before it is in."""

import hashlib
import os
import random
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np

from ionoscore.benchmark.store import BenchmarkLike, open_benchmark
from ionoscore.benchmark.windows import Windows
from ionoscore.errors import IonoscoreError
from ionoscore.files import StrPath
from ionoscore.predictions.writer import require_writable, write_predictions
from ionoscore.progress import progress
from ionoscore.replay.conversation import Conversation
from ionoscore.replay.journal import Journal, open_journal
from ionoscore.replay.limits import Limits
from ionoscore.replay.pipes import Connection, Pipes
from ionoscore.replay.process import Command
from ionoscore.science.times import show
from ionoscore_schema.predictions import PredictionHeader

RECHECKS = 8
ROUNDING_TECU, ROUNDING_SHARE = 0.01, 0.001
"""Two answers agree within the sum of these, which allows for half precision and for a GPU's order of summing."""


@dataclass(frozen=True)
class Replay:
    """A finished run."""

    path: Path
    header: PredictionHeader
    samples: int
    resumed: int
    """How many of the forecasts came from an earlier, stopped run."""


class Entry(Protocol):
    @property
    def identity(self) -> str: ...
    @property
    def digest(self) -> str | None: ...
    def start(self) -> AbstractContextManager[Connection]: ...


def run(
    entry: str | Sequence[StrPath],
    benchmark: BenchmarkLike,
    path: StrPath,
    *,
    sets: str | Iterable[str] = "test",
    model: str | None = None,
    limits: Limits | None = None,
    packed: bool = False,
    pull: bool = False,
    engine: str | None = None,
    show_log: bool = False,
) -> Replay:
    """Write the forecasts of `entry`: the name of an image, or a local command as a list of words.

    The same call resumes a run that stopped. `pull` fetches the image from its registry first, and `engine` is a Docker
    engine's address in place of the usual one. `show_log` copies the entry's log to stderr as it comes.
    """
    benchmark, limits, output = open_benchmark(benchmark), limits or Limits(), Path(path).expanduser().resolve()
    windows = benchmark.windows(sets, targets=False)
    require_writable(path)
    if not isinstance(entry, str) and str(output) in map(os.path.realpath, entry):
        raise IonoscoreError(f"{path} is part of the command. Give the name of another file to write.")
    if model and len(model) > 200:
        raise IonoscoreError("The model's name is longer than 200 characters. Shorten it.")
    program = _entry(entry, limits, output, pull=pull, engine=engine)

    @contextmanager
    def fresh() -> Iterator[Conversation]:
        with program.start() as connection, closing(Pipes(connection, show_log=show_log)) as pipes:
            yield Conversation(pipes, limits.timeout)

    with _cleaning_up_when_terminated(), open_journal(output, _key(program, windows)) as journal:
        try:
            # The files behind a command can change unseen, and so can the hardware.
            if journal.count and _first_difference(fresh, windows, journal):
                print("The entry no longer gives the forecasts that were kept. Starting again.", file=sys.stderr)
                journal.forget()
            resumed = journal.count
            with fresh() as conversation:
                _forecast_the_rest(conversation, windows, journal)
            if difference := _first_difference(fresh, windows, journal):
                journal.discard()
                raise IonoscoreError(
                    f"{difference} A forecast must depend on its window alone: keep nothing from earlier windows, "
                    "and draw random numbers from the window's seed."
                )
            header = PredictionHeader(
                benchmark=benchmark.name,
                fingerprint=benchmark.fingerprint,
                image=program.digest,
                seconds_per_forecast=journal.seconds / journal.count,
                **dict(conversation.greeting) | ({"model": model} if model else {}),
            )
            write_predictions(path, header, windows.issue_times, map(journal.read, range(len(windows))), packed=packed)
        except BaseException as error:
            if journal.count:
                kept = f"{journal.count:,} of {len(windows):,} forecasts are kept. Run the same command to resume."
                if isinstance(error, IonoscoreError):
                    raise IonoscoreError(f"{error}\n{kept}") from None
                print(kept, file=sys.stderr)
            raise
        journal.discard()
    return Replay(Path(path), header, len(windows), resumed)


def _entry(entry: str | Sequence[StrPath], limits: Limits, output: Path, *, pull: bool, engine: str | None) -> Entry:
    if not isinstance(entry, str):
        return Command(entry)
    from ionoscore.replay.container import Image

    label = hashlib.sha256(ascii((socket.gethostname(), str(output))).encode()).hexdigest()[:16]
    return Image(entry, limits, label, pull=pull, engine=engine)


def _key(program: Entry, windows: Windows) -> bytes:
    """Stands for all that a run's forecasts depend on. The fingerprint leaves the drivers out."""
    benchmark = windows.benchmark
    named = ascii((program.identity, benchmark.fingerprint)).encode()
    return hashlib.sha256(named + windows.issue_times.tobytes() + benchmark.index.drivers.tobytes()).digest()


def _forecast_the_rest(conversation: Conversation, windows: Windows, journal: Journal) -> None:
    with progress("Replaying", len(windows)) as advance:
        advance(journal.count)
        for window in windows[journal.count :]:
            asked = time.perf_counter()
            maps = conversation.ask(window)
            journal.append(maps, time.perf_counter() - asked)
            advance(1)


def _first_difference(
    fresh: Callable[[], AbstractContextManager[Conversation]], windows: Windows, journal: Journal
) -> str | None:
    """Ask a fresh start for the last forecast kept and for a few that the entry cannot guess, still in time order.

    The very first sample is left out, so that even in a short run the entry has less of a past than it had before.
    """
    last = journal.count - 1
    between = range(1, last)
    rows = sorted({last, *random.SystemRandom().sample(between, min(len(between), RECHECKS - 1))})
    with fresh() as conversation:
        for row in rows:
            before, now = journal.read(row).astype(np.float64), conversation.ask(windows[row])
            if not np.allclose(now, before, rtol=ROUNDING_SHARE, atol=ROUNDING_TECU):
                return (
                    f"Started afresh and asked again for the sample issued {show(windows.issue_times[row])}, "
                    f"the entry gave a forecast that differs by up to {np.abs(now - before).max():.3g} TECU."
                )
    return None


@contextmanager
def _cleaning_up_when_terminated() -> Iterator[None]:
    """Python skips `finally` on the signals that a scheduler or a closed terminal sends, unless they raise."""
    with ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
                if signal.getsignal(number) is signal.SIG_DFL:
                    signal.signal(number, lambda received, _: sys.exit(128 + received))
                    restore.callback(signal.signal, number, signal.SIG_DFL)
        yield
