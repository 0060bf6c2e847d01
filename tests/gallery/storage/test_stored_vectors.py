"""A large gallery keeps its calibrated vectors. They must never change a score, or outlive a person."""

import shutil

import numpy as np
import pytest
from PIL import Image

from reid_sdk import Gallery, Query
from reid_sdk.gallery.storage import stored_vectors


@pytest.fixture(params=[0, 10**6], ids=["mapped", "halved"])
def large(empty, figures, monkeypatch, request):
    for name, value in {"LEAST_PEOPLE": 20, "_BLOCK": 16, "LEAST_TO_MAP": request.param}.items():
        monkeypatch.setattr(stored_vectors, name, value)
    empty.add(figures, camera_pattern=r"_c(\d)")
    return empty


def files_of(gallery):
    return sorted(gallery.path.glob("calibrated-*"))


def test_scores_are_those_of_calibrating_afresh_after_any_change(large, figures, red, tmp_path):
    def scores(path):
        return Gallery.open(path).score_matrix([Query(images=[red])]).tolist()

    changes = (lambda: None, lambda: large.add(min(figures.iterdir()), camera="3"), lambda: large.forget(red))
    for number, change in enumerate(changes):
        change()
        copy = Gallery.open(shutil.copytree(large.path, tmp_path / f"copy-{number}"))
        files = files_of(copy)
        assert len(files) == 2 * len(large.registry.embeddings)
        for file in files[::4]:
            file.write_bytes(b"damaged")
        for file in files[3::4]:
            file.write_bytes(file.read_bytes()[:1000])
        assert scores(copy.path) == scores(large.path)


def test_another_process_searches_without_calibrating_anyone_stored(large, red, monkeypatch):
    monkeypatch.setattr("reid_sdk.gallery.storage.snapshot.Snapshot.scan", lambda *_, **__: pytest.fail("scanned"))
    assert Gallery.open(large.path).search(images=red)[0].path == str(red)


def test_a_few_more_people_are_scored_without_writing_them_again(large, red, tmp_path):
    before = {file: file.read_bytes() for file in files_of(large)}
    large.add([np.asarray(Image.open(red).convert("RGB"))[:, ::-1]], ids=["mirrored"], camera="1")
    scores = large.score_matrix([Query(images=[red])]).tolist()
    assert {file: file.read_bytes() for file in files_of(large)} == before
    for file in before:
        file.unlink()
    assert Gallery.open(large.path).score_matrix([Query(images=[red])]).tolist() == scores


def test_they_go_with_a_forgotten_person(large):
    assert files_of(large)
    large.forget(ids=large.ids[:30])
    assert not files_of(large)
