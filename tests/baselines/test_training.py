"""One process: what a run learns from, how it is steered and what it leaves."""

import math
import shutil

import h5py
import numpy as np
import pandas as pd
import pytest
import torch

import ionoscore
from ionoscore_baselines import Samples, Setup, load_forecaster, predict, registry, train
from ionoscore_baselines.checkpoint import Checkpoint
from ionoscore_baselines.config import load_config
from ionoscore_baselines.engine import Engine
from ionoscore_baselines.training.schedule import Schedule
from ionoscore_schema.training import Progress, Record

CPU = torch.device("cpu")


def schedule(*overrides, samples=100):
    return Schedule(load_config(registry.find("dcnn"), overrides=overrides).train, samples)


def after(losses):
    common = {"step": 1, "epoch": 1, "seconds": 1, "learning_rate": 1, "train_loss": 1, "valid_samples": 1}
    return Progress(learning_rate=1, history=[Record(**common, valid_loss=loss, valid_rmse=1) for loss in losses])


@pytest.mark.parametrize("resident", [False, True])
def test_samples_are_the_benchmarks_windows_scaled_on_the_model_grid(resident, tiny):
    limits = tiny.scaling
    inputs, target = Samples(tiny, "valid", Setup(("dst", "year"), limits), CPU, resident).gather(np.array([7, 2]))
    window = tiny.windows("valid")[2]
    for ours, maps, times in (inputs.tec, window.tec, window.input_times), (target, window.target, window.valid_times):
        expected = (ionoscore.to_model_grid(maps, times) - limits.tec_min) / (limits.tec_max - limits.tec_min)
        np.testing.assert_allclose(ours[1], expected, atol=1e-6)
    dst = (window.drivers[:, 1] - limits.driver_min[1]) / (limits.driver_max[1] - limits.driver_min[1])
    np.testing.assert_allclose(inputs.drivers[1], np.stack([dst, np.zeros(12)], axis=1), atol=1e-6)
    assert np.datetime64(inputs.issue_time[1].item(), "s") == window.issue_time


def test_updates_are_those_of_a_plain_adam_loop(toy, tiny, weights, tmp_path):
    train(toy, tiny, tmp_path, ["train.batch_size=24", "train.max_epochs=3", "speed.cpu_micro_batch=5"])
    registered = registry.find(toy)
    torch.manual_seed(0)
    model = registered.build(load_config(registered).model, tiny.scaling)
    inputs, target = next(Samples(tiny, "train", model.setup, CPU, resident=False).batches(24))
    adam = torch.optim.Adam(model.parameters(), 0.01)
    for _ in range(3):
        adam.zero_grad()
        (model(inputs) - target).square().mean().backward()
        adam.step()
    for name, expected in model.state_dict().items():
        torch.testing.assert_close(weights(tmp_path)[f"weights/{name}"], expected, rtol=1e-3, atol=1e-5)


def test_test_maps_change_nothing_and_validation_maps_no_weight(toy, tiny, weights, tmp_path):
    spoiled = shutil.copy(tiny.path, tmp_path / "spoiled.h5")
    with h5py.File(spoiled, "r+") as file:
        for split, value in ("test", np.nan), ("valid", 900):
            for row in tiny.index.rows_used(split):
                file["tec"][row] = file["drivers"][row] = value
    train(toy, tiny, tmp_path / "clean")
    train(toy, spoiled, tmp_path / "spoiled")
    torch.testing.assert_close(weights(tmp_path / "spoiled"), weights(tmp_path / "clean"), rtol=0, atol=0)


def test_folder_predicts_with_the_best_weights_and_scores_what_validation_logged(toy, tiny, tmp_path):
    run = train(toy, tiny, tmp_path, ["train.learning_rate=0.03", "train.validate_every=1", "train.stop_patience=2"])
    assert run.best.step == run.history[-1].step - 2 < 4  # Stopped early.
    scores = ionoscore.evaluate(predict(tmp_path, tiny, tmp_path / "valid.h5", sets="valid", model=toy))
    # The scorer repeats the forecast's first row, where the model has a row of its own.
    assert scores.sets["valid"].overall.rmse.mean == pytest.approx(run.best.valid_rmse, rel=0.02)
    assert run.history[-1].valid_rmse > 1.05 * run.best.valid_rmse
    assert pd.read_csv(tmp_path / "metrics.csv").valid_loss.tolist() == pytest.approx([r.loss for r in run.history])
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")


def test_checkpoint_carries_its_config_scaling_and_periods(toy, tiny, tmp_path):
    header = Checkpoint.load(train(toy, tiny, tmp_path, {"train.max_steps": 1}).checkpoint).header
    assert header.config == load_config(registry.find(toy), [tmp_path / "config.yaml"])
    assert header.config.train.max_steps == 1
    assert header.scaling.tec_max == tiny.maps()[tiny.index.rows_used("train")].max()
    assert (header.trained_on, header.tuned_on) == (tiny.index.periods("train"), tiny.index.periods("valid"))


def test_seed_decides_the_run(toy, tiny, tmp_path):
    losses = [train(toy, tiny, tmp_path / str(n), {"train.seed": seed}).best.loss for n, seed in enumerate([1, 1, 2])]
    assert losses[0] == losses[1] != losses[2]


def test_spent_time_budget_ends_the_run_with_a_short_validation(toy, demo, tmp_path):
    run = train(toy, demo, tmp_path, ["train.max_minutes=1e-9"])
    assert [(record.step, record.valid_samples) for record in run.history] == [(1, 24)]
    assert load_forecaster(tmp_path, toy).header.progress.finished


def test_whole_epoch_validates_on_every_sample(toy, demo, tmp_path):
    run = train(toy, demo, tmp_path, ["train.max_epochs=1", "train.batch_size=100"])
    assert run.best.valid_samples == len(demo.windows("valid"))


def test_average_of_the_weights_is_what_is_kept(toy, tiny, weights, tmp_path):
    for steps in 1, 2:
        train(toy, tiny, tmp_path / str(steps), {"train.max_steps": steps, "train.average_decay": 0.15})
    first, second = weights(tmp_path / "1"), weights(tmp_path / "2")
    expected = 0.15 * first["weights/conv.weight"] + 0.85 * second["unaveraged/conv.weight"]
    torch.testing.assert_close(weights(tmp_path / "2", "best")["weights/conv.weight"], expected)


def test_range_test_picks_a_rate_that_learns_and_leaves_no_trace(toy, tiny, weights, tmp_path):
    auto = train(toy, tiny, tmp_path / "auto", ["train.learning_rate=auto", "train.range_test_steps=30"])
    sweep = pd.read_csv(tmp_path / "auto/range_test.csv").set_index("learning_rate").train_loss
    assert auto.best.learning_rate == pytest.approx(sweep.idxmin() / 10)
    assert auto.history[1].train_loss < auto.history[0].train_loss
    train(toy, tiny, tmp_path / "fixed", {"train.learning_rate": auto.best.learning_rate})
    torch.testing.assert_close(weights(tmp_path / "auto"), weights(tmp_path / "fixed"), rtol=0, atol=0)


def test_benchmark_without_validation_is_judged_by_training_loss(toy, tmp_path):
    benchmark = ionoscore.synthesize(tmp_path / "b.h5", train_days=1, valid_days=0, test_days=1)
    run = train(toy, benchmark, tmp_path / "run")
    assert run.best.valid_loss is None
    assert Checkpoint.load(run.checkpoint).header.tuned_on == []


def test_benchmark_without_training_split_is_refused(toy, tmp_path, cli):
    ionoscore.synthesize(tmp_path / "b.h5", train_days=0, valid_days=0, test_days=1)
    assert "no training split" in cli("train", toy, "-b", tmp_path / "b.h5", "-o", tmp_path / "run", status=1).stderr
    assert not (tmp_path / "run").exists()


def test_each_epoch_takes_each_sample_once_in_a_new_order():
    plan = schedule("train.batch_size=30")
    first, second = (np.concatenate([plan.batch(step) for step in steps]) for steps in (range(4), range(4, 8)))
    assert sorted(first) == sorted(second) == list(range(100))
    assert list(first) != list(second)


def test_plateau_follows_torchs_scheduler():
    losses = (np.random.default_rng(0).normal(5, 0.3, 80) - np.arange(80) / 100).tolist()
    optimizer = torch.optim.SGD([torch.zeros(1)], 1)
    # Torch's patience counts the epochs that it lets pass, and cuts on the next.
    oracle = torch.optim.lr_scheduler.ReduceLROnPlateau(optimizer, factor=0.5, patience=4, threshold=0, eps=0)
    for count, loss in enumerate(losses, 1):
        oracle.step(loss)
        assert schedule().rate(after(losses[:count])) == optimizer.param_groups[0]["lr"]
    assert optimizer.param_groups[0]["lr"] < 0.01


def test_recipe_stops_after_ten_epochs_without_progress():
    assert [schedule().is_over(after([2, 1] + [1.5] * waited)) for waited in (9, 10)] == [False, True]


@pytest.mark.parametrize("spent", [0.02, 0.1, 0.55, 0.99])
def test_cosine_runs_over_whichever_budget_ends_first(spent):
    plan = schedule(
        "train.schedule=cosine", "train.warmup=0.1", "train.max_steps=100000", "train.max_minutes=10", samples=10**6
    )
    expected = min(spent / 0.1, 1) * (1 + math.cos(math.pi * max(spent - 0.1, 0) / 0.9)) / 2
    for used in {"step": round(spent * 100_000)}, {"seconds": spent * 600}:
        assert plan.rate(Progress(learning_rate=1, **used)) == pytest.approx(expected, abs=1e-4)


def test_only_a_long_budget_is_worth_compiling_for():
    budgets = [[], ["train.max_steps=2"], ["train.max_minutes=3"]]
    assert [schedule(*budget, samples=74_904).is_long for budget in budgets] == [True, False, False]


def test_without_a_compiler_defaults_work_and_asking_for_one_is_refused(toy, tiny, tmp_path, monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    assert not Engine.choose(load_config(registry.find("dcnn")).speed, long_job=True).compiled
    with pytest.raises(ionoscore.IonoscoreError, match="needs a C"):
        train(toy, tiny, tmp_path, ["speed.compile=true"])
