"""Start a run: in this process, in several on this machine, or as one of the ranks that torchrun started."""

import logging
import os
import socket
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from multiprocessing.queues import SimpleQueue
from pathlib import Path

import torch
from torch import distributed, multiprocessing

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
    if distributed.is_available() and distributed.is_torchelastic_launched():
        if processes > 1:
            raise IonoscoreError("Under torchrun, leave out --processes: its --nproc-per-node starts the ranks.")
        ranks = Ranks(*(int(os.environ[name]) for name in ("RANK", "WORLD_SIZE", "LOCAL_RANK")))
        history = _join(job, ranks, int(os.environ["LOCAL_WORLD_SIZE"]), "env://")
    elif processes > 1:
        # Refuse what can be refused before paying for the processes.
        uses_gpu(header.config.speed, processes)
        registered.build(header.config.model, header.scaling)
        history = _spawn(job, processes)
    else:
        history = Loop(job, Ranks()).run()
    return Run(job.folder / BEST, history)


def _join(job: Job, ranks: Ranks, local_size: int, meeting_point: str) -> list[Record]:
    gpu = uses_gpu(job.header.config.speed, local_size)
    if gpu:
        torch.cuda.set_device(ranks.local_rank)
    backend = "cpu:gloo,cuda:nccl" if gpu and distributed.is_nccl_available() else "gloo"
    distributed.init_process_group(backend, meeting_point, rank=ranks.rank, world_size=ranks.size)
    try:
        return Loop(job, ranks).run()
    finally:
        distributed.destroy_process_group()


def _spawn(job: Job, processes: int) -> list[Record]:
    errors = multiprocessing.get_context("spawn").SimpleQueue()
    talkative = logging.getLogger(__name__).isEnabledFor(logging.INFO)
    with tempfile.TemporaryDirectory() as scratch:
        arguments = (job, processes, (Path(scratch) / "ranks").as_uri(), talkative, errors)
        try:
            multiprocessing.spawn(_spawned, arguments, processes)
        except multiprocessing.ProcessExitedException as error:
            raise IonoscoreError(
                f"Training stopped, because {error}. If memory ran out, lower the micro batch. Rerun to resume."
            ) from None
    if not errors.empty():
        raise errors.get()
    progress = Checkpoint.load(job.folder / LAST).header.progress
    return progress.history if progress else []


def _spawned(
    rank: int, job: Job, processes: int, meeting_point: str, talkative: bool, errors: "SimpleQueue[Exception]"
) -> None:
    # These ranks share a machine, so they listen to nobody outside it.
    for loopback in (name for _, name in socket.if_nameindex() if name in ("lo", "lo0")):
        os.environ["GLOO_SOCKET_IFNAME"] = os.environ["NCCL_SOCKET_IFNAME"] = loopback
    torch.set_num_threads(max(1, min(torch.get_num_threads(), usable_cores() // processes)))
    if talkative:
        report_to_stderr()
    try:
        _join(job, Ranks(rank, processes, rank), processes, meeting_point)
    except (IonoscoreError, OSError) as error:  # Every rank meets these together.
        if rank == 0:
            errors.put(error)
