"""A run's folder: its checkpoints, configuration, log and plots."""

from pathlib import Path

import pandas as pd
import yaml
from filelock import FileLock, Timeout

from ionoscore.errors import IonoscoreError
from ionoscore.files import atomic, write_text
from ionoscore_baselines.checkpoint import BEST, LAST, Checkpoint
from ionoscore_schema.training import CheckpointHeader, Record

FILES = (BEST, LAST, "config.yaml", "metrics.csv", "curve.png", "range_test.csv", "range_test.png")


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = FileLock(path / ".lock")

    def claim(self, header: CheckpointHeader, overwrite: bool) -> Checkpoint | None:
        """Take the folder for a run, and give the checkpoint to resume from, if there is one."""
        if self.path.is_file():
            raise IonoscoreError(f"{self.path} is a file. Give a folder for the run.")
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire(timeout=0)
        except Timeout:
            raise IonoscoreError(
                f"Another run is writing to {self.path}. Wait for it, or give another folder."
            ) from None
        last = None if overwrite else self._resumable(header)
        for name in FILES:
            for partial in self.path.glob(f".{name}.*.partial"):
                partial.unlink()
            if overwrite:
                (self.path / name).unlink(missing_ok=True)
        write_text(self.path / "config.yaml", yaml.safe_dump(header.config.model_dump(), sort_keys=False))
        return last

    def release(self) -> None:
        self._lock.release()

    def _resumable(self, header: CheckpointHeader) -> Checkpoint | None:
        remedy = "Give another folder, or --overwrite to replace it."
        found = [path for path in (self.path / LAST, self.path / BEST) if path.exists()]
        if not found:
            return None
        saved = Checkpoint.load(found[0])
        if not saved.header.progress or saved.header.progress.finished or found[0].name == BEST:
            raise IonoscoreError(f"{self.path} holds a finished run. {remedy}")
        before, now = _identity(saved.header), _identity(header)
        if changes := [f"{key} was {before[key]}, not {now[key]}" for key in now if before[key] != now[key]]:
            raise IonoscoreError(
                f"{self.path} holds an unfinished run of other settings: {'; '.join(changes)}. {remedy}"
            )
        return saved

    def log(self, history: list[Record]) -> None:
        table = pd.DataFrame([record.model_dump() for record in history])
        write_text(self.path / "metrics.csv", table.to_csv(index=False, lineterminator="\n"))
        self._plot("curve.png", table.set_index("step")[["train_loss", "valid_loss"]], "linear")

    def log_range_test(self, losses: dict[float, float]) -> None:
        table = pd.DataFrame(losses.items(), columns=["learning_rate", "train_loss"])
        write_text(self.path / "range_test.csv", table.to_csv(index=False, lineterminator="\n"))
        self._plot("range_test.png", table.set_index("learning_rate"), "log")

    def _plot(self, name: str, losses: pd.DataFrame, xscale: str) -> None:
        from matplotlib.figure import Figure

        figure = Figure(figsize=(7, 4), layout="constrained")
        axes = figure.subplots()
        for label, column in losses.dropna(axis="columns").items():
            axes.plot(column, marker=".", label=str(label).replace("_", " "))
        yscale = "log" if (losses.min() <= 0).sum() == 0 else "linear"
        axes.set(xlabel=str(losses.index.name).replace("_", " "), ylabel="loss", xscale=xscale, yscale=yscale)
        axes.grid(alpha=0.3, which="both")
        axes.legend()
        with atomic(self.path / name) as partial:
            figure.savefig(partial, format="png", dpi=120)


def _identity(header: CheckpointHeader) -> dict[str, object]:
    """What a resumed run must keep."""
    sections = header.config.model_dump(exclude={"speed": True, "train": {"save_seconds"}})
    keys = {f"{section}.{key}": value for section, values in sections.items() for key, value in values.items()}
    data = f"{header.benchmark} ({header.fingerprint}), trained on {', '.join(map(str, header.trained_on))}"
    return {"the model": header.model, "the benchmark": data, **keys}
