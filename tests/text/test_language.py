import re
from pathlib import Path

import pytest
import webcolors
from hypothesis import given, settings
from hypothesis import strategies as st

from reid_sdk import Colour, QueryError, Registry
from reid_sdk.core.labels import SKIN_REGIONS
from reid_sdk.text.syntax import conditions_in
from reid_sdk.text.vocabulary import core_phrases

LINES = (Path(__file__).parent / "descriptions.txt").read_text("utf-8").splitlines()
CASES = [line.split(" => ") for line in LINES if " => " in line and not line.startswith("# ")]
parse = Registry().language.parse


@pytest.mark.parametrize(("text", "expected"), CASES, ids=[text for text, _ in CASES])
def test_descriptions(text, expected):
    if expected.startswith("! "):
        with pytest.raises(QueryError, match=re.escape(expected[2:])):
            parse(text)
    else:
        assert sorted(str(parse(text)).replace("upper clothes", "top").split(", ")) == sorted(expected.split(", "))


def test_every_css_colour_is_known():
    for name in webcolors.names():
        (has,) = conditions_in(parse(f"{name} shirt"))
        assert isinstance(has.attribute, Colour), name


@given(
    st.permutations(["red shirt", "no hat", "grey or navy trousers", "bag", "black and white shoes", "checkered top"]),
    st.sampled_from([", ", " and ", ". "]),
)
def test_the_order_of_clauses_never_matters(clauses, joiner):
    assert parse(joiner.join(clauses)) == parse(", ".join(sorted(clauses)))


def test_colours_share_a_garment():
    coverage = [
        [has.attribute.coverage for has in conditions_in(parse(text)) if isinstance(has.attribute, Colour)]
        for text in ("red top", "red or blue top", "red and blue top", "red checkered top", "red top, blue pants")
    ]
    assert coverage == [[1], [1, 1], [0.5, 0.5], [0.5], [1, 1]]


def test_a_long_query_is_refused():
    assert parse("red shirt, " * 90)
    with pytest.raises(QueryError, match="limit is 1,000"):
        parse("red shirt, " * 91)


COMMON = [
    "red",
    "dark",
    "stripes",
    "shirt",
    "hat",
    "face",
    "suit",
    "not",
    "no",
    "or",
    "and",
    ",",
    "with",
    "is",
    "man",
    "a",
    ".",
]
WORDS = (
    st.sampled_from(COMMON) | st.sampled_from(COMMON) | st.sampled_from([" ".join(phrase) for phrase in core_phrases()])
)


@settings(max_examples=600)
@given(st.lists(WORDS, max_size=8).map(" ".join) | st.text(max_size=20))
def test_any_text_gives_scores_or_one_of_our_errors(gallery, text):
    try:
        best = gallery.search(text)[0]
    except QueryError as error:
        assert error.span is None or text[slice(*error.span)]
    else:
        assert best.explanation.score == pytest.approx(best.score, abs=1e-6)
        assert not any(term.region in SKIN_REGIONS and term.channel == "colour" for term in best.explanation.terms)
