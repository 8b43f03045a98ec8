"""DCNN: three stacked ConvLSTM cells, the middle one dilated (Boulch, Cherrier and Castaings, 2018)."""

import torch
from torch import Tensor, nn

from ionoscore_baselines.model import Setup
from ionoscore_baselines.models.layers import Recurrent, tanh


class Step(nn.Module):
    def __init__(self, channels: int, hidden: int) -> None:
        super().__init__()
        self.gates = nn.ModuleList(
            nn.Conv2d(given + own, 4 * own, 3, padding=dilation, dilation=dilation)
            for given, own, dilation in [(channels, hidden, 1), (hidden, hidden, 2), (hidden, channels, 1)]
        )

    def forward(self, x: Tensor, state: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
        after = []
        for gates, hidden, cell in zip(self.gates, state[::2], state[1::2], strict=True):
            joined = gates(torch.cat([x, hidden.to(x.dtype)], dim=1))
            # Each gate in its own block of memory: sigmoids of interleaved channels cost as much as the convolution.
            admit, forget, emit, candidate = (each.to(torch.float32, copy=True) for each in joined.chunk(4, dim=1))
            cell = torch.addcmul(forget.sigmoid_() * cell, admit.sigmoid_(), tanh(candidate))
            hidden = (emit.sigmoid_() * tanh(cell)).to(x.dtype)
            after += [hidden, cell]
            x = hidden.relu()
        return hidden, after


class DCNN(Recurrent):
    def __init__(self, setup: Setup, hidden: int = 32) -> None:
        super().__init__(setup)
        self.widths = (hidden, hidden, self.channels)
        self.step = Step(self.channels, hidden)

    def zero_state(self, like: Tensor) -> list[Tensor]:
        return [like.new_zeros(len(like), 72, 72, width).movedim(-1, 1) for width in self.widths for _ in range(2)]
