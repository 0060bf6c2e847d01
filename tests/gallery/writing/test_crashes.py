"""Real kills, a full disk, failing plugins and rival writers."""

import os
import resource
import signal
import subprocess
import sys
import time

import pytest
from PIL import Image
from support import python
from toys import Brightness

from reid_sdk import Gallery, GalleryError, PluginError

COUNT = 600
# Small commits, so that a kill is likely to land inside one.
INDEX = (
    "import reid_sdk.gallery.writing.committing as i; i.COMMIT_ROWS = 64; from reid_sdk.cli.main import main; main()"
)


@pytest.fixture(scope="module")
def many(figures, tmp_path_factory):
    folder, sources = tmp_path_factory.mktemp("many"), sorted(figures.iterdir())
    for number in range(COUNT):
        (part := folder / str(number % 2)).mkdir(exist_ok=True)
        Image.open(sources[number % 48]).resize((64, 128)).save(part / f"{number:04}.jpg", quality=70 + number // 48)
    return folder


def start_indexing(folder, gallery):
    return subprocess.Popen([sys.executable, "-c", INDEX, "index", folder, "-g", gallery], stderr=subprocess.DEVNULL)


def assert_finishes(path, many, **options):
    gallery = Gallery.open(path, **options)
    gallery.add(many)
    assert len(gallery) == len(set(gallery.paths)) == COUNT


def test_killing_index_loses_nothing_committed(many, empty):
    committed = 0
    for delay in (0, 0.01, 0.03, 0.07):
        writer = start_indexing(many, empty.path)
        while len(empty) == committed and writer.poll() is None:
            time.sleep(0.002)
        committed = len(empty)
        time.sleep(delay)
        writer.kill()
        assert writer.wait() in (-signal.SIGKILL, 0)
        reopened = Gallery.open(empty.path)
        assert (
            len(reopened.search(images=[min(many.glob("*/*"))], top=COUNT)) == len(set(reopened.paths)) >= committed > 0
        )
        assert delay or len(reopened) < COUNT
        committed = len(reopened)
    assert_finishes(empty.path, many)


def test_two_writers_lose_nothing_and_readers_see_whole_versions(many, tmp_path):
    writers = [start_indexing(folder, tmp_path / "gallery") for folder in (many / "0", many)]
    sizes = []
    while any(writer.poll() is None for writer in writers):
        time.sleep(0.05)
        if (tmp_path / "gallery").exists():
            found = Gallery.open(tmp_path / "gallery").search("red shirt", top=2 * COUNT)
            assert len({match.path for match in found}) == len(found)
            sizes.append(len(found))
    assert [writer.returncode for writer in writers] == [0, 0]
    assert sizes == sorted(sizes)
    assert len(set(paths := Gallery.open(tmp_path / "gallery").paths)) == len(paths) == COUNT


def test_a_disk_that_fills_up(many, empty):
    empty.add(many / "0")

    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    failed = python("-m", "reid_sdk", "index", many, "-g", empty.path, check=False, preexec_fn=limit_file_size)
    assert (failed.returncode, "Traceback" in failed.stderr, "Cannot write" in failed.stderr) == (2, False, True)
    assert len(Gallery.open(empty.path)) == COUNT // 2
    assert_finishes(empty.path, many)


class Flaky(Brightness):
    budget = [0]

    def extract(self, region):
        self.budget[0] -= 1
        if self.budget[0] < 0:
            raise OSError("out of luck")
        return super().extract(region)


def test_a_plugin_that_raises_while_indexing(many, tmp_path):
    Flaky.budget[0] = 200
    gallery = Gallery.create(tmp_path / "gallery", channels=[Flaky()], threads=1)
    with pytest.raises(PluginError, match=r"brightness.*out of luck"):
        gallery.add(many)
    assert 0 < len(gallery) <= 200
    Flaky.budget[0] = COUNT
    assert_finishes(gallery.path, many, plugins=[Flaky()])


def test_a_plugin_that_raises_while_filling_changes_nothing(empty, few):
    empty.add(few)
    before, Flaky.budget[0] = empty.search(images=[min(few.iterdir())]), 3
    with pytest.raises(PluginError, match="out of luck"):
        Gallery.open(empty.path, channels=[Flaky()]).refresh()
    assert Gallery.open(empty.path).search(images=[min(few.iterdir())]) == before


def test_a_reader_outlives_the_version_it_had(empty, few):
    empty.add(few)
    reader = Gallery.open(empty.path)
    reader.search("shirt")
    empty.forget(min(few.iterdir()))
    assert len(reader.search("red pants")) == 5
    os.rename(empty.path, empty.path.with_name("moved"))
    with pytest.raises(GalleryError):
        reader.search("shirt")


def test_worker_processes_give_what_threads_do(many, tmp_path, monkeypatch):
    monkeypatch.setattr("reid_sdk.gallery.writing.processes.LEAST_JOBS", COUNT)
    threads, processes = (Gallery.create(tmp_path / name, threads=2) for name in ("threads", "processes"))
    assert threads.add(many) == processes.add(many, processes=True)
    assert threads.search("red shirt", images=[min(many.glob("*/*"))]) == processes.search(
        "red shirt", images=[min(many.glob("*/*"))]
    )
