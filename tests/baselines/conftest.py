import json
import zlib
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest


def pytest_ignore_collect():
    return find_spec("torch") is None or None


def noise(name, shape):
    return np.random.RandomState(zlib.crc32(name.encode())).uniform(-1, 1, shape)


@pytest.fixture(scope="session")
def pattern():
    """A fixed array in 0..1 for each name."""
    return lambda name, shape: (0.5 + 0.5 * noise(name, shape)).astype(np.float32)


@pytest.fixture(scope="session")
def fabricate(shared, tmp_path_factory):
    """Write a `.pth` with the published names and shapes, and the weights that the reference results are for."""
    import torch

    def value(name, shape):
        if name.endswith("num_batches_tracked"):
            return torch.tensor(0)
        u = noise(name, shape)
        if len(shape) > 1:
            return torch.tensor(u * np.sqrt(3 / np.prod(shape[1:]))).float()
        return torch.tensor(0.1 * u if name.endswith(("bias", "running_mean")) else 1 + 0.2 * u).float()

    def write(model, prefix=""):
        shapes = json.loads((shared / f"reference/{model}.json").read_text())["state"]
        path = tmp_path_factory.mktemp("published") / f"{model}.pth"
        state = {prefix + name: value(name, shape) for name, shape in shapes.items()}
        torch.save({"epoch": 7, "model_state_dict": state}, path)
        return path

    return write


@pytest.fixture(scope="session")
def toy():
    return Path(__file__).with_name("toy.py")


@pytest.fixture(scope="session")
def weights():
    """Read all the tensors of one of a run's checkpoints."""
    from safetensors.torch import load_file

    return lambda folder, name="last": load_file(folder / f"{name}.safetensors")
