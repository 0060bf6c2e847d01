"""What channels add to the language, through real galleries."""

import numpy as np
import pytest
from support import names
from toys import Brightness

from reid_sdk import Gallery, Phrase, Query, QueryError, Registry, Sentence, Together, Word


class Asked(Brightness):
    """Answers one sort of attribute with the brightest tops, and remembers what it was asked."""

    weight = 0.0
    regions = ("upper_clothes", "body")

    def __init__(self, sort):
        self.sort, self.asked = sort, set()

    def synthesise(self, attribute, region):
        if not isinstance(attribute, self.sort):
            return None
        self.asked.add((str(attribute), region))
        return np.ones(1)


def indexed(channel, pictures, tmp_path):
    gallery = Gallery.create(tmp_path / "gallery", channels=[channel])
    gallery.add(pictures)
    return gallery


def test_a_channel_judges_a_garments_attributes_together(few, tmp_path):
    gallery = indexed(channel := Asked(Together), few, tmp_path)
    match = gallery.search("a checkered shirt that is red, black pants")[0]
    assert {str(term.wanted) for term in match.explanation.terms if term.channel == "brightness"} == {"checkered red"}
    assert match.explanation.score == pytest.approx(match.score, abs=1e-6)
    channel.asked.clear()
    gallery.search("red shirt, black pants")
    assert not channel.asked


def test_a_word_narrows_a_region_and_takes_colours(figures, tmp_path):
    class Smocks(Brightness):
        words = (
            Word("smock", [1.0], "upper_clothes", narrows=True),
            Word("hoodie", [0.0], "upper_clothes", narrows=True),
            Word("dress", [1.0], "upper_clothes", narrows=True),
        )

    gallery = indexed(Smocks(), figures, tmp_path)
    assert names(gallery.search("smock"))[0].startswith("white")
    assert names(gallery.search("a red smock"))[0].startswith("red")
    assert str(gallery.understand("a striped red hoodie", strict=True)) == "red striped hoodie"
    for text in ("hoodie", "gown"):  # the second is a sort of dress, a word that this channel wins from ours
        assert [term.channel for term in gallery.search(text)[0].explanation.terms] == ["brightness"]


def test_a_channel_takes_the_phrases_that_the_grammar_cannot_use(few, tmp_path):
    gallery = indexed(channel := Asked(Phrase), few, tmp_path)
    understood = gallery.understand(text := "a tall man in a red shirt, pushing a blue pram, no umbrella")
    assert [clause.text for clause in understood.clauses] == ["red upper clothes", "pushing a blue pram"]
    assert [one.text for one in understood.ignored] == ["tall man", "no umbrella"]
    assert channel.asked == {("pushing a blue pram", "body")}
    assert [part.label for part in gallery.search(text)[0].explanation.parts] == str(understood).split(", ")
    assert len(set(gallery.score_matrix([Query("pushing a pram")])[0])) > 1


@pytest.mark.parametrize(
    "text",
    [
        "red coat, holding an umbrella",
        "A tall black man in a red coat, holding an umbrella.",
        "She is an elderly Asian lady with pale skin. She wears a red coat and she is holding an umbrella",
        "he is Ghanaian, red coat, holding an umbrella, no hat, not sure about the shoes",
        "male, white, 30s, slim build, dark arms, red coat, holding an umbrella",
        "a wmoan in a red coat, holding an umbrella",
    ],
)
def test_words_for_the_person_never_reach_a_channel(text):
    channel = Asked(Sentence)
    Registry(channels=[channel]).language.understand(text)
    assert channel.asked == {("red coat, holding an umbrella", "body")}


def test_a_sentence_about_the_person_alone_is_refused():
    with pytest.raises(QueryError, match="describes the person"):
        Registry(channels=[Asked(Sentence)]).language.understand("a tall black man")
