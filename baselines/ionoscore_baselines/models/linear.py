"""The linear baseline: least squares on the input maps, at every shift in longitude.

A filter that treats all longitudes alike acts on each zonal wavenumber by itself. So one small complex regression for
each wavenumber covers maps that turn with the Earth, maps that follow the Sun, and every drift and smoothing between.
"""

import torch
from pydantic import PositiveFloat
from torch import Tensor, nn

from ionoscore.science.grid import MODEL_SHAPE
from ionoscore.science.times import N_INPUTS, N_LEADS
from ionoscore_baselines.model import Inputs, Model, Setup
from ionoscore_baselines.samples import Samples, Scaler

ROWS, COLUMNS = MODEL_SHAPE


class Linear(Model):
    views: Tensor

    def __init__(self, setup: Setup, ridge: PositiveFloat) -> None:
        """`ridge` is the penalty on the weights, as a share of the inputs' power at their wavenumber."""
        super().__init__(setup)
        self.ridge = ridge
        scaler = Scaler(setup)
        self.zero = -scaler.tec_min / (scaler.tec_span or 1)
        # A row sees itself, its near and far neighbours, and its mirror image in the other hemisphere.
        views = torch.stack([torch.eye(ROWS), _blur(2), _blur(8), _blur(4).flip(0)])
        self.register_buffer("views", views, persistent=False)
        self.weight = nn.Parameter(torch.zeros(COLUMNS // 2 + 1, N_INPUTS * len(views), N_LEADS, 2))

    def forward(self, inputs: Inputs) -> Tensor:
        change = self._predictors(inputs.tec) @ torch.view_as_complex(self.weight)
        spectrum = change.unflatten(1, (-1, ROWS)).permute(1, 3, 2, 0)
        return (inputs.tec + torch.fft.irfft(spectrum, COLUMNS)).clamp(min=self.zero)

    @torch.no_grad()
    def fit(self, train: Samples, valid: Samples | None) -> None:
        waves, predictors = self.weight.shape[:2]
        sums = self.weight.new_zeros(waves, predictors, predictors + N_LEADS, dtype=torch.complex128)
        for inputs, target in train.batches(8):
            x, y = self._predictors(inputs.tec), _spectrum(target - inputs.tec)
            # Errors grow with the level of TEC, and the score is a mean of roots: this weight turns squares into it.
            level = (inputs.tec.mean((1, 2, 3)) - self.zero).clamp(min=1e-3).repeat_interleave(ROWS)
            sums += (x / level[:, None]).mH @ torch.cat([x, y], dim=2)
        gram, moments = sums.split([predictors, N_LEADS], dim=2)
        diagonal = gram.diagonal(dim1=1, dim2=2)
        diagonal += self.ridge * diagonal.real.mean(1, keepdim=True) + 1e-9
        self.weight.copy_(torch.view_as_real(torch.linalg.solve(gram, moments)))

    def _predictors(self, tec: Tensor) -> Tensor:
        return _spectrum((self.views @ (tec - self.zero)[:, :, None]).flatten(1, 2))


def _spectrum(maps: Tensor) -> Tensor:
    """(batch, maps, rows, columns) to (wavenumbers, batch * rows, maps)."""
    return torch.fft.rfft(maps).permute(3, 0, 2, 1).flatten(1, 2).contiguous()


def _blur(rows: float) -> Tensor:
    place = torch.arange(float(ROWS))
    return (-0.5 * ((place[:, None] - place) / rows) ** 2).softmax(dim=1)
