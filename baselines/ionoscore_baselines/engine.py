"""Use the hardware well: the device, its number format, the memory layout and the compiler."""

import os
import shutil
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec

import torch
from torch import Tensor, nn

from ionoscore.errors import IonoscoreError
from ionoscore_baselines.model import Inputs, Model
from ionoscore_schema.training import SpeedConfig


@dataclass(frozen=True)
class Engine:
    device: torch.device
    bfloat16: bool
    compiled: bool
    cuda_graphs: bool
    micro_batch: int

    @staticmethod
    def choose(speed: SpeedConfig, long_job: bool = False, local_rank: int = 0) -> "Engine":
        """Settle each `auto`. Compiling takes a minute or so, which only a long job on a GPU earns back."""
        gpu = uses_gpu(speed)
        device = torch.device("cuda", local_rank) if gpu else torch.device("cpu")
        has_compiler = _has_compiler(gpu)
        if speed.compile is True and not has_compiler:
            raise IonoscoreError("speed.compile=true needs a C++ compiler, and Triton on a GPU. Leave it at auto.")
        return Engine(
            device,
            bfloat16=_has_bfloat16(device) if speed.precision == "auto" else speed.precision == "bfloat16",
            compiled=gpu and long_job and has_compiler if speed.compile == "auto" else speed.compile,
            cuda_graphs=gpu and speed.cuda_graphs,
            micro_batch=speed.gpu_micro_batch if gpu else speed.cpu_micro_batch,
        )

    def prepare(self, model: Model) -> None:
        model.to(self.device)
        for layer in model.modules():
            if isinstance(layer, nn.Conv2d | nn.ConvTranspose2d):
                layer.weight.data = layer.weight.data.contiguous(memory_format=torch.channels_last)
        if self.device.type == "cuda":
            torch.backends.cudnn.benchmark = True
        if self.compiled:
            # A recurrent step has 3 forms, in training and in validation, each with a full and a last micro batch.
            import_module("torch._dynamo").config.cache_size_limit = 32
            for part in model.repeated_parts():
                part.compile(dynamic=False, mode="reduce-overhead" if self.cuda_graphs else None)

    def run(self, model: nn.Module, inputs: Inputs) -> Tensor:
        """The model's output, as float32."""
        if self.cuda_graphs:
            torch.compiler.cudagraph_mark_step_begin()
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.bfloat16):
            return model(inputs).float()

    def __str__(self) -> str:
        return f"{self.device.type}, {'bfloat16' if self.bfloat16 else 'float32'}{', compiled' * self.compiled}"


def uses_gpu(speed: SpeedConfig, processes: int = 1) -> bool:
    """Whether this machine's processes run on GPUs, one each."""
    gpus = torch.cuda.device_count() if speed.device != "cpu" and torch.cuda.is_available() else 0
    if (gpus or speed.device == "cuda") and processes > gpus:
        raise IonoscoreError(
            f"Each process needs its own GPU, but there are more processes ({processes}) than GPUs ({gpus}). "
            "Start fewer, or give speed.device=cpu."
        )
    return gpus > 0


def _has_bfloat16(device: torch.device) -> bool:
    """In hardware: where it is emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device) >= (8, 0)
    return torch.backends.mkldnn.is_available() and torch.cpu._is_avx512_bf16_supported()


def _has_compiler(gpu: bool) -> bool:
    return shutil.which(os.environ.get("CXX", "g++")) is not None and (not gpu or find_spec("triton") is not None)
