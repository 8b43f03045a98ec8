"""Does bfloat16 reach the validation loss of float32? Train both from the same seeds, and compare.

python perf/training_precision.py --benchmark starter [MODEL ...]
"""

import argparse
import statistics
import sys
import tempfile

import ionoscore_baselines

SMALL_RUNS = {"dcnn": (80, 1), "swinlstm": (40, 1), "simvpv2": (200, 2)}
"""Steps and batch size, for a few minutes each on one core."""


def validation_loss(model, benchmark, overrides):
    with tempfile.TemporaryDirectory() as folder:
        return ionoscore_baselines.train(model, benchmark, folder, overrides, modes=["small"]).history[-1].loss


def compare(model, benchmark, steps, batch_size, seeds=3, **fast_options):
    """Whether the mean losses differ by less than the standard deviation over seeds, and a line that says so."""
    recipe = {"train.max_steps": steps, "train.batch_size": batch_size}
    paths = {"speed.precision": "float32", "speed.compile": False}, {"speed.precision": "bfloat16", **fast_options}
    exact, fast = (
        [validation_loss(model, benchmark, recipe | path | {"train.seed": seed}) for seed in range(seeds)]
        for path in paths
    )
    gap, noise = statistics.mean(fast) - statistics.mean(exact), statistics.stdev(exact)
    losses = ", ".join(f"{one:.6f} / {other:.6f}" for one, other in zip(exact, fast, strict=True))
    return abs(gap) < noise, (
        f"{model}, {steps} steps of {batch_size}: float32 / bfloat16 by seed: {losses}; "
        f"mean difference {gap:+.6f}, standard deviation over seeds {noise:.6f}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=list(SMALL_RUNS))
    parser.add_argument("--benchmark", default="starter")
    parser.add_argument("--scale", type=int, default=1, help="take this many times the steps")
    arguments = parser.parse_args()
    verdicts = []
    for name in arguments.models:
        steps, batch_size = SMALL_RUNS[name]
        same, line = compare(name, arguments.benchmark, steps * arguments.scale, batch_size)
        print("within seed noise:" if same else "DIFFERENT:", line, flush=True)
        verdicts.append(same)
    sys.exit(not all(verdicts))
