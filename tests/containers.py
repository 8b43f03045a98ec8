"""Fixtures for tests on a real Docker engine. Images are made from this machine's files, so nothing is pulled.

A test module imports the ones it uses: `from containers import base_image, build_entry, engine`.
"""

import hashlib
import io
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import textwrap
from importlib import metadata
from pathlib import Path

import docker
import pytest
from filelock import FileLock
from packaging.requirements import Requirement

from ionoscore.replay.scaffold import scaffold

STDLIB = f"usr/local/lib/python{sysconfig.get_python_version()}"
UNUSED = re.compile(
    r"\.opt-\d\.pyc$|\.(a|h|pyi)$|EXTERNALLY-MANAGED|_tkinter"
    r"|^(site-packages|test|idlelib|tkinter|lib2to3|ensurepip|config-[^/]*|torch/(include|test)|numpy/.*tests|\.\.)/"
)


@pytest.fixture(scope="session")
def engine():
    """A client of the engine named for tests, which `ionoscore run` then also uses. No other engine is ever touched."""
    address = os.environ.get("IONOSCORE_TEST_ENGINE")
    if not address:
        reason = "needs a Docker engine: export IONOSCORE_TEST_ENGINE=$(.ci/engine start /tmp/engine)"
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DOCKER_HOST", address)
        yield docker.DockerClient(address, timeout=600)


@pytest.fixture(scope="session")
def base_image(engine):
    """The name of an image with sh, perl, this Python, pip and numpy."""
    return local_image(engine, ["numpy", "pip"])


@pytest.fixture(scope="session")
def build_entry(engine, base_image):
    """A function from the text of a model.py, and any more lines of Dockerfile, to the ID of an entry's image."""
    with tempfile.TemporaryDirectory() as folder:
        scaffold(folder)
        scaffolded = build(engine, path=folder, buildargs={"BASE": base_image})

    def with_model(source, more=""):
        files = {"model.py": textwrap.dedent(source), "Dockerfile": f"FROM {scaffolded}\nCOPY model.py .\n{more}"}
        with tempfile.TemporaryDirectory() as folder:
            for name, text in files.items():
                Path(folder, name).write_text(text)
            return build(engine, path=folder)

    return with_model


def build(engine, **options):
    return engine.images.build(network_mode="none", forcerm=True, use_config_proxy=False, **options)[0].id


def local_image(engine, requirements):
    """An image with these installed packages and all that they require. The engine keeps it for later test runs."""
    packages = _with_dependencies(requirements)
    recipe = [
        sys.version,
        Path(__file__).read_text(),
        sorted((name, found.version) for name, found in packages.items()),
    ]
    repository, tag = "ionoscore-test-base", hashlib.sha256(repr(recipe).encode()).hexdigest()[:12]
    with FileLock(Path(tempfile.gettempdir(), f"{repository}-{tag}.lock")):
        if not engine.images.list(f"{repository}:{tag}"):
            with tempfile.TemporaryFile() as archive:
                _write_root(archive, packages.values())
                archive.seek(0)
                settings = ["ENV PATH=/usr/local/bin:/bin PIP_NO_INDEX=1 PIP_DISABLE_PIP_VERSION_CHECK=1"]
                engine.api.import_image_from_data(archive, repository, tag, changes=settings)
    return f"{repository}:{tag}"


def _with_dependencies(requirements):
    packages, waiting = {}, list(requirements)
    while waiting:
        wanted = Requirement(waiting.pop())
        if wanted.name not in packages and (not wanted.marker or wanted.marker.evaluate({"extra": ""})):
            packages[wanted.name] = metadata.distribution(wanted.name)
            waiting += packages[wanted.name].requires or []
    return packages


def _write_root(archive, packages):
    stdlib = Path(sysconfig.get_path("stdlib"))
    files = {"usr/local/bin/python": sys.executable, "bin/sh": "/bin/sh", "bin/perl": shutil.which("perl")}
    for folder, folders, names in os.walk(stdlib):
        place = Path(folder).relative_to(stdlib)
        folders[:] = [name for name in folders if not UNUSED.search(f"{place / name}/")]
        files |= {f"{STDLIB}/{place / name}": Path(folder, name) for name in names if not UNUSED.search(name)}
    for package in packages:
        for file in (file for file in package.files if not UNUSED.search(str(file))):
            files[f"{STDLIB}/site-packages/{file}"] = file.locate()
            # Without its bytecode, each start of a read-only container would compile it again.
            compiled = file.parent / "__pycache__" / f"{file.stem}.{sys.implementation.cache_tag}.pyc"
            files[f"{STDLIB}/site-packages/{compiled}"] = package.locate_file(compiled)
    files = {name: Path(source).resolve() for name, source in files.items() if Path(source).is_file()}

    programs = [source for name, source in files.items() if re.search(r"^(usr/local/)?bin/|\.so[.\d]*$", name)]
    linked = subprocess.run(["ldd", *programs], capture_output=True, text=True).stdout
    bundled = set(files.values())
    for name, source in set(re.findall(r"\t(\S+) => (/\S+)", linked)):
        if Path(source).resolve() not in bundled:
            files[f"usr/lib/{name}"] = Path(source).resolve()
    files |= {loader[1:]: Path(loader).resolve() for loader in re.findall(r"\t(/\S+) \(", linked)}

    with tarfile.open(fileobj=archive, mode="w", format=tarfile.GNU_FORMAT, copybufsize=1 << 20) as tar:
        for folder in sorted({str(parent) for name in [*files, "etc/_", "tmp/_"] for parent in Path(name).parents}):
            tar.addfile(_member(folder, type=tarfile.DIRTYPE))
        users = b"nobody:x:65534:65534::/nonexistent:/bin/sh\n"
        tar.addfile(_member("etc/passwd", size=len(users)), io.BytesIO(users))
        for name, source in files.items():
            with source.open("rb") as content:
                tar.addfile(_member(name, size=source.stat().st_size, mtime=int(source.stat().st_mtime)), content)


def _member(name, **fields):
    member = tarfile.TarInfo(name)
    for field, value in ({"mode": 0o755} | fields).items():
        setattr(member, field, value)
    return member
