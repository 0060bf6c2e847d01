import json
import time
from pathlib import Path

import pytest
import webcolors
from hypothesis import example, given, settings
from hypothesis import strategies as st

from reid_sdk import Colour, Profile, QueryError, Registry
from reid_sdk.core.labels import SKIN_REGIONS
from reid_sdk.text.syntax import conditions_in
from reid_sdk.text.vocabulary import core_phrases

LINES = (Path(__file__).parent / "descriptions.txt").read_text("utf-8").splitlines()
CASES = [line.split(" => ") for line in LINES if " => " in line and not line.startswith("# ")]
understand = Registry().language.understand


def attributes(text):
    return [has.attribute for clause in understand(text).clauses for has in conditions_in(clause.condition)]


@pytest.mark.parametrize(("text", "expected"), CASES, ids=[text for text, _ in CASES])
def test_descriptions(text, expected):
    if expected == "!":
        with pytest.raises(QueryError, match="names no clothing"):
            understand(text)
        return
    reading, _, ignored = expected.partition(" ~ ")
    understood = understand(text)
    assert str(understood).replace("upper clothes", "top") == reading
    assert " / ".join(text[slice(*one.span)] for one in understood.ignored) == ignored
    for valid in (str(understood), *(clause.text for clause in understood.clauses)):
        assert str(understand(valid, strict=True)) == valid


def test_what_is_reported():
    understood = understand("A tall man in a red jaket, walking by a car")
    assert json.loads(json.dumps(understood.as_dict()))["clauses"] == [
        {"text": "red upper clothes", "region": "upper_clothes", "span": [16, 25]}
    ]
    person, slip, car = understood.ignored
    assert (person.text, person.span, person.correction) == ("tall man", (2, 10), None)
    assert (slip.text, slip.reason, slip.correction) == ("jaket", "read as 'jacket'", "jacket")
    assert "describes the person" in person.reason
    assert (car.text, car.reason) == ("walking by a car", "is not clothing, hair or a bag")


@pytest.mark.parametrize(
    ("text", "at_fault", "complaint"),
    [
        ("chekered shirt", "chekered", r"Did you mean 'checkered'\?"),
        ("a man in a red shirt with an umbrella", "umbrella", "not clothing"),
        ("a tall man in a red shirt", "tall man", "describes the person"),
        ("red shirt, black man", "black man", "skin"),
        ("black leather jacket", "leather", "material"),
        ("red shirt, white socks", "white socks", "cannot find"),
        ("red shirt, black", "black", "needs a garment"),
        ("#12345 shirt", "#12345", "not a colour like"),
        ("tartan scarf", "tartan", "can judge for scarf"),
        ("red shirt or", "or", "out of place"),
    ],
)
def test_strict_refuses_what_would_be_ignored(text, at_fault, complaint):
    with pytest.raises(QueryError, match=complaint) as refusal:
        understand(text, strict=True)
    assert text[slice(*refusal.value.span)] == at_fault


def test_strict_passes_over_a_man_but_still_reports_him():
    assert [one.text for one in understand("a man wearing a red shirt", strict=True).ignored] == ["man"]


@pytest.mark.parametrize("word", ["block", "boat", "shows", "books", "plants", "greet", "pint", "skit", "bled"])
def test_an_ordinary_word_is_no_misspelling(word):
    assert [one.correction for one in understand(f"hat, {word}").ignored] == [None]


def test_with_no_channel_for_kinds_a_garment_picks_its_region():
    without = Registry(Profile.load("default").updated({"channels": {"garments": {"enabled": False}}})).language
    assert str(without.understand("red shorts, no backpack", strict=True)) == "not bag, red pants"
    assert "--channel garments" in without.understand("red shirt with short sleeves").ignored[0].reason
    understood = without.understand("long black hair, a handbag but no backpack")
    assert (str(understood), [one.text for one in understood.ignored]) == ("bag, black hair", ["long", "no backpack"])


def test_every_css_colour_is_known():
    for name in webcolors.names():
        (colour,) = attributes(f"{name} shirt")
        assert isinstance(colour, Colour), name


@given(
    st.permutations(
        ["red shirt", "no hat", "grey or navy trousers", "a bag", "black and white shoes", "checkered top"]
    ),
    st.sampled_from([", ", " and ", ". "]),
)
def test_the_order_of_clauses_never_matters(clauses, joiner):
    assert attributes(joiner.join(clauses)) == attributes(", ".join(sorted(clauses)))


@pytest.mark.parametrize(
    ("text", "shares"),
    [
        ("red top", {"red": 1}),
        ("red or blue top", {"red": 1, "blue": 1}),
        ("red and blue top", {"red": 0.5, "blue": 0.5}),
        ("red checkered top", {"red": 0.5}),
        ("red jacket over a white shirt", {"red": 0.8, "white": 0.2}),
    ],
)
def test_colours_share_a_garment(text, shares):
    assert {one.name: one.coverage for one in attributes(text) if isinstance(one, Colour)} == shares


def test_a_long_query_is_refused():
    assert understand("red shirt, " * 90)
    with pytest.raises(QueryError, match="limit is 1,000"):
        understand("red shirt, " * 91)


@pytest.mark.parametrize("unit", ["(", "x ", "red ", "tan,", "(hat ", "no hat or ", "red top or tan hat,", "top over "])
def test_a_thousand_characters_are_read_quickly(unit):
    understand("hat")
    started = time.process_time()
    understand(f"{(unit * 1000)[:994]}. hat")
    assert time.process_time() - started < 0.2


BY_CLASS = {}
for phrase, meaning in core_phrases().items():
    BY_CLASS.setdefault(meaning.word_class, []).append(" ".join(phrase))
COMMON = st.sampled_from(["red", "dark", "stripes", "shirt", "hat", "face", "suit", "not", "or", "and", ",", "(", ")"])
ANY_CLASS = st.sampled_from(sorted(BY_CLASS)).flatmap(lambda name: st.sampled_from(BY_CLASS[name]))


@settings(max_examples=500)
@given(st.lists(COMMON | ANY_CLASS, max_size=10).map(" ".join) | st.text(max_size=20))
@example("no hat not short sleeves long not )")
def test_any_text_gives_scores_or_one_of_our_errors(gallery, text):
    try:
        best = gallery.search(text)[0]
    except QueryError as error:
        assert error.span is None or text[slice(*error.span)]
    else:
        assert best.explanation.score == pytest.approx(best.score, abs=1e-6)
        assert not any(term.region in SKIN_REGIONS and term.channel == "colour" for term in best.explanation.terms)
