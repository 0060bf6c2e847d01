"""Calibration on made-up embeddings, where the truth is known."""

import numpy as np
import pytest
from support import names

from reid_sdk.core.vectors import Key, Vectors, unit
from reid_sdk.evaluation.metrics import average_precision, match_ranks
from reid_sdk.scoring import reranking
from reid_sdk.scoring.calibration import SAMPLE_SIZE, calibrate, sample_rows

KEY = Key("body", "test")


def world(people, shots, cameras, cast=0.8, noise=0.8, seed=0):
    """Each shot is a person, plus their camera's cast, plus noise that is strong in a few directions."""
    rng = np.random.default_rng(seed)
    identities, seen_by = np.arange(people).repeat(shots), rng.integers(cameras, size=people * shots)
    spread = noise * np.where(np.arange(48) < 6, 2.5, 0.6)
    values = rng.normal(size=(people, 48))[identities] + cast * rng.normal(size=(cameras, 48))[seen_by]
    return values + rng.normal(size=values.shape) * spread, identities, [str(camera) for camera in seen_by]


def calibrated(values, cameras, fitted_on=slice(None), asked_as=None):
    vectors = Vectors(unit(values), np.ones(len(values), bool))
    calibration = calibrate({KEY: vectors[fitted_on]}, cameras[fitted_on], {KEY: 1}, {KEY: 32})
    return calibration.apply(KEY, vectors, calibration.camera_rows(asked_as or cameras)).values


def mean_ap(values, identities):
    scores = unit(values)[:200] @ unit(values).T
    np.fill_diagonal(scores, -2)
    return np.mean(
        [
            average_precision(match_ranks(row, (identities == identities[i]) & (row > -2)))
            for i, row in enumerate(scores)
        ]
    )


def test_it_helps_where_cameras_differ_and_is_deterministic():
    values, identities, cameras = world(300, 6, 4)
    assert mean_ap(calibrated(values, cameras), identities) > mean_ap(values, identities) + 0.25
    assert (calibrated(values, cameras) == calibrated(values, cameras)).all()


@pytest.mark.parametrize(("people", "shots", "cameras"), [(1, 2, 1), (2, 2, 2), (5, 2, 3), (20, 3, 1), (300, 6, 1)])
def test_it_is_safe_on_tiny_galleries_and_one_camera(people, shots, cameras):
    values, identities, seen_by = world(people, shots, cameras)
    assert mean_ap(calibrated(values, seen_by), identities) >= mean_ap(values, identities) - 0.02


def test_one_vector_is_left_nearly_as_it_was():
    values, _, cameras = world(1, 1, 1)
    twice = calibrated(np.vstack([values, values + 0.1]), cameras * 2, fitted_on=slice(1))
    assert twice[0] @ twice[1] > 0.98


def test_a_camera_that_saw_one_person_for_long_does_not_erase_them():
    values, identities, cameras = world(60, 4, 3, cast=0.2, noise=0.5)
    frames = values[0] + np.random.default_rng(1).normal(0, 0.05, (800, 48))
    result = calibrated(np.vstack([values, frames]), cameras + ["door"] * 800)
    nearest = np.argsort(-(result[: len(values)] @ result[-1]))[:4]
    assert (identities[nearest] == 0).all()
    assert result[-1] @ result[0] > 0.95


def test_a_query_from_an_unknown_camera_is_no_worse_than_uncalibrated():
    values, identities, cameras = world(300, 6, 4)
    strangers = ["elsewhere"] * 200 + cameras[200:]
    assert mean_ap(calibrated(values, cameras, slice(200, None), strangers), identities) > mean_ap(values, identities)


@pytest.mark.parametrize("twist", [0, 0.12])
def test_each_cameras_own_distortion_is_undone_in_a_large_gallery(monkeypatch, twist):
    values, identities, cameras = world(500, 6, 3, noise=0.6)
    distortions = np.eye(48) + np.random.default_rng(2).normal(0, twist, (3, 48, 48))
    values = np.einsum("ni,nij->nj", values, distortions[np.array(cameras, int)])
    corrected = mean_ap(calibrated(values, cameras), identities)
    monkeypatch.setattr("reid_sdk.scoring.calibration._corrections", lambda *_: np.zeros(0))
    assert corrected - mean_ap(calibrated(values, cameras), identities) > (0.05 if twist else -0.02)


def test_reranking_lifts_matches_that_share_the_querys_neighbours():
    values, identities, _ = world(25, 12, 1, noise=1.3)
    scores = ((1 + unit(values) @ unit(values).T) / 2) ** 2
    plain, blended = [], []
    for query in range(0, 300, 12):
        rest = np.delete(np.arange(300), query)
        overlap = reranking.neighbour_overlap(scores[query, rest], scores[np.ix_(rest, rest)])
        for results, row in ((plain, scores[query, rest]), (blended, scores[query, rest] + overlap)):
            results.append(average_precision(match_ranks(row, identities[rest] == identities[query])))
    assert np.mean(blended) > np.mean(plain) + 0.05


@pytest.mark.parametrize("camera", [None, "1", "never seen"])
@pytest.mark.parametrize("rerank", [False, True])
def test_a_photo_finds_the_other_shots_of_its_person(gallery, red, camera, rerank):
    assert {name[:-5] for name in names(gallery.search(images=[red], camera=camera, rerank=rerank, top=3))} == {
        red.name[:-5]
    }


def test_it_is_stored_refreshed_and_blind_to_queries(empty, few, figures, red):
    empty.add(few)
    stored = empty.path / "calibration.npz"
    small, before = stored.read_bytes(), empty.search(images=[red])
    assert stored.read_bytes() == small
    stored.unlink()
    assert type(empty).open(empty.path).search(images=[red]) == before
    empty.add(figures)
    assert stored.read_bytes() != small


def test_copies_of_a_picture_do_not_crowd_others_out_of_the_sample():
    digests = np.random.default_rng(0).permutation(2 * SAMPLE_SIZE).repeat(10)
    assert digests[sample_rows(digests)].tolist() == list(range(SAMPLE_SIZE))
