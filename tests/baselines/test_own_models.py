"""The linear baseline and TwinFrame."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.utils.flop_counter import FlopCounterMode

import ionoscore
import ionoscore_baselines as baselines
from ionoscore.science.sphere import cos_solar_zenith, geomagnetic_latitude
from ionoscore_baselines import registry
from ionoscore_baselines.config import load_config
from ionoscore_baselines.model import Inputs
from ionoscore_baselines.samples import Samples

SMALL = ["model.options.members=2", "model.options.width=8", "speed.precision=float32"]


def build(name, benchmark, *overrides):
    torch.manual_seed(0)
    registered = registry.find(name)
    return registered.build(load_config(registered, [], overrides).model, benchmark.scaling).eval()


def unsettled(model):
    """A new TwinFrame ignores most of its weights."""
    with torch.no_grad():
        for weight in model.parameters():
            weight += 0.05 * torch.randn_like(weight)
    return model


def some(benchmark, model, count=2):
    return Samples(benchmark, "train", model.setup, torch.device("cpu"), resident=False).gather(np.arange(count))


def valid_skill(run, benchmark, path):
    return ionoscore.evaluate(baselines.predict(run.checkpoint, benchmark, path, sets="valid")).sets["valid"].overall


class Drift:
    """Training samples of noise, each map of which is one given input map, rolled and scaled."""

    def batches(self, size):
        for _ in range(2):
            tec = torch.rand(size, 12, 72, 72)
            yield Inputs(tec, torch.zeros(size, 12, 0), torch.zeros(size)), self.future(tec)

    @staticmethod
    def future(tec):
        return torch.stack([0.5 * tec[:, -1].roll(6 * lead, -1) + 0.5 * tec[:, lead - 1] for lead in range(1, 13)], 1)


def test_linear_recovers_a_map_that_turns_with_the_earth(tiny):
    model = build("linear", tiny)
    model.fit(Drift(), None)
    inputs, target = next(Drift().batches(2))
    assert (model(inputs) - target).abs().max() < 0.005


def test_linear_beats_persistence_on_real_maps(starter, tmp_path):
    run = baselines.train("linear", starter, tmp_path / "run")
    assert valid_skill(run, starter, tmp_path / "p.h5").skill > 0.15


def test_twinframe_needs_at_most_half_the_arithmetic_of_simvpv2(tiny):
    def gflop(name):
        model = build(name, tiny)
        with FlopCounterMode(display=False) as counter:
            model(some(tiny, model, 1)[0])
        return counter.get_total_flops() / 1e9

    assert gflop("simvpv2") == pytest.approx(4.4, abs=0.1)
    assert 1 < gflop("twinframe") <= 2.2


@pytest.mark.parametrize("training", [False, True])
def test_new_twinframe_is_persistence_even_when_it_mirrors(tiny, training):
    model = build("twinframe", tiny, *SMALL).train(training)
    inputs, _ = some(tiny, model, 8)
    torch.testing.assert_close(model(inputs), inputs.tec)


def test_twinframe_gives_each_frame_its_own_answer_in_training(tiny):
    plain = ["members=1", "dropout=0", "driver_noise=0", "mirror=false"]
    model = unsettled(build("twinframe", tiny, *SMALL, *(f"model.options.{each}" for each in plain)))
    inputs, _ = some(tiny, model)
    torch.testing.assert_close(model.train()(inputs), model.eval()(inputs))


def test_twinframe_views_line_up_what_turns_with_the_earth(tiny):
    """A pattern fixed to the ground is all in the Earth-fixed mean, so taking that view away must leave a flat map."""
    model = build("twinframe", tiny, *SMALL)
    model.skip.data[:, 0] = -1
    window = tiny.windows("valid")[5]
    ground = (20 + 5 * np.cos(np.radians(2 * ionoscore.LON - 40))).astype(np.float32)
    tec = ionoscore.to_model_grid(np.broadcast_to(ground, window.tec.shape), window.input_times)
    inputs = some(tiny, model, 1)[0]._replace(tec=(torch.from_numpy(tec)[None] - model.tec_min) / model.tec_span)
    assert (model(inputs) * model.tec_span + model.tec_min - 20).abs().max() < 1e-3


@pytest.mark.parametrize("mirrored", [False, True])
def test_twinframe_knows_the_dipole_and_the_sun_at_each_valid_time(tiny, mirrored):
    model, window = build("twinframe", tiny, *SMALL), tiny.windows("valid")[5]
    planes = model._planes(torch.tensor([window.issue_time.astype(np.int64)]), torch.tensor([mirrored]))[0]
    north = np.broadcast_to(np.sin(np.radians(geomagnetic_latitude())), window.tec.shape).astype(np.float32)
    for plane, field in {0: -north if mirrored else north, -2: cos_solar_zenith(window.valid_times)}.items():
        maps = ionoscore.to_model_grid(field[:, ::-1] if mirrored else field, window.valid_times)
        assert (planes[:, plane] - model._coarse(torch.from_numpy(maps))).abs().max() < 0.03


def test_twinframe_has_no_seam(tiny):
    member = unsettled(build("twinframe", tiny, *SMALL)).members[0]
    planes, rest = torch.randn(1, member.stem.in_channels, 36, 24), (torch.randn(1, 21), torch.tensor([3]))
    torch.testing.assert_close(member(planes.roll(4, -1), *rest), member(planes, *rest).roll(4, -1))


@pytest.mark.parametrize("drivers", ["all", "[]"])
def test_every_weight_of_twinframe_learns_with_any_drivers(tiny, drivers):
    model = unsettled(build("twinframe", tiny, *SMALL, f"model.drivers={drivers}")).train()
    inputs, target = some(tiny, model, 8)
    model.loss(model(inputs), inputs, target).backward()
    assert all(weight.grad.isfinite().all() and weight.grad.any() for weight in model.parameters())


def test_trained_twinframe_beats_persistence_and_its_loss_is_the_score(demo, tmp_path):
    short = ["train.max_steps=60", "train.batch_size=4", "train.average_decay=0.9"]
    run = baselines.train("twinframe", demo, tmp_path / "run", [*SMALL, *short])
    assert valid_skill(run, demo, tmp_path / "p.h5").skill > 0.02
    assert run.best.valid_loss == pytest.approx(run.best.valid_rmse, rel=1e-5)

    forecast, window = baselines.load_forecaster(run.checkpoint), demo.windows("valid")[0]
    dark = forecast(replace(window, tec=0 * window.tec))
    assert np.isfinite(dark).all() and -1e-4 < dark.min() <= dark.max() < 1
