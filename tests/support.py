"""Paths and helpers that tests of every package share."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared" / "data"
INPUTS = SHARED.parent / "inputs"
DATA = Path(os.environ.get("REID_DATA", "~/.cache/reid-data")).expanduser()


def available(path):
    if not path.exists():
        pytest.skip(f"needs {path.name}")
    return path


def python(*arguments, check=True, **options):
    done = subprocess.run(
        [sys.executable, *map(str, arguments)], capture_output=True, text=True, timeout=300, **options
    )
    assert done.returncode == 0 or not check, done.stdout + done.stderr
    return done


def names(matches):
    return [Path(match.path).name for match in matches]


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}
