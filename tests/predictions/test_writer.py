import numpy as np
import pytest
import xarray as xr

import ionoscore
from ionoscore import IonoscoreError


def brighter(window):
    return window.tec * np.float32(1.0371)


@pytest.mark.parametrize("engine", ["netcdf4", "h5netcdf"])
@pytest.mark.parametrize(("packed", "tolerance"), [(False, 0), (True, 0.00502)])
def test_our_files_open_in_xarray(tiny, tmp_path, engine, packed, tolerance):
    path = ionoscore.predict(brighter, tiny, tmp_path / "p.h5", packed=packed, model="Bright")
    window = tiny.windows("test")[7]
    with xr.open_dataset(path, engine=engine) as data:
        assert (data.benchmark, data.model, data.fingerprint) == ("tiny", "Bright", tiny.fingerprint)
        found = data.tec.sel(issue_time=window.issue_time, lead=4, lat=87.5)
        np.testing.assert_allclose(found, brighter(window)[1, 0], rtol=0, atol=tolerance)


def test_packing_fits_a_full_test_set_in_2_gb_and_barely_moves_scores(tiny, tmp_path):
    plain, packed = (ionoscore.predict(brighter, tiny, tmp_path / f"{packed}.h5", packed=packed) for packed in (0, 1))
    assert packed.stat().st_size / 36 * 16_344 < 1.6e9
    rmse = [ionoscore.evaluate(path).sets["test"].overall.rmse.mean for path in (plain, packed)]
    assert rmse[1] == pytest.approx(rmse[0], abs=1e-4)


def test_batches_give_the_same_file_and_no_window_carries_its_target(tiny, tmp_path):
    def forecast(window):
        assert window.target is None
        return brighter(window)

    single = ionoscore.predict(forecast, tiny, tmp_path / "a.h5", sets=["valid", "test"])
    batched = ionoscore.predict(forecast, tiny, tmp_path / "b.h5", sets=["test", "daily", "valid"], batch_size=5)
    assert ionoscore.validate(single) == ["test", "daily", "valid"]
    assert xr.load_dataset(single).identical(xr.load_dataset(batched))


@pytest.mark.parametrize(
    ("forecast", "options", "message"),
    [
        (lambda w: w.tec[0], {}, r"shape \(71, 72\), not \(12, 71, 72\)"),
        (lambda w: ionoscore.to_model_grid(w.tec, w.input_times), {}, "from_model_grid"),
        (lambda w: np.where(w.tec > 9, np.nan, 1), {}, "holds NaN"),
        (lambda w: "cloudy", {}, "not an array"),
        (lambda w: w.tec[0], {"batch_size": 5}, "A batch of forecasts"),
        (lambda w: w.tec + 600, {"packed": True}, "without packing"),
        (brighter, {"sets": "tset"}, "no 'tset' samples"),
        (brighter, {"parameters": -1}, "parameters"),
    ],
)
def test_a_bad_forecast_leaves_the_earlier_file_whole(tiny, tmp_path, forecast, options, message):
    before = ionoscore.predict(brighter, tiny, tmp_path / "p.h5").read_bytes()
    with pytest.raises(IonoscoreError, match=message):
        ionoscore.predict(forecast, tiny, tmp_path / "p.h5", **options)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_forecasts_never_replace_a_benchmark(tiny):
    with pytest.raises(IonoscoreError, match="is a benchmark file"):
        ionoscore.predict(brighter, tiny, tiny.path)
    assert ionoscore.open_benchmark("tiny").fingerprint == tiny.fingerprint
