"""The SDK as a guest in someone else's program."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import python
from toys import scene

from reid_sdk import Descriptor, Gallery, ImageError, Query, ReidError
from reid_sdk.media.images import load

BOXES = [(10, 32, 138, 288), (300.2, 31.9, 428.0, 288.1)]


@pytest.fixture(scope="module")
def frame(figures, red):
    return scene((load(red), 10), (load(min(figures.iterdir())), 300))


def test_boxes_in_a_frame_equal_their_crops(extractor, frame, red):
    first, second = extractor.extract(frame, BOXES)
    assert first.columns == extractor.extract(red)[0].columns
    assert second.box == (300, 32, 428, 288)
    assert extractor.extract(frame[..., ::-1], np.array(BOXES), color_order="bgr") == [first, second]
    assert extractor.extract(frame, []) == extractor.extract(frame, np.empty((0, 4))) == []
    assert extractor.extract(frame, [(-50, -50, 100, 900)])[0].box == (0, 0, 100, 320)


@pytest.mark.parametrize(
    "boxes", [[(5, 5, 5, 90)], [(700, 0, 800, 90)], [(0.1, 0.1, 0.4, 0.9)], [(1, 2, 3)], [(0, 0, np.nan, 9)], "box"]
)
def test_bad_boxes_are_refused(extractor, frame, boxes):
    with pytest.raises(ImageError, match="x1, y1, x2, y2"):
        extractor.extract(frame, boxes)


def test_descriptors_survive_json_and_pickle(extractor, frame):
    person = extractor.extract(frame, BOXES)[0]
    assert Descriptor.from_json(person.to_json()) == pickle.loads(pickle.dumps(person)) == person
    with pytest.raises(ReidError, match="Not a descriptor"):
        Descriptor.from_json("{}")


def test_features_fit_in_3_kb(extractor, figures):
    assert (
        max(sum(map(len, filter(None, one.columns.values()))) for one in extractor.people(sorted(figures.iterdir())))
        <= 3000
    )


def test_threads_get_the_same_answers(extractor, gallery, frame, red):
    def work(shared):
        return extractor.extract(frame, BOXES), shared.score_matrix(
            [Query("red striped top"), Query(images=[red])], rerank=True
        ).tolist()

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, [Gallery.open(gallery.path)] * 32)) == [work(gallery)] * 32


PROCESSES = """
import multiprocessing, sys, reid_sdk

def work(extractor, gallery, photo):
    return extractor.extract(photo), gallery.search("blue shirt", images=[photo])

def inherited():
    return work(*arguments)

if __name__ == "__main__":
    method, path, photo = sys.argv[1:]
    arguments = reid_sdk.Extractor(threads=2), reid_sdk.Gallery.open(path), photo
    expected = work(*arguments)
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert pool.starmap_async(work, [arguments] * 3).get(120) == [expected] * 3
        assert method == "spawn" or pool.apply_async(inherited).get(120) == expected
"""


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_multiprocessing(gallery, red, tmp_path, method):
    (tmp_path / "host.py").write_text(PROCESSES)
    lances_own_warning = "ignore:lance is not fork-safe"
    assert python("-W", lances_own_warning, tmp_path / "host.py", method, gallery.path, red).stderr == ""


GUEST = """
import sys, reid_sdk
assert not {"numpy", "cv2", "pydantic"} & set(sys.modules)
import logging, os, cv2, numpy, PIL.Image, threadpoolctl

def state():
    pools = {pool["filepath"]: pool["num_threads"] for pool in threadpoolctl.threadpool_info()}
    return (cv2.getNumThreads(), numpy.geterr(), numpy.random.get_state()[1].tolist(), list(logging.root.handlers),
            logging.root.level, PIL.Image.MAX_IMAGE_PIXELS, dict(os.environ), os.getcwd()), pools

before, pools = state()
gallery = reid_sdk.Gallery.create(sys.argv[1])
gallery.add([sys.argv[2], "missing.jpg"])
gallery.search(str(reid_sdk.describe(gallery.paths[0])), images=gallery.paths[:1], rerank=True)[0].explanation
gallery.forget(gallery.paths[0])
assert state()[0] == before and pools.items() <= state()[1].items() and "torch" not in sys.modules
"""


def test_it_prints_nothing_and_changes_no_global_state(few, tmp_path):
    (home := tmp_path / "home").mkdir()
    done = python("-c", GUEST, tmp_path / "gallery", few, env={"HOME": str(home)})
    assert (done.stdout, done.stderr) == ("", "")
    assert not list(home.rglob("*")), "onnxruntime's telemetry leaves a device id here"


@pytest.mark.parametrize("bad", [(5, 5, 5, 90), (700, 0, 800, 90), (0, 0, np.nan, 9), (90, 90, 10, 10)])
def test_an_empty_box_keeps_its_place_and_spoils_no_other(extractor, frame, bad):
    good = extractor.extract(frame, BOXES)
    first, nobody, second = people = extractor.extract(frame, [BOXES[0], bad, BOXES[1]])
    assert ([first, second], nobody.is_empty, first.is_empty) == (good, True, False)
    scores = extractor.similarity(people, good)
    assert (scores[[0, 2]] == extractor.similarity(good, good)).all()
    assert scores[1].max() <= 0.25


def test_embed_gives_unit_vectors_lined_up_with_the_boxes(extractor, people):
    frame, boxes = np.hstack(people), [(0, 0, 128, 256), (5, 5, 5, 5), (128, 0, 256, 256)]
    vectors = extractor.embed(frame, boxes)
    assert vectors.shape == (3, 512) and vectors.dtype == np.float32
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([1, 0, 1], abs=1e-5)
    assert vectors[2] == pytest.approx(extractor.embed(people[1])[0], abs=1e-3)
    assert np.array_equal(extractor.embed(frame[..., ::-1], boxes, color_order="bgr"), vectors)
    assert extractor.embed(frame, []).shape == (0, 512)
    assert vectors[0] @ extractor.embed(people[0][8:, ::-1])[0] > 0.7 > vectors[0] @ vectors[2]
