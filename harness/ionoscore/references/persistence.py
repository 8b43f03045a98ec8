"""Persistence: each target is the map 24 hours before it."""

from collections.abc import Iterable
from pathlib import Path

from ionoscore.benchmark.store import BenchmarkLike
from ionoscore.files import StrPath
from ionoscore.predictions.predict import predict


def reference_persistence(
    benchmark: BenchmarkLike, path: StrPath, *, sets: str | Iterable[str] = "test", packed: bool = False
) -> Path:
    return predict(
        lambda windows: windows.tec,
        benchmark,
        path,
        sets=sets,
        model="Persistence",
        batch_size=16,
        packed=packed,
        parameters=0,
    )
