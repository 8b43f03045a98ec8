import json

import numpy as np
import pytest
import torch

from ionoscore_baselines import Inputs, load_forecaster, registry
from ionoscore_baselines.config import load_config

PARAMETERS = {"dcnn": 164_075, "swinlstm": 955_829, "simvpv2": 4_969_541}


def build(name, benchmark, *overrides):
    registered = registry.find(name)
    return registered.build(load_config(registered, overrides=overrides).model, benchmark.scaling)


@pytest.mark.parametrize("name", PARAMETERS)
def test_parameter_count_is_the_published_one(name, tiny):
    assert build(name, tiny).parameter_count == PARAMETERS[name]


@pytest.mark.parametrize("name", PARAMETERS)
def test_forecast_and_loss_match_the_authors_model(name, shared, fabricate, pattern, tiny):
    forecaster = load_forecaster(fabricate(name), name, trained_on=tiny)
    tec, target = (torch.from_numpy(pattern(each, (12, 72, 72)))[None] for each in ("tec", "target"))
    inputs = Inputs(tec, torch.from_numpy(pattern("drivers", (12, 17)))[None], torch.zeros(1, dtype=torch.int64))
    with torch.no_grad():
        output = forecaster.engine.run(forecaster.model, inputs)
    expected = np.load(shared / f"reference/{name}.forecast.npy")
    assert np.abs(output[0, -12:].numpy() - expected.reshape(12, 72, 72)).max() < 2e-5
    loss = json.loads((shared / f"reference/{name}.json").read_text())["loss"]
    assert forecaster.model.loss(output, inputs, target).item() == pytest.approx(loss, abs=1e-5)
