"""Average the per-frame table over each slice."""

from typing import Any

import numpy as np

from ionoscore.science.activity import SUPERINTENSE_DST
from ionoscore.scoring import detail
from ionoscore.scoring.detail import METRES_PER_TECU, Residuals
from ionoscore.scoring.frames import Frames, Values
from ionoscore.scoring.slices import Slice, Slices, by_lead
from ionoscore_schema.scores import Measures, PhaseSummary, SetScores, SolarSummary, Spread, StormSummary, Summary


def summarise(frames: Frames, slices: Slices, residuals: Residuals | None, *, validation: bool) -> SetScores:
    def leads(part: Slice) -> dict[int, Summary]:
        return {hours: Summary(**_fields(frames, lead)) for hours, lead in by_lead(part).items()}

    phases = {name: _fields(frames, part) for name, part in slices.storm_phase.items()}
    quiet = phases["quiet"]["rmse"].mean if "quiet" in phases else 0
    return SetScores(
        samples=len(frames.issue_times),
        validation=validation,
        overall=Summary(**_fields(frames, slices.overall)),
        pooled=Summary(**_fields(frames.pooled(), np.arange(len(frames.issue_times)))),
        lead=leads(slices.overall),
        solar={name: SolarSummary(**_fields(frames, part), lead=leads(part)) for name, part in slices.solar.items()},
        storm_phase={
            name: PhaseSummary(**fields, rmse_increase=fields["rmse"].mean / quiet - 1 if quiet else None)
            for name, fields in phases.items()
        },
        storms=[
            StormSummary(
                time=storm.time,
                dst=storm.dst,
                superintense=storm.dst <= SUPERINTENSE_DST,
                phases={name: Summary(**_fields(frames, part)) for name, part in parts.items()},
            )
            for storm, parts in slices.storms.items()
        ],
        measures=residuals and _measures(frames, residuals),
    )


def _spread(values: Values) -> Spread:
    return Spread(mean=float(values.mean()), std=float(values.std()))


def _fields(frames: Frames, part: Slice) -> dict[str, Any]:
    spreads = {name: _spread(getattr(frames, name).take(part)) for name in ("rmse", "r2", "ssim", "bias")}
    persistence = float(frames.persistence_rmse.take(part).mean())
    skill = 1 - spreads["rmse"].mean / persistence if persistence else None
    return {"count": len(part), **spreads, "persistence_rmse": persistence, "skill": skill}


def _measures(frames: Frames, residuals: Residuals) -> Measures:
    def rmse(measure: int, first_lead: int = 0) -> Spread:
        return _spread(np.sqrt(frames.measures[:, first_lead:, measure]))

    return Measures(
        area_rmse=rmse(detail.AREA),
        geomagnetic_rmse={"low": rmse(detail.LOW), "middle": rmse(detail.MIDDLE), "high": rmse(detail.HIGH)},
        day_rmse=rmse(detail.DAY),
        night_rmse=rmse(detail.NIGHT),
        change_rmse=rmse(detail.CHANGE, first_lead=1),
        range_error_p95=METRES_PER_TECU * residuals.percentile(95),
        range_error_p99=METRES_PER_TECU * residuals.percentile(99),
    )
