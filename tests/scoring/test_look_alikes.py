"""Other pictures of a person weigh in on a description, in a gallery that is large enough."""

import shutil

import cv2
import numpy as np
import pytest

from reid_sdk import Gallery, Profile, Query
from reid_sdk.core.vectors import unit
from reid_sdk.figures import Outfit, draw_figure
from reid_sdk.scoring.neighbours import nearest

RED = Outfit((190, 35, 40), (40, 60, 130), "horizontal", accent=(150, 25, 30), bag=(230, 210, 60))
GREY = Outfit((235, 235, 235), (25, 25, 28), "vertical", hat=(30, 30, 30))
ALONE = Profile.load("default").updated({"scoring": {"calibrate": False}})


def shot(outfit, seed):
    return cv2.resize(draw_figure(outfit, seed)[0], (64, 128), interpolation=cv2.INTER_AREA)


@pytest.fixture(scope="module")
def crowd(tmp_path_factory):
    rng, pictures = np.random.default_rng(0), {}
    for person in range(130):
        outfit = Outfit(*map(tuple, rng.integers(20, 235, (2, 3)).tolist()), shorts=person % 3 == 0)
        picture = shot(outfit, person)
        pictures |= {f"{person}-{shift}": np.roll(picture, shift, axis=1) for shift in range(4)}
    pictures |= {
        f"{name}-{seed}": shot(one, seed) for name, one in {"red": RED, "grey": GREY}.items() for seed in range(6)
    }
    pictures["red-dim"] = (pictures["red-0"] * 0.7).astype(np.uint8)
    pictures["grey-infrared"] = cv2.cvtColor(pictures["grey-0"], cv2.COLOR_RGB2GRAY)
    made = Gallery.create(tmp_path_factory.mktemp("crowd") / "gallery")
    made.add(list(pictures.values()), ids=list(pictures))
    return made


@pytest.fixture
def copy(crowd, tmp_path):
    return Gallery.open(shutil.copytree(crowd.path, tmp_path / "copy"))


def scores(gallery, text):
    return dict(zip(gallery.ids, gallery.score_matrix([Query(text)])[0].tolist(), strict=True))


def test_a_poor_picture_is_lifted_by_good_ones_and_strangers_are_not(crowd):
    text = "bright red top, blue pants"
    together, alone = scores(crowd, text), scores(Gallery.open(crowd.path, ALONE), text)
    assert together["red-dim"] > alone["red-dim"] + 0.1
    assert max(together[name] for name in alone if alone[name] < 0.05) < 0.2


def test_a_grey_picture_borrows_no_colours(crowd):
    found = scores(crowd, "black pants")
    assert found["grey-0"] > 0.5
    assert found["grey-infrared"] < 0.1


@pytest.mark.parametrize("with_photo", [False, True])
def test_explanations_still_give_the_score(crowd, with_photo):
    query = Query("red top, no hat", images=[shot(RED, 9)] * with_photo)
    matches = crowd.search(query, top=40)
    assert [match.score for match in matches] == sorted(crowd.score_matrix([query])[0], reverse=True)[:40]
    assert [match.explanation.score for match in matches] == pytest.approx([one.score for one in matches], abs=1e-5)
    assert "similar pictures" in str(matches[0].explanation)


def test_links_follow_their_people_when_rows_move(copy):
    before = scores(copy, "red top")
    copy.add([shot(GREY, 20), shot(RED, 21)], ids=["0-0", "new"])
    after = scores(copy, "red top")
    assert copy.ids[0] != "0-0"
    assert all(after[name] == before[name] for name in before if name.startswith("red"))
    assert after["new"] == scores(Gallery.open(copy.path, ALONE), "red top")["new"]


def test_forgotten_people_have_no_say_and_leave_no_trace(copy):
    copy.forget(ids=[f"red-{seed}" for seed in range(6)])
    assert len(np.load(copy.path / "look-alikes.npz")["keys"]) == len(copy)
    text = "bright red top, blue pants, bag"
    assert scores(copy, text)["red-dim"] <= scores(Gallery.open(copy.path, ALONE), text)["red-dim"]
    copy.forget(ids=copy.ids[:100])
    assert not (copy.path / "look-alikes.npz").exists()


def test_a_lost_file_is_made_again_and_open_galleries_see_it(copy):
    before = scores(copy, "red top")
    (copy.path / "look-alikes.npz").write_bytes(b"damaged")
    assert scores(copy, "red top") == scores(Gallery.open(copy.path, ALONE), "red top") != before
    Gallery.open(copy.path).refresh()
    assert scores(copy, "red top") == before


def test_a_large_gallery_is_linked_in_blocks(copy, monkeypatch):
    monkeypatch.setattr("reid_sdk.gallery.writing.linking.BLOCK", 200)
    (copy.path / "look-alikes.npz").unlink()
    copy.refresh()
    stored, people = np.load(copy.path / "look-alikes.npz"), np.array([name.split("-")[0] for name in copy.ids])
    assert abs(stored["rows"] - np.arange(len(copy))[:, None]).max() < 200
    assert (people[stored["rows"][:, 0]] == people).mean() > 0.98


@pytest.mark.parametrize(("size", "least"), [(3, 1), (3000, 1), (6000, 0.93)])
def test_neighbours_are_nearly_those_of_a_full_search(size, least):
    rng = np.random.default_rng(0)
    people = unit(rng.normal(size=(size // 3, 32)).repeat(3, axis=0) + rng.normal(0, 0.5, (size, 32)))
    rows, cosines = nearest(people, 4, lambda own, nearby, _: own[:, None] == nearby, threads=2)
    exact = people @ people.T - 9 * np.eye(size, dtype=np.float32)
    assert (rows[:, 0] == exact.argmax(axis=1)).mean() >= least
    assert cosines[cosines > -1] == pytest.approx(np.take_along_axis(exact, rows, 1)[cosines > -1], abs=1e-5)
    assert ((cosines > -1).sum(axis=1) == min(size - 1, 4)).all()
