"""A depthwise convolution that stays on oneDNN's fast kernels when it is wide or dilated."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d, pad


class Depthwise(nn.Conv2d):
    """Keeps the size of its input, with zero padding."""

    def __init__(self, width: int, size: int, dilation: int = 1) -> None:
        super().__init__(width, width, size, padding=dilation * (size // 2), dilation=dilation, groups=width)

    def forward(self, input: Tensor) -> Tensor:
        if not input.is_cpu or self.kernel_size[0] <= 3:
            return super().forward(input)
        weight = self.weight.to(input.dtype)
        return _Wide.apply(input, weight, self.bias, self.dilation[0])  # type: ignore[no-untyped-call]


def _convolve(x: Tensor, weight: Tensor, bias: Tensor | None, dilation: int) -> Tensor:
    # Left to pad this much by itself, oneDNN falls back to a kernel ten times slower.
    return conv2d(pad(x, [dilation * (weight.shape[-1] // 2)] * 4), weight, bias, dilation=dilation, groups=len(weight))


class _Wide(torch.autograd.Function):
    """oneDNN has no fast weight gradient past 3 x 3, so both gradients are written as forward convolutions."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, bias: Tensor, dilation: int) -> Tensor:
        ctx.save_for_backward(x, weight)
        ctx.dilation = dilation
        return _convolve(x, weight, bias, dilation)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        x, weight = ctx.saved_tensors
        reach = ctx.dilation * (weight.shape[-1] // 2)
        # Each sample's output gradient is the kernel that slides over its input.
        each = [
            conv2d(sample, kernel[:, None], stride=ctx.dilation, padding=reach, groups=len(weight))
            for sample, kernel in zip(x.split(1), grad.contiguous(), strict=True)
        ]
        weight_grad = torch.cat(each).sum(0)[:, None]
        return _convolve(grad, weight.flip(2, 3), None, ctx.dilation), weight_grad, grad.sum((0, 2, 3)), None
