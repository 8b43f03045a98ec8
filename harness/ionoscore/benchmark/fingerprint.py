"""A hash of exactly the content that scores depend on."""

import hashlib

import numpy as np
from numpy.typing import NDArray

from ionoscore.benchmark.index import Index
from ionoscore.science.activity import storm_phases
from ionoscore.science.grid import Maps
from ionoscore.science.times import valid_times
from ionoscore_schema.benchmark import BenchmarkHeader


def map_digests(maps: Maps) -> NDArray[np.uint8]:
    """(maps, 32): each map's SHA-256. Adding zero gives -0.0 and 0.0 the same bytes."""
    digests = b"".join(hashlib.sha256(one.astype("<f4") + np.float32(0)).digest() for one in maps)
    return np.frombuffer(digests, np.uint8).reshape(-1, 32)


def fingerprint(header: BenchmarkHeader, index: Index, digests: NDArray[np.uint8]) -> str:
    """Covers the SSIM range and each set's samples, maps and labels, but no name, driver or training map."""
    total = hashlib.sha256(np.array(header.ssim_range, "<f4").tobytes())
    for name, issue_times in sorted(index.sets.items()):
        targets = np.unique(valid_times(issue_times))
        stormy = np.zeros(len(targets), bool)
        storm_times = []
        for time in sorted(np.datetime64(storm.time, "s") for storm in header.storms):
            *_, window = storm_phases(targets, time)
            if window.any():
                storm_times.append(time)
                stormy |= window
        parts = [
            np.frombuffer(name.encode(), np.uint8),
            issue_times.astype("<M8[s]"),
            digests[index.rows_used(name)],
            index.solar_class[index.map_rows(issue_times)[:, -1]].astype(np.int8),
            index.disturbed[np.searchsorted(index.times, targets)] & ~stormy,
            np.array(storm_times, "<M8[s]"),
        ]
        for part in parts:
            total.update(hashlib.sha256(part.tobytes()).digest())
    return total.hexdigest()[:16]
