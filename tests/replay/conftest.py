import shlex
import signal
import subprocess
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


@pytest.fixture
def stalled(tiny, output):
    """Start `ionoscore run` as a process, and give it with its arguments once the entry has stalled at sample 6.

    The entry stalls when it has answered five in a row, starting from the first, so a resumed run gets through.
    """
    times = tiny.windows("test").issue_times[:6].astype(int).tolist()
    source = f"""
        import time, ionoscore
        seen = []
        def forecast(window):
            seen.append(int(window.issue_time.astype(int)))
            if seen == {times}:
                print("stalled")
                time.sleep(%d)
            return window.tec
        ionoscore.serve(forecast)
    """
    runs = []

    def start(kind, seconds=60):
        entry = kind(source % seconds)
        command = [sys.executable, "-m", "ionoscore", "run", *entry, "-b", tiny.path, "-o", output, "--show-log"]
        # Run in the background, this process ignores some signals, and the child would inherit that.
        runs.append(subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=_default_signals))
        assert "stalled\n" in runs[-1].stderr
        return entry, runs[-1]

    yield start
    for process in runs:
        with process:
            process.terminate()


def _default_signals():
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)
