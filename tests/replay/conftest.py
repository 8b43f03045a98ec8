import shlex
import sys
import textwrap

import pytest

from containers import base_image, build_entry, engine  # noqa: F401


@pytest.fixture
def output(tmp_path):
    """The file that a run writes, alone in its folder."""
    (tmp_path / "résultats 1").mkdir()
    return tmp_path / "résultats 1" / "preds.h5"


@pytest.fixture
def local(tmp_path):
    """A function from the text of a model.py to the arguments of `ionoscore run` that start it as a process."""

    def arguments(source):
        (tmp_path / "my model.py").write_text(textwrap.dedent(source))
        return ["--command", shlex.join([sys.executable, str(tmp_path / "my model.py")])]

    return arguments


@pytest.fixture
def contained(engine, build_entry):  # noqa: F811
    """The same for a container, of which none may outlast the test."""
    images = []

    def arguments(source, more=""):
        images.append(build_entry(source, more))
        return [images[-1]]

    yield arguments
    for image in images:
        assert not engine.api.containers(all=True, filters={"ancestor": image})


@pytest.fixture(params=["local", "contained"])
def either(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def run(cli, tiny, output):
    return lambda entry, *options, status=0: cli("run", *entry, "-b", tiny.path, "-o", output, *options, status=status)
