"""The baseline that training speed is measured against: the three models as plain PyTorch, and a plain loader.

Each function runs the weights of one of our models the obvious way, on all 18 planes with channels first. The tests
also use them as an oracle for the shortcuts that our models take.
"""

import numpy as np
import torch
from torch.nn import functional as F

from ionoscore_baselines.models.layers import drop_path
from ionoscore_baselines.samples import Scaler


class Planes(torch.utils.data.Dataset):
    """Builds every plane of a sample in Python, from scaled maps held in memory."""

    def __init__(self, benchmark, split, setup):
        index, scaler = benchmark.index, Scaler(setup)
        self.maps = scaler.maps(np.array(benchmark.maps()), index.times).numpy()
        self.drivers = scaler.drivers(index.drivers).numpy()
        self.rows = index.map_rows(index.issue_times(split))

    def __len__(self):
        return len(self.rows)

    def __getitem__(self, which):
        inputs, targets = np.split(self.rows[which], 2)
        frames = [[self.maps[row], *(np.full((72, 72), value) for value in self.drivers[row])] for row in inputs]
        return torch.tensor(np.array(frames, np.float32)), torch.tensor(self.maps[targets])


def recurrent(model, planes, step, state):
    outputs = []
    for time in range(23):
        frame, state = step(planes[:, time] if time < 12 else outputs[-1], state)
        outputs.append(frame)
    return head(model, torch.stack(outputs, dim=2))


def head(model, frames):
    return F.conv3d(frames, model.head.weight[..., None, None, None], model.head.bias)[:, 0]


def dcnn(model, planes):
    def step(x, state):
        after = []
        for conv, (hidden, cell) in zip(model.step.gates, state, strict=True):
            i, f, o, g = conv(torch.cat([x, hidden], dim=1)).chunk(4, dim=1)
            cell = f.sigmoid() * cell + i.sigmoid() * g.tanh()
            hidden = o.sigmoid() * cell.tanh()
            after.append((hidden, cell))
            x = hidden.relu()
        return hidden, after

    return recurrent(model, planes, step, [[planes.new_zeros(len(planes), n, 72, 72)] * 2 for n in model.widths])


def swinlstm(model, planes):
    def attend(layer, x):
        x = x.roll((-layer.shift,) * 2, (1, 2)) if layer.shift else x
        x = x.view(-1, 9, 4, 9, 4, 128).transpose(2, 3).reshape(-1, 81, 16, 128)
        q, k, v = layer.qkv(x).view(-1, 81, 16, 3, 4, 32).permute(3, 0, 1, 4, 2, 5)
        scores = q * 32**-0.5 @ k.mT + layer.position_bias[layer.offsets].permute(2, 0, 1)
        scores = scores + layer.mask[:, None] if layer.shift else scores
        x = layer.out((scores.softmax(-1) @ v).transpose(2, 3).flatten(3))
        x = x.view(-1, 9, 9, 4, 4, 128).transpose(2, 3).reshape(-1, 36, 36, 128)
        return x.roll((layer.shift,) * 2, (1, 2)) if layer.shift else x

    def step(frame, state):
        x = out = model.step.norm(model.step.embed(frame).permute(0, 2, 3, 1))
        for block, other in zip(model.step.blocks, (state[0], None, x, None), strict=True):
            normed = block.norm1(out)
            if other is not None:
                normed = block.merge(torch.cat([normed, block.norm1(other)], dim=-1))
            out = out + drop_path(attend(block.attention, normed), block.drop_rate, model.training)
            out = out + drop_path(block.mlp(block.norm2(out)), block.drop_rate, model.training)
        gate = out.sigmoid()
        cell = gate * (state[1] + out.tanh())
        hidden = gate * cell.tanh()
        return model.step.inflate(hidden.permute(0, 3, 1, 2)).sigmoid(), (hidden, cell)

    return recurrent(model, planes, step, [planes.new_zeros(len(planes), 36, 36, 128)] * 2)


def simvpv2(model, planes):
    def stages(layers, x):
        for layer in layers:
            x = torch.nn.Conv2d.forward(layer.conv, x)
            x = F.pixel_shuffle(x, layer.up) if layer.up > 1 else x
            x = F.silu(F.group_norm(x, 2, layer.norm.weight, layer.norm.bias))
        return x

    def chain(layers, x):
        for layer in layers:
            x = torch.nn.Conv2d.forward(layer, x) if isinstance(layer, torch.nn.Conv2d) else layer(x)
        return x

    skip = stages(model.encoder[:1], planes.flatten(0, 1))
    x = stages(model.encoder[1:], skip).reshape(len(planes), 192, 18, 18)
    for block in model.translator:
        normed = block.norm1(x)
        attended = chain(block.attention, normed) + normed
        x = x + drop_path(block.scale1[:, None, None] * attended, block.drop_rate, model.training)
        mixed = chain(block.mlp, block.norm2(x))
        x = block.resize(x + drop_path(block.scale2[:, None, None] * mixed, block.drop_rate, model.training))
    x = stages(model.decoder[3:], stages(model.decoder[:3], x.reshape(-1, 16, 18, 18)) + skip)
    return head(model, model.readout(x).reshape(len(planes), -1, 12, 72, 72))


FORWARD = {"dcnn": dcnn, "swinlstm": swinlstm, "simvpv2": simvpv2}


def loss(output, planes, target):
    return F.mse_loss(output, torch.cat([planes[:, :, 0], target], dim=1)[:, -output.shape[1] :])
