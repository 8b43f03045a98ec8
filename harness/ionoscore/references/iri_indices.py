"""IRI's two index files. IRI trusts them blindly and gives wrong values past their ends, so they are checked here."""

import hashlib
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import numpy as np

from ionoscore.errors import IonoscoreError
from ionoscore.files import write_text
from ionoscore.science.times import Times

DAILY, MONTHLY = "apf107.dat", "ig_rz.dat"
FIRST_DAY = date(1958, 1, 1)
MAX_DAYS, MAX_MONTHS = 27_000, 1_600  # The sizes of IRI's arrays.
MAX_BYTES = 4_000_000


@dataclass(frozen=True, eq=False)
class Indices:
    texts: dict[str, str]
    """Each file by its name, with plain line ends and no blank lines."""
    days: Times
    """The days that both files cover, ascending."""

    @property
    def digest(self) -> str:
        return hashlib.sha256("".join(self.texts.values()).encode()).hexdigest()[:12]

    def write(self, folder: Path) -> None:
        for name, text in self.texts.items():
            if not (folder / name).is_file():
                write_text(folder / name, text)

    def require(self, times: Times) -> None:
        missing = np.setdiff1d(times.astype("datetime64[D]"), self.days)
        if len(missing):
            raise IonoscoreError(
                f"IRI's index files cover {self.days[0]} to {self.days[-1]}, and lack {len(missing):,} of the days to "
                f"forecast, from {missing[0]} to {missing[-1]}. Put newer copies of {DAILY} and {MONTHLY} in a folder "
                "and give it with --indices. They are at https://chain-new.chain-project.net/echaim_downloads/."
            )

    def __str__(self) -> str:
        return f"{DAILY} and {MONTHLY} to {self.days[-1]}, digest {self.digest}"


def read_indices(folder: Path) -> Indices:
    if folder.is_file():
        raise IonoscoreError(f"{folder} is a file. Give the folder that holds {DAILY} and {MONTHLY}.")
    daily, monthly = _lines(folder / DAILY), _lines(folder / MONTHLY)
    days = _observed_days(folder / DAILY, daily)
    first, last = _months(folder / MONTHLY, monthly)
    days = days[(days >= first) & (days < last + 1)]
    if not len(days):
        raise IonoscoreError(f"{DAILY} and {MONTHLY} in {folder} have no day in common. Download both again.")
    return Indices({DAILY: "\n".join(daily) + "\n", MONTHLY: "\n".join(monthly) + "\n"}, days)


def _lines(path: Path) -> list[str]:
    if path.stat().st_size > MAX_BYTES:
        raise IonoscoreError(f"{path} is larger than the limit of {MAX_BYTES:,} bytes for an index file.")
    return [line.rstrip() for line in path.read_text("utf-8-sig", "replace").splitlines() if line.strip()]


def _observed_days(path: Path, lines: list[str]) -> Times:
    """The days with all their ap values and an F10.7. IRI finds a day by counting rows, so none may be absent."""
    if len(lines) > MAX_DAYS:
        raise IonoscoreError(f"{path} has more than the {MAX_DAYS:,} days that IRI-2020 can hold. Cut off its end.")
    days = []
    for row, line in enumerate(lines):
        day = FIRST_DAY + timedelta(row)
        try:
            year, month, number, *ap = (int(line[at : at + 3]) for at in range(0, 36, 3))
            f107, _, _ = (float(line[at : at + 5]) for at in (39, 44, 49))
            whole = len(line) >= 54 and (year, month, number) == (day.year % 100, day.month, day.day)
        except ValueError:
            whole = False
        if not whole:
            raise IonoscoreError(f"{path}, row {row + 1}: expected the indices of {day}. Download the file again.")
        if min(ap) >= 0 and f107 > 0:
            days.append(day)
    return np.array(days, "datetime64[D]")


def _months(path: Path, lines: list[str]) -> tuple[np.datetime64, np.datetime64]:
    """The first and last month. Two dates come first, then IG12 and Rz12, each with a spare month at either end."""
    try:
        numbers = [float(word) for word in " ".join(lines).replace(",", " ").split()]
        first, last = (np.datetime64(f"{numbers[at + 1]:04.0f}-{numbers[at]:02.0f}", "M") for at in (3, 5))
        count = int((last - first).astype(int)) + 3
        if count <= MAX_MONTHS and len(numbers) >= 7 + 2 * count:
            return first, last
    except (ValueError, IndexError):
        pass
    raise IonoscoreError(f"{path} is not a whole copy of IRI's monthly indices. Download the file again.")
