"""The harness's side of the protocol. Nothing that an entry sends is trusted."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from pydantic import ValidationError

from ionoscore.errors import IonoscoreError, printable
from ionoscore.replay import protocol
from ionoscore.replay.limits import START_TIMEOUTS
from ionoscore.replay.pipes import EntryError, Pipes
from ionoscore.science.grid import Maps
from ionoscore.science.times import show
from ionoscore.science.window import FORECAST_SHAPE, Window, checked_forecast
from ionoscore_schema.greeting import Greeting


class Conversation:
    """Waits for the entry's greeting, and then asks for one forecast at a time."""

    def __init__(self, pipes: Pipes, timeout: float) -> None:
        self._pipes = pipes
        self._timeout = timeout
        with self._step("Before its first sample", START_TIMEOUTS * timeout):
            self.greeting = self._read_greeting()

    def ask(self, window: Window) -> Maps:
        with self._step(f"At the sample issued {show(window.issue_time)}", self._timeout):
            self._pipes.send(protocol.window_message(window))
            self._read_heading(window.issue_time)
            maps = np.frombuffer(self._pipes.take(protocol.FORECAST_BYTES), protocol.FLOAT).reshape(FORECAST_SHAPE)
            return checked_forecast(maps, window.issue_time)

    def _read_greeting(self) -> Greeting:
        try:
            while True:
                self._pipes.log_until(b"ionoscore ")
                line = self._pipes.line()
                if found := re.fullmatch(rb"ionoscore (\d{1,9})(?: (.*))?", line.rstrip()):
                    break
                self._pipes.log(line)
        except EntryError as error:
            raise EntryError(f"{error} It had not yet called `ionoscore.serve`, or sent its greeting.") from None
        if int(found[1]) != protocol.VERSION:
            raise EntryError(f"speaks version {int(found[1])} of the protocol, and this is version {protocol.VERSION}.")
        try:
            return Greeting.model_validate_json(found[2] or b"{}")
        except ValidationError as error:
            problem = error.errors()[0]
            cause = ": ".join([*map(str, problem["loc"]), problem["msg"]])
            raise EntryError(f"described itself wrongly in its greeting. {printable(cause)}.") from None

    def _read_heading(self, issue_time: np.datetime64) -> None:
        line = self._pipes.line().rstrip()
        if line.startswith(b"error "):
            raise EntryError(f"reported an error. {printable(line[6:1000].decode(errors='replace'))}")
        if not (found := re.fullmatch(rb"forecast (-?\d{1,20}) (\d{1,20})", line)):
            raise EntryError(
                f"sent {line[:60]!r} in place of the line `forecast TIME BYTES`. "
                "Its stdout is for the protocol alone; its log belongs on stderr."
            )
        if int(found[1]) != protocol.unix_time(issue_time):
            raise EntryError(f"answered for the time {int(found[1])}, not {protocol.unix_time(issue_time)}.")
        if int(found[2]) != protocol.FORECAST_BYTES:
            raise EntryError(
                f"sent a forecast of the wrong shape or type: {int(found[2]):,} bytes, "
                f"where {FORECAST_SHAPE} float32 values take {protocol.FORECAST_BYTES:,}."
            )

    @contextmanager
    def _step(self, place: str, seconds: float) -> Iterator[None]:
        """Allow `seconds`, and report a failure with its place and the end of the log."""
        self._pipes.allow(seconds)
        try:
            yield
            return
        except TimeoutError:
            sent = len(self._pipes.output)
            cause = f"It had sent {sent:,} bytes of a message" if sent else "It may hang, or not have flushed stdout"
            message = f"{place}, the entry timed out after {seconds:g} s. {cause}. If it is only slow, raise --timeout."
        except EntryError as error:
            message = f"{place}, the entry {error}"
        except IonoscoreError as error:
            message = str(error)
        log = self._pipes.last_words()
        ending = "\n  | ".join(["The end of its log:", *log]) if log else "Its log is empty."
        raise IonoscoreError(f"{message}\n{ending}") from None
