import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support import names
from toys import Brightness

import reid_sdk
from reid_sdk import Gallery, Profile, Query, Registry

PROFILES = ["default", "paper-lbp", "paper-sae"]


@pytest.fixture(scope="module", params=PROFILES)
def any_gallery(request, figures, tmp_path_factory):
    made = Gallery.create(tmp_path_factory.mktemp("profiles") / "gallery", request.param)
    made.add(figures)
    return made


def test_paper_weights_are_renormalised_where_there_is_no_texture():
    registry = Registry("paper-sae")
    assert registry.weights("upper_clothes") == pytest.approx({"L": 0.2, "a": 0.1, "b": 0.1, "d": 0.3, "sae": 0.3})
    assert registry.weights("pants") == pytest.approx({"L": 2 / 7, "a": 1 / 7, "b": 1 / 7, "d": 3 / 7})
    assert sum(Profile.load("paper-lbp").regions.values()) == 34


@given(st.dictionaries(st.sampled_from(["L", "d", "sae", "palette"]), st.floats(0.001, 100), min_size=1))
def test_weights_sum_to_one(weights):
    registry = Registry(Profile(channels={name: {"weight": weight} for name, weight in weights.items()}))
    for region in registry.regions:
        assert not registry.weights(region) or sum(registry.weights(region).values()) == pytest.approx(1)


@pytest.mark.parametrize(
    "text",
    [None, "red shirt", "white checkered top, no hat", "grey or navy pants, not red jacket", "red top or no bag"],
)
@pytest.mark.parametrize("photos", [0, 1, 2])
def test_the_explanation_reproduces_the_score(any_gallery, figures, text, photos):
    if text or photos:
        images = sorted(figures.iterdir())[20 : 20 + photos]
        for match in any_gallery.search(text, images=images, top=48, rerank=photos == 2)[::6]:
            assert 0 <= match.score <= 1
            assert match.explanation.score == pytest.approx(match.score, abs=1e-6)


def test_a_photo_score_is_the_weighted_sum_of_its_terms(any_gallery, red):
    match = any_gallery.search(images=[red])[4]
    assert sum(term.weight for term in match.explanation.terms) == pytest.approx(1)
    assert sum(term.weight * term.similarity for term in match.explanation.terms) == pytest.approx(match.score)


@pytest.mark.parametrize(
    ("text", "first"),
    [("white checkered upper clothes", "white-checkered"), ("red upper clothes and black pants", "red-plain-top_black"),
     ("dark hair, red shirt, black pants, black shoes", "red-plain-top_black"), ("white shirt", "white-")],
)  # fmt: skip
def test_the_papers_queries_find_the_right_figures(any_gallery, text, first):
    if any_gallery.registry.profile.name == "paper-lbp" and "checkered" in text:
        pytest.skip("paper 1's texture channels cannot outweigh a colour; paper 2 adds the SAE for that")
    assert names(any_gallery.search(text))[0].startswith(first)


def test_paper_two_scores_out_of_8_and_14(few, tmp_path):
    gallery = Gallery.create(tmp_path / "paper", "paper-sae")
    gallery.add(few)
    texture = gallery.search("checkered upper clothes")[0].explanation
    assert (texture.out_of, [(term.channel, term.weight) for term in texture.terms]) == (8, [("sae", 1)])
    assert "out of 14" in str(gallery.search("red upper clothes and black pants")[0].explanation)
    (clause,) = gallery.search("white checkered top")[0].explanation.parts
    colour, pattern = sorted(clause.parts, key=lambda part: -part.weight)
    assert (colour.weight, pattern.weight) == pytest.approx((0.7, 0.3))


def test_paper_profiles_leave_out_an_over_illuminated_region(figures):
    picture = np.array(Image.open(figures / "white-plain-top_black-pants_c1.png"))
    picture[70:110, 50:80] = 255
    for profile, is_counted in (("paper-lbp", False), ("default", True)):
        regions = {term.region for term in reid_sdk.compare(picture, picture, profile).explanation.terms}
        assert ("upper_clothes" in regions) == is_counted


def test_text_rules(gallery, red):
    texts = ["red shirt", "black pants", "blue shirt", "hat", "red shirt, black pants", "black pants and red shirt",
             "red or blue shirt", "not red shirt", "no hat"]  # fmt: skip
    shirt, pants, blue, hat, both, swapped, either, opposite, hatless = gallery.score_matrix(
        [Query(text) for text in texts]
    )
    assert both == pytest.approx(np.sqrt(shirt.clip(1e-4) * pants.clip(1e-4)), abs=1e-5)
    assert (both == swapped).all()
    assert (either == np.maximum(shirt, blue)).all()
    assert opposite == pytest.approx(1 - shirt)
    assert hatless == pytest.approx(1 - hat)
    photo, combined = gallery.score_matrix([Query(images=[red]), Query("blue shirt", images=[red])])
    assert combined == pytest.approx(np.sqrt(photo * blue.clip(1e-4)), abs=1e-5)


def test_when_nobody_fits_the_top_score_is_low(gallery):
    assert gallery.search("orange dotted shirt, purple pants")[0].score < 0.3
    assert gallery.search("yellow shirt, red pants", min_score=0.5) == []
    assert len(gallery.search("yellow shirt, navy pants", min_score=0.5)) == 3


def test_an_empty_crop_does_not_top_negative_queries(empty, red):
    empty.add([np.full((128, 64, 3), 127, np.uint8), red], ids=["nobody", "somebody"])
    for text in ("no hat", "not blue shirt", "no bag, no scarf"):
        assert [match.id for match in empty.search(text, min_score=0.1)] == ["somebody"]


@pytest.mark.parametrize("rerank", [False, True])
def test_matrix_rows_equal_searches_and_ignore_each_other(any_gallery, figures, rerank):
    queries = [Query(images=[path]) for path in sorted(figures.iterdir())[::8]] + [Query("blue shirt")]
    matrix = any_gallery.score_matrix(queries, rerank=rerank)
    for query, row in zip(queries, matrix, strict=True):
        found = any_gallery.search(query, top=48, rerank=rerank)
        assert [match.path for match in found] == [
            any_gallery.paths[index] for index in np.argsort(-row, kind="stable")
        ]
        assert [match.score for match in found] == sorted(row.tolist(), reverse=True)


@pytest.mark.parametrize("profile", PROFILES)
def test_compare_is_one_for_a_photo_and_itself(profile, red):
    assert reid_sdk.compare(red, red, profile).score == pytest.approx(1, abs=1e-5)


def test_pair_scores_are_symmetric_and_equal_compare(extractor, figures):
    people = extractor.people(sorted(figures.iterdir())[::5])
    matrix = extractor.similarity(people, people)
    assert matrix == pytest.approx(matrix.T, abs=1e-6)
    assert matrix[1, 4] == pytest.approx(extractor.compare(people[1], people[4]).score, abs=1e-6)
    assert extractor.similarity([], people).shape == (0, len(people))


def test_abstaining_never_raises_a_score(tmp_path, figures, red):
    class Harsh(Brightness):
        def extract(self, region):
            return None if region.pixels[:, 2].mean() > 120 else np.ones(1)

        def similarity(self, query, gallery):
            return np.full(len(gallery), 0.1)

    gallery = Gallery.create(tmp_path / "gallery", channels=[Harsh()])
    gallery.add(figures)
    terms = [
        term
        for match in gallery.search(images=[red], top=48)
        for term in match.explanation.terms
        if term.channel == "brightness"
    ]
    assert {term.missing for term in terms} == {True, False}
    assert all(math.isclose(term.similarity, 0.1, rel_tol=1e-5) for term in terms)


def test_describe_gives_a_query_that_finds_the_person(gallery, extractor, figures):
    for path in sorted(figures.glob("*_c2.png")):
        assert names(gallery.search(str(extractor.describe(path))))[0][:-5] == path.name[:-5]
    description = reid_sdk.describe(figures / "green-plain-top_brown-pants_c1.png")
    assert {"dark hair", "green upper clothes", "brown pants"} <= {item.text for item in description.items}
    assert description.items[-1].region == "bag"


def test_several_photos_score_their_mean(gallery, figures):
    first, second = sorted(figures.iterdir())[:2]
    one, other, both = gallery.score_matrix(
        [Query(images=[first]), Query(images=[second]), Query(images=[first, second])]
    )
    assert both == pytest.approx((one + other) / 2, abs=1e-6)


def test_one_miss_sinks_a_short_description_but_not_a_long_one(gallery):
    right = "dark hair, plain red shirt, black trousers"
    short, long, flawless = (
        max(match.score for match in gallery.search(text, top=48) if "red-plain-top_black" in match.path)
        for text in ("red shirt, yellow hat", f"{right}, yellow hat", right)
    )
    assert short < 0.1
    assert 0.6 * flawless < long < flawless
    assert names(gallery.search(f"{right}, yellow hat"))[0].startswith("red-plain-top_black")


def test_each_clause_is_a_labelled_part_of_the_explanation(any_gallery):
    text = "a man with dark hair in a red jacket over a white shirt, grey or black jeans and no hat"
    match = any_gallery.search(text)[0]
    assert [part.label for part in match.explanation.parts] == [
        one.text for one in any_gallery.understand(text).clauses
    ]
    assert match.explanation.score == pytest.approx(match.score, abs=1e-6)


def test_words_for_the_person_change_no_score(gallery):
    texts = ["red jacket", "A tall man in a red jacket, walking by a car", "black female, 20s, red jacket"]
    plain, *others = gallery.score_matrix([Query(text) for text in texts])
    assert (plain == others).all()
