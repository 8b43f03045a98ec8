import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
import pytest

import ionoscore
from archive_servers import http_archive
from ionoscore.benchmark.writer import write_benchmark
from ionoscore.errors import IonoscoreError
from ionoscore.references.iri import Iri
from ionoscore.references.iri_build import PACKAGE, built_iri
from ionoscore.science.times import valid_times

STORM = np.array(["2023-04-24T04"], "datetime64[s]")


@pytest.fixture(scope="module")
def package():
    source = Path(os.environ.get("IONOSCORE_IRI_SOURCE", ""))
    if not (source.is_file() and shutil.which("gfortran")):
        pytest.skip(f"needs gfortran, and IONOSCORE_IRI_SOURCE set to the path of {PACKAGE}")
    return source


@pytest.fixture(scope="module")
def build(package):
    return built_iri(package)


@pytest.fixture
def indices(build, tmp_path):
    return Path(shutil.copytree(build / "index", tmp_path / "índices"))


@pytest.fixture
def two_samples(tiny, tmp_path):
    """A benchmark whose set `two` needs 13 maps."""
    index = replace(tiny.index, added_sets={"two": tiny.index.sets["test"][:2]})
    write_benchmark(tmp_path / "two.h5", tiny.header, index, [tiny.maps()])
    return ionoscore.open_benchmark(tmp_path / "two.h5")


@pytest.mark.parametrize("epoch", ["2021-03-25T12", "2023-04-24T04"])
def test_a_map_is_within_a_twentieth_of_a_tecu_of_iricore(build, shared, epoch):
    (tec,) = Iri().maps(np.array([epoch], "datetime64[s]"))
    difference = tec - np.load(shared / f"reference/iri2020.{epoch}.npy")
    assert np.sqrt(np.mean(difference**2)) < 0.05
    assert np.abs(difference).max() < 0.2


def test_a_killed_run_is_resumed_and_each_frame_is_the_map_of_its_valid_time(cli, build, two_samples, tmp_path):
    arguments = ["reference", "iri2020", "-b", two_samples.path, "--set", "two", "-o", tmp_path / "iri.h5"]
    with subprocess.Popen([sys.executable, "-m", "ionoscore", *arguments]) as command:
        while not (done := {path: path.stat().st_mtime_ns for path in build.glob("maps/*/2010*.f32")}):
            with pytest.raises(subprocess.TimeoutExpired):
                command.wait(0.02)
        command.kill()
    cli(*arguments)
    assert {path: path.stat().st_mtime_ns for path in done} == done
    assert len(list(build.glob("maps/*/2010*.f32"))) == 13
    with h5py.File(tmp_path / "iri.h5") as file:
        assert file.attrs["model"] == "IRI 2020"
        assert "to 2024-06-17" in file.attrs["source"]
        for forecast, times in zip(file["tec"], valid_times(two_samples.index.sets["two"]), strict=True):
            np.testing.assert_array_equal(forecast, Iri().maps(times))


def test_a_date_past_the_indices_is_refused_until_newer_ones_are_given(indices):
    late = np.array(["2024-06-18T12"], "datetime64[s]")
    with pytest.raises(IonoscoreError, match=r"to 2024-06-17.*2024-06-18.*--indices"):
        Iri().maps(late)
    with (indices / "apf107.dat").open("a") as file:
        file.write(" 24  6 18  7  7  7  7  7  7  7  7  7-11170.0193.7168.4\n")
        file.write(" 24  6 19  7  7-11-11-11-11-11-11-11-11-11.1193.7168.4\n")
    newer = Iri(indices)
    assert 20 < newer.maps(late).mean() < 40
    assert "to 2024-06-18" in str(newer.indices)


def test_other_indices_give_their_own_map_and_not_the_cached_one(indices):
    usual = Iri().maps(STORM)
    path = indices / "apf107.dat"
    lines = path.read_text().splitlines(keepends=True)
    path.write_text("".join(x[:9] + "  3" * 9 + x[36:] if x.startswith(" 23  4 2") else x for x in lines))
    assert np.abs(Iri(indices).maps(STORM) - usual).max() > 1


def test_indices_with_windows_line_ends_and_a_byte_order_mark_are_the_same_indices(indices):
    for path in indices.iterdir():
        path.write_text("\ufeff" + path.read_text() + "\n\n", "utf-8", newline="\r\n")
    assert Iri(indices).indices.digest == Iri().indices.digest


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("apf107.dat", lambda text: text[:55] + text[110:], "row 2: expected the indices of 1958-01-02"),
        ("apf107.dat", lambda text: text[:-4], "expected the indices of 2024-06-17"),
        ("apf107.dat", lambda text: "<html>Not found</html>", "row 1"),
        ("ig_rz.dat", lambda text: text[:-200], "not a whole copy"),
        ("ig_rz.dat", lambda text: "", "not a whole copy"),
    ],
)
def test_damaged_indices_are_refused(indices, name, change, message):
    (indices / name).write_text(change((indices / name).read_text()))
    with pytest.raises(IonoscoreError, match=message):
        Iri(indices)


def test_a_download_is_announced_and_two_first_runs_at_once_build_once(package, tmp_path, monkeypatch):
    monkeypatch.setenv("IONOSCORE_HOME", str(tmp_path / ("a long földer name " * 8) / ("and more " * 14)))
    with http_archive(tmp_path / "served") as server:
        server.put(PACKAGE, package.read_bytes())
        monkeypatch.setenv("IONOSCORE_IRI_SOURCE", f"{server.url}/{PACKAGE}")
        code = [sys.executable, "-c", "from ionoscore.references.iri import Iri; Iri()"]
        commands = [subprocess.Popen(code, stderr=subprocess.PIPE, text=True) for _ in range(2)]
        said = "".join(command.communicate()[1] for command in commands)
    assert [command.returncode for command in commands] == [0, 0]
    assert server.names == [PACKAGE]
    assert f"Downloading the IRI-2020 source once (3.6 MB) from {server.url}" in said
    assert Iri().maps(STORM).min() > 0


def test_another_source_package_is_never_compiled(cli, package, tiny, tmp_path, monkeypatch):
    monkeypatch.setenv("IONOSCORE_HOME", str(tmp_path))
    (tmp_path / PACKAGE).write_bytes(package.read_bytes()[:-1] + b"\1")
    result = cli(
        "reference", "iri2020", "-b", tiny.path, "-o", tmp_path / "x", "--source", tmp_path / PACKAGE, status=1
    )
    assert "SHA-256" in result.stderr and "Compiling" not in result.stderr


def test_without_gfortran_the_remedy_is_given(cli, tiny, tmp_path, monkeypatch):
    monkeypatch.setenv("IONOSCORE_HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    result = cli(
        "reference", "iri2020", "-b", tiny.path, "-o", tmp_path / "x", "--source", tmp_path / PACKAGE, status=1
    )
    assert "apt install gfortran" in result.stderr
