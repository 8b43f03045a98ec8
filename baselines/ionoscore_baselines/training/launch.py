"""Start a run: in this process, in several on this machine, or as one of the ranks that torchrun started."""

import logging
import os
import socket
import tempfile
import threading
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from multiprocessing import get_context, parent_process
from multiprocessing.queues import SimpleQueue
from pathlib import Path
from typing import Any

import torch
from torch import distributed
from torch.multiprocessing.spawn import ProcessExitedException, ProcessRaisedException, spawn

from ionoscore.benchmark.store import BenchmarkLike, open_benchmark
from ionoscore.cores import usable_cores
from ionoscore.errors import IonoscoreError
from ionoscore.files import StrPath
from ionoscore_baselines import registry, report_to_stderr
from ionoscore_baselines.checkpoint import BEST, LAST, Checkpoint, describe
from ionoscore_baselines.config import Overrides, load_config
from ionoscore_baselines.engine import uses_gpu
from ionoscore_baselines.training.loop import Job, Loop
from ionoscore_baselines.training.ranks import Ranks
from ionoscore_schema.training import Record


@dataclass(frozen=True)
class Run:
    checkpoint: Path
    """The weights of the best validation."""
    history: list[Record]

    @property
    def best(self) -> Record:
        return min(self.history, key=lambda record: record.loss)


def train(
    model: StrPath,
    benchmark: BenchmarkLike,
    folder: StrPath,
    overrides: Overrides = (),
    *,
    modes: Iterable[StrPath] = (),
    processes: int = 1,
    overwrite: bool = False,
) -> Run:
    """Train a model into `folder`, or resume the unfinished run that it holds.

    With several `processes`, a script must call this under `if __name__ == "__main__":`.
    """
    registered, benchmark = registry.find(model), open_benchmark(benchmark)
    header = describe(registered.name, load_config(registered, modes, overrides), benchmark)
    job = Job(model, header, benchmark, Path(folder).expanduser(), overwrite)
    if distributed.is_available() and (distributed.is_torchelastic_launched() or distributed.is_initialized()):
        if processes > 1:
            raise IonoscoreError("Under torchrun, leave out --processes: its --nproc-per-node starts the ranks.")
        history = _join(job, int(os.environ.get("LOCAL_RANK", 0)), int(os.environ.get("LOCAL_WORLD_SIZE", 1)))
    elif processes > 1:
        # Refuse what can be refused before paying for the processes.
        uses_gpu(header.config.speed, processes)
        registered.build(header.config.model, header.scaling)
        history = _spawn(job, processes)
    else:
        history = Loop(job, Ranks()).run()
    return Run(job.folder / BEST, history)


def _join(job: Job, local_rank: int, local_size: int, **meeting: Any) -> list[Record]:
    """Run as one rank, in the caller's process group if there is one."""
    gpu = uses_gpu(job.header.config.speed, local_size)
    if gpu:
        torch.cuda.set_device(local_rank)
    with ExitStack() as stack:
        if not distributed.is_initialized():
            backend = "cpu:gloo,cuda:nccl" if gpu and distributed.is_nccl_available() else "gloo"
            distributed.init_process_group(backend, **meeting)
            stack.callback(distributed.destroy_process_group)
        return Loop(job, Ranks(distributed.get_rank(), distributed.get_world_size(), local_rank)).run()


def _spawn(job: Job, processes: int) -> list[Record]:
    errors = get_context("spawn").SimpleQueue()
    talkative = logging.getLogger(__name__).isEnabledFor(logging.INFO)
    with tempfile.TemporaryDirectory() as scratch:
        try:
            spawn(_spawned, (job, processes, str(Path(scratch) / "ranks"), talkative, errors), processes)
        except ProcessExitedException as error:
            raise IonoscoreError(
                f"Training stopped, because {error}. Rerun to resume; if memory ran out, with fewer processes."
            ) from None
        except ProcessRaisedException:
            if errors.empty():  # Otherwise it only tells that the rank with the real error has left.
                raise
    if not errors.empty():
        raise errors.get()
    progress = Checkpoint.load(job.folder / LAST).header.progress
    return progress.history if progress else []


def _spawned(
    rank: int, job: Job, processes: int, store: str, talkative: bool, errors: "SimpleQueue[Exception]"
) -> None:
    threading.Thread(target=_die_with_parent, daemon=True).start()
    # These ranks share a machine, so they listen to nobody outside it.
    for loopback in (name for _, name in socket.if_nameindex() if name in ("lo", "lo0")):
        os.environ["GLOO_SOCKET_IFNAME"] = os.environ["NCCL_SOCKET_IFNAME"] = loopback
    torch.set_num_threads(max(1, min(torch.get_num_threads(), usable_cores() // processes)))
    if talkative:
        report_to_stderr()
    meeting = distributed.FileStore(store, processes)  # type: ignore[attr-defined]
    try:
        _join(job, rank, processes, store=meeting, rank=rank, world_size=processes)
    except (IonoscoreError, OSError) as error:
        errors.put(error)


def _die_with_parent() -> None:
    """Killing the command must not leave its ranks training."""
    if parent := parent_process():
        parent.join()
        os._exit(1)
