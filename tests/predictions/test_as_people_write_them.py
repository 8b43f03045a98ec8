"""Each of these files holds the same forecast, and so gives the same scores."""

import h5py
import hdf5plugin
import netCDF4
import numpy as np
import pytest
import xarray as xr

import ionoscore
from forecasts import LAT, LEAD, LON, noisy_persistence, write_h5py
from ionoscore.predictions import slabs
from oracles import numbers


def all_scores(path, benchmark=None):
    return numbers(ionoscore.evaluate(path, benchmark, detail=True).model_dump())


@pytest.fixture(scope="module")
def clean(data, tmp_path_factory):
    return pytest.approx(all_scores(write_h5py(tmp_path_factory.mktemp("clean") / "p.h5", data)), abs=1e-6)


def with_meridian(data, start):
    data = data.assign_coords(lon=(data.lon - start) % 360 + start).sortby("lon")
    return xr.concat([data, (data.isel(lon=[0]) + 3).assign_coords(lon=[start + 360])], "lon", combine_attrs="override")


def with_extras(data):
    extra = (data.isel(issue_time=[0, 1]) * np.nan).assign_coords(issue_time=np.array(["1999", "2031"], "M8[ns]"))
    return xr.concat([data, extra], "issue_time", combine_attrs="override").roll(issue_time=9, roll_coords=True)


ARRANGEMENTS = {
    "as it is": lambda d: d,
    "shuffled times": lambda d: d.isel(issue_time=np.random.default_rng(0).permutation(d.sizes["issue_time"])),
    "extra times with NaN": with_extras,
    "hourly leads": lambda d: d.reindex(lead=np.arange(0, 49)),
    "leads backwards": lambda d: d.sortby("lead", ascending=False),
    "south first": lambda d: d.sortby("lat"),
    "from Greenwich": lambda d: d.assign_coords(lon=d.lon % 360).sortby("lon"),
    "both 180s": lambda d: with_meridian(d, -180),
    "0 and 360": lambda d: with_meridian(d, 0),
    "lead first": lambda d: d.transpose("lead", "issue_time", "lon", "lat"),
    "lead last": lambda d: d.transpose("issue_time", "lat", "lon", "lead"),
    "spelt out": lambda d: d.rename(lat="latitude", lon="longitude", tec="TEC"),
    "timedeltas": lambda d: d.assign_coords(lead=LEAD.astype("m8[h]").astype("m8[ns]")),
    "float64": lambda d: d.astype("f8", keep_attrs=True),
    "float32 grid": lambda d: d.assign_coords(lat=LAT.astype("f4"), lon=LON.astype("f4")),
    "times as text": lambda d: d.assign_coords(issue_time=np.datetime_as_string(d.issue_time.values, "m", "UTC")),
}


@pytest.mark.parametrize("engine", ["netcdf4", "h5netcdf"])
@pytest.mark.parametrize("arrange", ARRANGEMENTS.values(), ids=ARRANGEMENTS)
def test_xarray_in_any_arrangement(data, clean, tmp_path, engine, arrange):
    arranged = arrange(data)
    encoding = {name: {"zlib": True, "complevel": 1} for name in arranged} if engine == "h5netcdf" else {}
    arranged.to_netcdf(tmp_path / "p.nc", engine=engine, encoding=encoding)
    assert all_scores(tmp_path / "p.nc") == clean


ENCODINGS = [
    {"tec": {"zlib": True, "complevel": 1}},
    {"tec": {"chunksizes": (5, 5, 30, 30), "zlib": True, "shuffle": False, "complevel": 1}},
    {"tec": {"chunksizes": (7, 1, 71, 72), "fletcher32": True}},
    {"tec": {"_FillValue": -9999.0}},
    {"tec": {"dtype": "i2", "scale_factor": 0.125, "add_offset": 100.0, "_FillValue": -32768, "zlib": True}},
    {"issue_time": {"units": "days since 1858-11-17", "dtype": "f8"}},
    {"issue_time": {"units": "hours since 1900-01-01 00:00:00", "calendar": "gregorian", "dtype": "i4"}},
    {"issue_time": {"units": "nanoseconds since 1970-01-01", "dtype": "i8"}},
    {"issue_time": {"units": "minutes since 2010-01-01T05:30:00+05:30"}},
]


@pytest.mark.parametrize("encoding", ENCODINGS, ids=str)
def test_netcdf4_in_any_encoding(data, clean, tmp_path, encoding):
    data.to_netcdf(tmp_path / "p.nc", engine="netcdf4", encoding=encoding)
    assert all_scores(tmp_path / "p.nc") == clean


def seconds(data):
    return data.issue_time.values.astype("M8[s]").astype("i8")


def texts(data, hours=0, suffix=""):
    local = data.issue_time.values.astype("M8[s]") + np.timedelta64(hours, "h")
    return np.array([f"{time}{suffix}" for time in local], "S")


PLAIN = {
    "big-endian": lambda d: {"tec": d.tec.values.astype(">f4"), "lat": LAT.astype(">f8")},
    "big-endian gzip": lambda d: {"tec": d.tec.values.astype(">f8"), "storage": {"compression": 1, "shuffle": True}},
    "float16": lambda d: {"tec": d.tec.values.astype("f2")},
    "automatic gzip chunks": lambda d: {"storage": {"compression": "gzip", "compression_opts": 1}},
    "lzf": lambda d: {"storage": {"compression": "lzf"}},
    "zstd": lambda d: {"storage": dict(hdf5plugin.Zstd())},
    "time series chunks": lambda d: {"storage": {"chunks": (36, 12, 2, 2), "compression": 1}},
    "bytes and arrays": lambda d: {"attrs": {"benchmark": np.array([b"tiny"]), "format_version": np.array([1.0])}},
    "padded text": lambda d: {"attrs": {"benchmark": np.bytes_(b"tiny  "), "format_version": "1", "model": 7}},
    "notes of their own": lambda d: {"attrs": {**d.attrs, "parameters": "lr=0.001", "source": "long " * 999}},
    "version as text": lambda d: {"attrs": {**d.attrs, "format_version": "1.0"}},
    "bare hour": lambda d: {"issue_time": seconds(d) - 7200, "time_units": "seconds since 1970-01-01T02"},
    "two spaces": lambda d: {"issue_time": seconds(d) - 7200, "time_units": "seconds since 1970-01-01  02:00:00"},
    "Z": lambda d: {"issue_time": texts(d, suffix="Z")},
    "offset": lambda d: {"issue_time": texts(d, 8, "+08:00").astype(h5py.string_dtype())},
    "float32 seconds": lambda d: {"issue_time": seconds(d).astype("f4")},
    "local origin": lambda d: {"issue_time": seconds(d), "time_units": b"Seconds since 1970-1-1 02:00:00 +02:00"},
    "column-major": lambda d: {"tec": d.tec.values.T, "lat": LAT[None], "lon": LON[:, None], "lead": LEAD[None] * 1.0},
}


@pytest.mark.parametrize("changes", PLAIN.values(), ids=PLAIN)
def test_h5py_in_any_type(data, clean, tmp_path, changes):
    assert all_scores(write_h5py(tmp_path / "p.h5", data, **changes(data))) == clean


@pytest.mark.parametrize("fill", [1e20, 100.5])
def test_a_fill_value_that_the_integers_cannot_hold_marks_nothing(data, clean, tmp_path, fill):
    with h5py.File(write_h5py(tmp_path / "p.h5", data, tec=(8 * data.tec.values).astype("i2")), "a") as file:
        file["tec"].attrs.update(scale_factor=0.125, missing_value=fill)
    assert all_scores(tmp_path / "p.h5") == clean


def test_matlab_v73(data, clean, tmp_path):
    """hdf5storage writes MATLAB's format: a user block, reversed axes, row vectors and text as UTF-16 variables."""
    import hdf5storage

    variables = {name: data[name].values for name in ("tec", "lead", "lat", "lon")}
    times = texts(data).astype("U")[:, None]
    hdf5storage.savemat(str(tmp_path / "p.mat"), variables | {"issue_time": times, "benchmark": "tiny"})
    assert all_scores(tmp_path / "p.mat") == clean


def test_a_user_block_before_contiguous_data(data, clean, tmp_path):
    with (
        h5py.File(write_h5py(tmp_path / "a.h5", data)) as a,
        h5py.File(tmp_path / "b.h5", "w", userblock_size=512) as b,
    ):
        for name in a:
            a.copy(name, b)
    assert all_scores(tmp_path / "b.h5", "tiny") == clean


def test_netcdf_as_fortran_writes_it(data, clean, tmp_path):
    with netCDF4.Dataset(tmp_path / "p.nc", "w", format="NETCDF4_CLASSIC") as file:
        file.benchmark = "tiny"
        for name, size in {"x": 72, "y": 71, "step": 12, "record": None, "letters": 19}.items():
            file.createDimension(name, size)
        for name, axis in ("lon", "x"), ("lat", "y"), ("lead", "step"):
            file.createVariable(name, "f4", [axis])[:] = data[name].values
        file["lead"][:], file["lead"].units = LEAD / 24, "days"
        file.createVariable("issue_time", "S1", ["record", "letters"])[:] = texts(data).view("S1").reshape(-1, 19)
        file.createVariable("tec", "f4", ["record", "step", "x", "y"])[:] = data.tec.values.swapaxes(2, 3)
    assert all_scores(tmp_path / "p.nc") == clean


def test_a_read_only_folder_with_spaces_and_accents(data, clean, tmp_path):
    folder = tmp_path / "prévisions de Zoë"
    folder.mkdir()
    path = write_h5py(folder / "résultat final.h5", data)
    path.chmod(0o444), folder.chmod(0o555)
    assert all_scores(path) == clean
    assert list(folder.iterdir()) == [path]


def test_names_settle_axes_of_equal_length(tiny, tmp_path):
    twelve = noisy_persistence(tiny, "valid")
    twelve.transpose("lead", "issue_time", ...).to_netcdf(tmp_path / "named.nc")
    assert all_scores(tmp_path / "named.nc") == all_scores(write_h5py(tmp_path / "in order.h5", twelve))
    with pytest.raises(ionoscore.IonoscoreError, match="cannot be told apart"):
        ionoscore.evaluate(write_h5py(tmp_path / "p.h5", twelve, tec=twelve.tec.values.T))


@pytest.mark.parametrize("chunks", [(30, 5, 20, 20), (36, 1, 71, 72), (3, 12, 71, 72)])
def test_slabs_too_large_for_memory_are_read_in_parts(data, clean, tmp_path, monkeypatch, chunks):
    monkeypatch.setattr(slabs, "WHOLE_LEADS_BYTES", 1)
    monkeypatch.setattr(slabs, "MAX_SLAB_BYTES", 2_000_000)
    monkeypatch.setattr(slabs, "TILE_SAMPLES", 7)
    assert all_scores(write_h5py(tmp_path / "p.h5", data, storage={"chunks": chunks, "compression": 1})) == clean
