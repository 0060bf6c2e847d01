import shutil

import pytest

from reid_sdk import Gallery
from reid_sdk.demo import demo_case
from reid_sdk.demo.stage import FigureFinder


@pytest.fixture(scope="session")
def case():
    """What `serve --demo` shows. Undo any decision that you make in it."""
    pytest.importorskip("av")
    pytest.importorskip("norfair")
    return demo_case()


@pytest.fixture
def own_case(case, tmp_path):
    """One of the demo's videos in a gallery of its own, free to change."""
    video = shutil.copy(case.path.parent / "entrance_2026-03-01_14-08-00.mp4", tmp_path)
    made = Gallery.create(tmp_path / "own.reid", case.registry.profile, plugins=[FigureFinder()])
    made.add(video, camera="Entrance", fps=1)
    return made
