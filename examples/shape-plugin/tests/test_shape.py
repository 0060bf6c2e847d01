"""These find the channel through its entry point, so install the package first."""

import itertools

import pytest

import reid_sdk
from reid_sdk.figures import Outfit, draw_figure


def figure(long_sleeves, shorts):
    return draw_figure(Outfit((200, 40, 40), (40, 50, 110), long_sleeves=long_sleeves, shorts=shorts))[0]


@pytest.fixture(scope="module")
def gallery(tmp_path_factory):
    cuts = list(itertools.product((True, False), repeat=2))
    made = reid_sdk.Gallery.create(tmp_path_factory.mktemp("shape") / "gallery", channels=["shape"])
    made.add([figure(*cut) for cut in cuts], ids=["jumper, shorts", "jumper, trousers", "tee, shorts", "tee, trousers"])
    return made


def test_keeps_the_channel_contract():
    assert not reid_sdk.check_channel("shape").failures


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("short sleeves and long trousers", "tee, trousers"),
        ("red long-sleeved shirt, short pants", "jumper, shorts"),
        ("no short sleeves, no short pants", "jumper, trousers"),
    ],
)
def test_its_words_find_the_right_cut(gallery, query, expected):
    assert gallery.search(query)[0].id == expected


def test_describe_uses_its_words(gallery):
    assert {"short sleeves", "short pants"} <= {
        item.text for item in gallery.extractor.describe(figure(False, True)).items
    }
