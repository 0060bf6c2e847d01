"""Runs the examples, and the code in the manual."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, python

import reid_sdk

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
RELEASED = "bd54b3c"
RELEASED_PAGES = ["README.md", *(f"docs/{name}.md" for name in ("cli", "embedding", "plugins", "profiles", "queries"))]
# Blocks marked `sh` or `text` need data or a network of the reader's own.
BLOCK = re.compile(r'^```(python|bash|toml)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("search_from_a_script", "red-plain-top_black-pants"),
        (
            "join_tracks",
            "green: entrance track green\nexit track yellow: not seen entering\nexit track red: entrance track red",
        ),
        ("with_supervision", "track 42"),
        ("with_norfair", "red: tracks [1]\nyellow: tracks [2]"),
    ],
)
def test_examples(script, expected):
    if script.startswith("with_"):
        pytest.importorskip(script.removeprefix("with_"))
    assert expected in python(ROOT / "examples" / f"{script}.py").stdout


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda page: page.name
)
def test_code_blocks(page, figures, red, tmp_path):
    run_blocks(page.read_text("utf-8"), figures, red, tmp_path)


@pytest.mark.parametrize("page", RELEASED_PAGES)
def test_the_programs_of_the_released_manual_still_run(page, figures, red, tmp_path):
    shown = subprocess.run(["git", "show", f"{RELEASED}:{page}"], cwd=ROOT, capture_output=True, text=True)
    if shown.returncode:
        pytest.skip("needs the project's history")
    run_blocks(shown.stdout, figures, red, tmp_path)


def run_blocks(text, figures, red, tmp_path):
    shutil.copytree(figures, tmp_path / "crops")
    shutil.copy(red, tmp_path / "query.jpg")
    rows = [
        f"crops/{path.name},{path.name[:-7]},{path.name[-5]},{'query' if '_c1' in path.name else 'gallery'}"
        for path in figures.iterdir()
    ]
    (tmp_path / "people.csv").write_text("\n".join(["path,identity,camera,split", *rows]))
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    program = []
    for language, title, code in BLOCK.findall(text):
        if title:
            (tmp_path / title).write_text(code)
        if language == "toml":
            (tmp_path / "block.toml").write_text(code)
            reid_sdk.Registry(tmp_path / "block.toml")
        elif language == "bash":
            done = subprocess.run(["bash", "-ec", code], cwd=tmp_path, env=environment, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
        elif language == "python" and not title:
            program.append(code)
    (tmp_path / "page.py").write_text("\n".join(program))
    python("page.py", cwd=tmp_path)


def anchors_in(page):
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors_in(target)):
                broken.append((page.name, path, anchor))
    assert broken == []


def test_the_reference_covers_every_public_name():
    reference = (ROOT / "docs" / "reference" / "api.md").read_text("utf-8")
    assert [
        name for name in reid_sdk.__all__ if not (getattr(reid_sdk, name) and re.search(rf"`{name}\b", reference))
    ] == []
