"""The manual's examples run, and its links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
BLOCK = re.compile(r"(<!-- needs: [^>]*-->\s*)?^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def examples(page):
    """Its shell and Python blocks, except those marked `<!-- needs: ... -->`."""
    return [(language, code) for needs, language, code in BLOCK.findall(page.read_text("utf-8")) if not needs]


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_a_pages_examples_run_in_order(page, tmp_path):
    """As one Python session, which runs the shell blocks in between."""
    steps = [
        code if language == "python" else f"__import__('subprocess').run(['bash', '-euc', {code!r}], check=True)"
        for language, code in examples(page)
    ]
    (tmp_path / "page.py").write_text("\n".join(steps), "utf-8")
    (tmp_path / "work").mkdir()
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "IONOSCORE_HOME": str(tmp_path / "home")}
    command = [sys.executable, tmp_path / "page.py"]
    done = subprocess.run(command, cwd=tmp_path / "work", env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_lead_to_files_and_headings(page):
    for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        file = page.parent / target if target else page
        assert file.exists(), target
        if heading:
            titles = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
