import numpy as np
import pytest
from support import names

import reid_sdk
from reid_sdk import Gallery, Query
from reid_sdk.figures import Outfit, draw_figure


def test_geometry_tells_shorts_and_sleeves(empty):
    cuts = {"jumper, shorts": (True, True), "jumper, trousers": (True, False), "tee, trousers": (False, False)}
    outfits = [Outfit((200, 40, 40), (40, 50, 110), long_sleeves=long, shorts=short) for long, short in cuts.values()]
    empty.add([draw_figure(outfit)[0] for outfit in outfits], ids=list(cuts))
    assert empty.search("denim shorts")[0].id == "jumper, shorts"
    assert empty.search("a long-sleeved shirt and jeans")[0].id == "jumper, trousers"
    assert empty.search("short sleeves, no shorts")[0].id == "tee, trousers"
    assert not reid_sdk.check_channel("garments").failures


def test_geometry_tells_bare_legs_in_real_photos(ccp, empty):
    from PIL import Image

    crops = sorted((ccp / "crops").iterdir())
    ids = dict(reversed(line.split(maxsplit=1)) for line in (ccp / "labels.txt").read_text().splitlines())
    empty.add(crops, ids=[path.stem for path in crops])
    worn = [np.unique(Image.open(ccp / "labels" / f"{name}.png")) for name in empty.ids]
    in_trousers = np.array([bool({int(ids["pants"]), int(ids["jeans"])} & set(labels)) for labels in worn])
    trousers, other = empty.score_matrix([Query("trousers"), Query("shorts or a skirt or a dress")])
    assert np.mean((trousers > other) == in_trousers) > 0.75


def test_siglip_reads_what_the_grammar_cannot(few, tmp_path):
    for module in ("torch", "transformers", "sentencepiece"):
        pytest.importorskip(module)
    gallery = Gallery.create(tmp_path / "gallery", channels=["siglip"])
    gallery.add(few)
    assert names(gallery.search("something the colour of blood and ripe tomatoes"))[0].startswith("red")
    best = gallery.search("a tall man in a red shirt with an umbrella")[0]
    assert {term.channel: term.wanted for term in best.explanation.terms} == {
        "colour": "red",
        "siglip": "red shirt with an umbrella",
    }
    assert best.explanation.score == pytest.approx(best.score, abs=1e-6)
