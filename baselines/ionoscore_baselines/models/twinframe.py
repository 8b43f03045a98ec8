"""TwinFrame: correct yesterday's map, from views of the past day that follow the Sun and that turn with the Earth.

Each lead is a small image problem of its own, with the inputs lined up to its valid time, so that all leads teach the
same weights. The networks work on a coarse grid with one column for each hour of local time, where turning with the
Earth is a roll by one column an hour. Fine detail comes from the input maps.
"""

from typing import Annotated

import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import Field, NonNegativeFloat, PositiveInt
from torch import Tensor, nn
from torch.nn import functional as F

from ionoscore.science.grid import LAT, LON, MODEL_SHAPE, to_model_grid
from ionoscore.science.sphere import geomagnetic_latitude, subsolar_point
from ionoscore.science.times import DAY, N_INPUTS, N_LEADS, STEP_HOURS
from ionoscore_baselines.model import Inputs, Model, Setup
from ionoscore_baselines.samples import Scaler

ROWS, HOURS = 36, 24
VIEWS, PLANES, LEARNED_PLANES, CODE = 22, 10, 4, 32
USUAL = {"dst": (0.0, 50.0), "ap": (7.0, 10.0), "ae": (150.0, 200.0), "bz": (0.0, 5.0)}
"""A centre and a spread for the drivers whose range is set by a few storms. The others go by their range."""
USUAL_TEC = 25.0
NOON = np.datetime64("1970-01-01T12", "s")


class TwinFrame(Model):
    rows_down: Tensor
    rows_up: Tensor
    columns_down: Tensor
    columns_up: Tensor
    sun: Tensor
    earth: Tensor
    declination: Tensor
    periods: Tensor
    driver_map: Tensor

    def __init__(
        self,
        setup: Setup,
        members: Annotated[int, Field(ge=1, le=N_LEADS)],
        width: PositiveInt,
        dropout: Annotated[float, Field(ge=0, lt=1)],
        driver_noise: NonNegativeFloat,
        mirror: bool,
    ) -> None:
        super().__init__(setup)
        self.driver_noise, self.mirror = driver_noise, mirror
        scaler = Scaler(setup)
        self.tec_min, self.tec_span = scaler.tec_min, scaler.tec_span or 1.0
        for name, value in _resamplers().items():
            self.register_buffer(name, value, persistent=False)
        for name, value in self._constants(scaler).items():
            self.register_buffer(name, value, persistent=False)

        conditions = self.periods.shape[1] * len(setup.drivers) + 1
        self.members = nn.ModuleList(Member(width, conditions, dropout) for _ in range(members))
        self.learned = nn.Parameter(0.1 * torch.randn(LEARNED_PLANES, ROWS // 2, HOURS))
        """What is special about each place, beyond the dipole."""
        self.skip = nn.Parameter(torch.zeros(N_LEADS, VIEWS))

    def forward(self, inputs: Inputs) -> Tensor:
        def exactly() -> torch.autocast:  # Only the networks can do with bfloat16.
            return torch.autocast(inputs.tec.device.type, enabled=False)

        with exactly():
            # A dipole looks the same from the other hemisphere, half a day and half a year later.
            mirrored = (torch.rand_like(inputs.tec[:, 0, 0, 0]) < 0.5) & (self.training and self.mirror)
            tec = _mirror(inputs.tec, mirrored) * self.tec_span + self.tec_min
            level = tec.mean((1, 2, 3), keepdim=True).clamp(min=0.1)
            tec = tec / level
            views = _views(self._coarse(tec))
            planes = torch.cat([views, self._planes(inputs.issue_time, mirrored)], dim=2)
            conditions = self._conditions(inputs.drivers, level)
        answers = self._ask(planes.flatten(0, 1), conditions.flatten(0, 1)).float().unflatten(0, (-1, N_LEADS))
        with exactly():
            offset, gain, blend = answers.unbind(2)
            offset = offset + (views * self.skip[..., None, None]).sum(2)
            offset, gain, blend = (self.rows_up @ each @ self.columns_up for each in (offset / 4, gain / 4, blend))
            forecast = level * (offset + (1 + gain) * tec + blend * (tec.mean(1, keepdim=True) - tec))
            return (_mirror(forecast, mirrored).clamp(min=0) - self.tec_min) / self.tec_span

    def loss(self, output: Tensor, inputs: Inputs, target: Tensor) -> Tensor:
        """The leaderboard's metric: the mean per-frame RMSE, in TECU."""
        return self.tec_span * ((output - target).square().mean((2, 3)) + 1e-12).sqrt().mean()

    def _ask(self, planes: Tensor, conditions: Tensor) -> Tensor:
        """The members' mean. In training each frame goes to one member, so that their errors stay their own."""
        frames = torch.arange(len(planes), device=planes.device)
        if not self.training:
            return torch.stack([member(planes, conditions, frames % N_LEADS) for member in self.members]).mean(0)
        order = torch.rand_like(planes[:, 0, 0, 0]).argsort()
        shares = zip(self.members, order.tensor_split(len(self.members)), strict=True)
        answers = torch.cat([member(planes[own], conditions[own], own % N_LEADS) for member, own in shares])
        return answers[order.argsort()]

    def _coarse(self, maps: Tensor) -> Tensor:
        return self.rows_down @ maps @ self.columns_down

    def _planes(self, issue_time: Tensor, mirrored: Tensor) -> Tensor:
        """(batch, 12, planes, rows, hours): where each cell lies at the valid time, on the Earth and under the Sun."""
        leads = STEP_HOURS * torch.arange(1, N_LEADS + 1, device=issue_time.device)
        past_noon = (issue_time // 3600 + 12 * ~mirrored)[:, None] + leads
        learned = F.interpolate(self.learned[None], (ROWS, HOURS), mode="bilinear") * ~mirrored[:, None, None, None]
        earth = torch.cat([self.earth.expand(len(learned), -1, -1, -1), learned], dim=1)

        day = issue_time // 86400 % len(self.declination)  # The table spans four years, one of them a leap year.
        declination = (self.declination[day] * (1 - 2 * mirrored.int()))[:, None, None, None]
        north, noonward = self.sun[:1], self.sun[1:2]
        zenith = north * declination.sin() + noonward * declination.cos()
        sun = torch.cat([self.sun.expand(len(day), -1, -1, -1), zenith, 3 * north * declination], dim=1)
        return torch.cat([_roll(earth[:, None], past_noon[..., None]), _for_each_lead(sun)], dim=2)

    def _conditions(self, drivers: Tensor, level: Tensor) -> Tensor:
        """(batch, 12, conditions): the drivers' means over some periods, and the level of TEC."""
        gain, offset = self.driver_map
        means = torch.einsum("lpt,btd->blpd", self.periods, (drivers * gain + offset).asinh()).flatten(2)
        conditions = torch.cat([means, _for_each_lead((level.flatten(1) / USUAL_TEC).log())], dim=2)
        # Exact values would tell the network which of the training days it is looking at.
        return conditions + self.training * self.driver_noise * torch.randn_like(conditions[:, :1])

    def _constants(self, scaler: Scaler) -> dict[str, Tensor]:
        def at_noon(*fields: NDArray[np.float64]) -> Tensor:
            maps = to_model_grid(np.array(fields, np.float32), np.full(len(fields), NOON))
            return self._coarse(torch.from_numpy(maps))

        lon, lat = np.meshgrid(np.radians(LON), np.radians(LAT))
        magnetic = np.radians(geomagnetic_latitude())
        tilt = 20 * (np.roll(magnetic, -1, axis=1) - np.roll(magnetic, 1, axis=1))

        # Yesterday's map of a lead holds the effects of the hours before it, which the forecast must take out.
        age = torch.arange(N_LEADS)[:, None] - torch.arange(N_INPUTS)
        spans = [
            torch.eye(N_INPUTS)[span].mean(0) for span in (slice(-1, None), slice(-3, None), slice(None), slice(3))
        ]
        before = (-age / 1.5).masked_fill(age < 0, -torch.inf).softmax(dim=1)

        limits = zip(self.setup.drivers, scaler.driver_min, scaler.driver_span, strict=True)
        usual = [(low, span, *USUAL.get(name, (low + span / 2, span / 2 or 1))) for name, low, span in limits]
        low, span, centre, spread = torch.tensor(usual, dtype=torch.float32).reshape(-1, 4).T
        return {
            "sun": at_noon(np.sin(lat), np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon)),
            "earth": at_noon(np.sin(magnetic), np.cos(2 * magnetic), np.cos(6 * magnetic), 3 * (magnetic - lat), tilt),
            "declination": torch.from_numpy(subsolar_point(NOON + DAY * np.arange(1461))[0]).float(),
            "periods": torch.stack([*(each.expand(N_LEADS, -1) for each in spans), before], dim=1),
            "driver_map": torch.stack([span / spread, (low - centre) / spread]),
        }


class Member(nn.Module):
    """A U-Net over the whole globe. It gives an offset, a gain on yesterday's map and a blend to the day's mean."""

    def __init__(self, width: int, conditions: int, dropout: float) -> None:
        super().__init__()
        self.dropout = nn.Dropout2d(dropout)
        self.lead, self.condition = nn.Embedding(N_LEADS, CODE), nn.Linear(conditions, CODE)
        self.stem, self.head = nn.Conv2d(VIEWS + PLANES + LEARNED_PLANES, width, 1), nn.Conv2d(width, 3, 1)
        self.blocks = nn.ModuleList(Block(width * each, dropout) for each in (1, 2, 2, 2, 2, 1))
        self.downs = nn.ModuleList(nn.Conv2d(width * each, 2 * width, 2, 2) for each in (1, 2))
        self.ups = nn.ModuleList(nn.ConvTranspose2d(2 * width, width * each, 2, 2) for each in (1, 2))
        for weight in self.head.parameters():
            nn.init.zeros_(weight)  # Start as persistence.

    def forward(self, planes: Tensor, conditions: Tensor, lead: Tensor) -> Tensor:
        code = F.silu(self.lead(lead) / 2 + self.condition(conditions))
        fine = self.blocks[0](self.stem(self.dropout(planes).contiguous(memory_format=torch.channels_last)), code)
        middle = self.blocks[1](self.downs[0](fine), code)
        coarse = self.blocks[3](self.blocks[2](self.downs[1](middle), code), code)
        middle = self.blocks[4](middle + self.ups[1](coarse), code)
        return self.head(self.blocks[5](fine + self.ups[0](middle), code))


class Block(nn.Module):
    """A residual convolution that wraps in longitude. The lead, the drivers and the global mean modulate it."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.spatial, self.mix = nn.Conv2d(width, width, 3, padding=(1, 0)), nn.Conv2d(width, width, 1)
        self.modulation, self.globe = nn.Linear(CODE, 2 * width), nn.Linear(width, width)
        self.dropout = nn.Dropout2d(dropout)
        for weight in self.modulation.parameters():
            nn.init.zeros_(weight)

    def forward(self, x: Tensor, code: Tensor) -> Tensor:
        gain, shift = self.modulation(code)[..., None, None].chunk(2, dim=1)
        shift = shift + self.globe(x.mean((2, 3)))[..., None, None]
        features = self.spatial(torch.cat([x[..., -1:], x, x[..., :1]], dim=-1))
        return x + self.mix(self.dropout(F.silu(torch.addcmul(shift, features, 1 + gain))))


def _views(tec: Tensor) -> Tensor:
    """(batch, 12, rows, hours) to (batch, leads, views, rows, hours), each view lined up with its lead's valid time.

    The day splits into a mean that follows the Sun, a mean that turns with the Earth, and the weather that is left.
    The day's last maps against its first tell how today differs from yesterday.
    """
    steps = torch.arange(N_INPUTS, device=tec.device)
    turn = STEP_HOURS * steps
    sun_mean = tec.mean(1, keepdim=True)
    anomaly = 4 * (tec - sun_mean)
    on_earth = _roll(anomaly, -turn)
    earth_mean = on_earth.mean(1, keepdim=True)
    weather = on_earth - earth_mean
    ends, near = [-1, 0, -2, 1], torch.stack([steps.roll(by) for by in (2, 1, -1, -2)], dim=1)
    sun_ends = _roll(weather, turn)[:, ends]

    earth_fixed = torch.cat([_for_each_lead(torch.cat([earth_mean, weather[:, ends]], dim=1)), weather[:, near]], dim=2)
    half_way = _roll(sun_ends[:, None, :2], steps[:, None] + 1)
    sun_fixed = [_for_each_lead(torch.cat([sun_mean - 1, sun_ends], dim=1)), anomaly[:, near]]
    yesterday = torch.stack([anomaly, tec - 1], dim=2)
    return torch.cat([_roll(earth_fixed, turn[:, None]), half_way, *sun_fixed, yesterday], dim=2)


def _for_each_lead(values: Tensor) -> Tensor:
    return values[:, None].expand(-1, N_LEADS, *values.shape[1:])


def _roll(maps: Tensor, hours: Tensor) -> Tensor:
    """Turn each map east by its own number of columns; `hours` broadcasts against the leading axes."""
    columns = (torch.arange(HOURS, device=maps.device) - hours[..., None, None]) % HOURS
    maps, columns = torch.broadcast_tensors(maps, columns)
    return maps.gather(-1, columns)


def _mirror(maps: Tensor, which: Tensor) -> Tensor:
    """Swap north and south in some samples, keeping the model grid's repeated first row."""
    return torch.where(which[:, None, None, None], torch.cat([maps[:, :, -1:], maps[:, :, 1:].flip(2)], dim=2), maps)


def _resamplers() -> dict[str, Tensor]:
    """Matrices between the model grid and the coarse one: cubic in latitude, and by wavenumber around the globe."""

    def rows(old: int, new: int) -> Tensor:
        return F.interpolate(torch.eye(old)[None, None], (new, old), mode="bicubic", antialias=True)[0, 0]

    def columns(old: int, new: int) -> Tensor:
        return torch.fft.irfft(torch.fft.rfft(torch.eye(old), norm="forward")[:, : HOURS // 2], new, norm="forward")

    return {
        "rows_down": rows(MODEL_SHAPE[0], ROWS),
        "rows_up": rows(ROWS, MODEL_SHAPE[0]),
        "columns_down": columns(MODEL_SHAPE[1], HOURS),
        "columns_up": columns(HOURS, MODEL_SHAPE[1]),
    }
