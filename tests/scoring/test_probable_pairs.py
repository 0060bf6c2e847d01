"""The pairs from which a gallery learns its calibration."""

import numpy as np
import pytest

from reid_sdk.core.vectors import unit
from reid_sdk.scoring.probable_pairs import probable_pairs

EACH = 12


@pytest.fixture
def pictures():
    """Twenty people, each seen four times by each of three cameras."""
    rng = np.random.default_rng(0)
    people = unit(rng.normal(size=(20, 64)).repeat(EACH, axis=0) + 0.6 * rng.normal(size=(20 * EACH, 64)))
    return people, np.arange(len(people)) % 3


@pytest.mark.parametrize("through_others", [False, True])
def test_each_pair_shows_one_person_on_two_cameras_and_comes_once(pictures, through_others):
    people, cameras = pictures
    first, second = probable_pairs(people, cameras, 1, through_others)
    assert len(set(zip(first, second, strict=True))) == len(first) > len(people)
    assert (first < second).all() and (first // EACH == second // EACH).all()
    assert (cameras[first] != cameras[second]).all()


def test_shared_partners_add_less_alike_pairs(pictures):
    people, cameras = pictures
    direct, widened = (set(map(tuple, probable_pairs(people, cameras, 1, wide).T)) for wide in (False, True))

    def likeness(pairs):
        return np.mean([people[first] @ people[second] for first, second in pairs])

    assert direct < widened
    assert likeness(widened - direct) < likeness(direct)


def test_with_one_camera_copies_of_a_frame_are_no_pair(pictures):
    people = np.vstack([pictures[0]] * 2)
    first, second = probable_pairs(people, np.zeros(len(people), int), 1, True)
    assert len(first) and (second - first != len(people) // 2).all()
