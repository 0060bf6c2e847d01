"""A large gallery keeps its calibrated vectors. They must never change a score, or outlive a person."""

import pytest

from reid_sdk import Gallery, Query


@pytest.fixture
def large(empty, figures, monkeypatch):
    monkeypatch.setattr("reid_sdk.gallery.storage.stored_vectors.BLOCK", 20)
    empty.add(figures, camera_pattern=r"_c(\d)")
    return empty


def test_scores_are_those_of_calibrating_afresh_after_any_change(large, figures, red):
    def scores():
        return Gallery.open(large.path).score_matrix([Query(images=[red])]).tolist()

    for change in (lambda: None, lambda: large.add(min(figures.iterdir()), camera="3"), lambda: large.forget(red)):
        change()
        kept, files = scores(), list(large.path.glob("calibrated-*"))
        assert len(files) == 2
        contents = [file.read_bytes() for file in files]
        files[0].write_bytes(b"damaged")
        files[1].unlink()
        assert scores() == kept
        for file, content in zip(files, contents, strict=True):
            file.write_bytes(content)


def test_they_go_with_a_forgotten_person(large):
    before = set(large.path.glob("calibrated-*"))
    large.forget(ids=large.ids[:30])
    assert (len(before), list(large.path.glob("calibrated-*"))) == (2, [])
