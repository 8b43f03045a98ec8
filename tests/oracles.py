"""The metrics as the paper defines them, in plain float64 loops that share no code with the scorer."""

import numpy as np
from skimage.metrics import structural_similarity


def model_grid(tec, time):
    hour = int(np.datetime64(time, "h").astype(int) % 24)
    return np.roll(np.vstack([tec[:1], tec]).astype(np.float64), 3 * hour + 42, axis=1)


def frame_scores(truth, forecast, time, ssim_range):
    """RMSE, R², SSIM and bias of one frame."""
    x, y = model_grid(truth, time), model_grid(forecast, time)
    mse = np.mean((y - x) ** 2)
    r2 = 1 - mse / x.var() if np.ptp(x) else float(mse == 0)
    return np.sqrt(mse), r2, structural_similarity(x, y, data_range=ssim_range), np.mean(y - x)


def numbers(tree, path=""):
    """Every number in nested dicts and lists, by its path."""
    if isinstance(tree, dict | list):
        items = tree.items() if isinstance(tree, dict) else enumerate(tree)
        return {name: value for key, item in items for name, value in numbers(item, f"{path}/{key}").items()}
    return {path: tree} if isinstance(tree, int | float) else {}
