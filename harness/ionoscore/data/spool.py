"""Cleaned maps, kept on disk until the build knows which of them its samples use."""

from collections import Counter
from collections.abc import Iterator
from datetime import date
from typing import BinaryIO

import numpy as np

from ionoscore.data.cleaning import Cleaned, clean
from ionoscore.data.days import Archive, DayMaps
from ionoscore.data.labels import show_days
from ionoscore.errors import IonoscoreError, listed
from ionoscore.progress import progress
from ionoscore.science.grid import LAT, LON, MAP_SHAPE, Maps
from ionoscore.science.times import Times, show

MAX_PROBLEMS = 20
MAX_EXAMPLES = 5
BATCH = 64


class Spool:
    """Reads and cleans days into `file`, counting every change."""

    def __init__(self, file: BinaryIO, archive: Archive, days: list[date], *, correct_outliers: bool) -> None:
        self.changes: Counter[str] = Counter()
        self._file, self._correct = file, correct_outliers
        self._examples: list[str] = []
        self._outlier_days: list[date] = []
        self._dropped_days: list[date] = []
        self._absent_days = [day for day in days if day not in archive.files]
        times, problems = [np.array([], "datetime64[s]")], []
        with progress("Reading maps", len(archive.files)) as advance:
            for day in sorted(archive.files):
                try:
                    times.append(self._add(day, archive.read(day)))
                except IonoscoreError as error:
                    problems.append(str(error))
                    if len(problems) == MAX_PROBLEMS:
                        break
                advance(1)
        if problems:
            raise listed("The IONEX input", problems)
        self.times: Times = np.concatenate(times)

    def maps(self, times: Times) -> Iterator[Maps]:
        """Batches of the maps at `times`."""
        wanted = np.isin(self.times, times)
        self._file.seek(0)
        with progress("Writing maps", len(wanted)) as advance:
            for picked in np.split(wanted, range(BATCH, len(wanted), BATCH)):
                content = self._file.read(len(picked) * 4 * len(LAT) * len(LON))
                if picked.any():
                    yield np.frombuffer(content, np.float32).reshape(-1, *MAP_SHAPE)[picked]
                advance(len(picked))

    def notes(self) -> list[str]:
        notes = []
        if self._absent_days:
            notes.append(f"No file for {show_days(self._absent_days)}: samples that need those maps do not exist.")
        if self._dropped_days:
            notes.append(f"Maps with too few values were dropped on {show_days(self._dropped_days)}.")
        if self._outlier_days:
            fate = "corrected" if self._correct else "left as they are (see `correct_outliers`)"
            notes.append(f"Outliers {fate} on {show_days(self._outlier_days)}. First: {'; '.join(self._examples)}.")
        return notes

    def _add(self, day: date, maps: DayMaps) -> Times:
        cleaned = clean(maps.tec, correct_outliers=self._correct)
        self._file.write(cleaned.tec.tobytes())
        fate = "corrected" if self._correct else "flagged"
        self.changes += {
            "rows repaired": maps.repaired_rows,
            "maps dropped": len(maps.tec) - len(cleaned.tec),
            "missing cells filled": int(np.count_nonzero(cleaned.missing)),
            f"global outliers {fate}": int(np.count_nonzero(cleaned.global_outliers)),
            f"local outliers {fate}": int(np.count_nonzero(cleaned.local_outliers)),
        }
        if not cleaned.usable.all():
            self._dropped_days.append(day)
        self._report_outliers(day, maps, cleaned)
        return maps.times[cleaned.usable]

    def _report_outliers(self, day: date, maps: DayMaps, cleaned: Cleaned) -> None:
        outliers = cleaned.global_outliers | cleaned.local_outliers
        if outliers.any():
            self._outlier_days.append(day)
            for kept, row, column in np.argwhere(outliers)[: MAX_EXAMPLES - len(self._examples)]:
                which = np.flatnonzero(cleaned.usable)[kept]
                place = f"{show(maps.times[which])}, latitude {LAT[row]:g}, longitude {LON[column]:g}"
                self._examples.append(f"{maps.tec[which, row, column]:g} TECU at {place}")
