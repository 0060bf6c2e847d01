"""What the shared network adds: one run for all, kinds of garment, and crops that hold nobody."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

import reid_sdk
from reid_sdk import Gallery, Profile
from reid_sdk.figures import Outfit, draw_figure
from reid_sdk_plugins import trunk

RED, BLUE = (200, 40, 40), (40, 70, 170)


class Halves(reid_sdk.Parser):
    name, regions = "halves", ("upper_clothes", "pants")

    def parse(self, crops):
        labels = np.zeros((len(crops), 128, 64), np.uint8)
        labels[:, 28:62, 22:42] = reid_sdk.LABEL_IDS["upper_clothes"]
        labels[:, 70:84, 22:42] = reid_sdk.LABEL_IDS["pants"]
        return labels


def test_the_parser_and_all_channels_share_one_run(red, monkeypatch):
    runs, run = [], trunk.run
    monkeypatch.setattr(trunk, "run", lambda pixels, device: runs.append(len(pixels)) or run(pixels, device))
    reid_sdk.Extractor().people([red, red, red])
    assert sum(runs) == 3


def test_the_channels_work_with_another_parser(tmp_path):
    profile = Profile.load("default").updated({"parser": {"name": "halves"}})
    gallery = Gallery.create(tmp_path / "gallery", profile, plugins=[Halves()])
    outfits = {"checks": Outfit(RED, BLUE, "checkered"), "shorts": Outfit(RED, BLUE, shorts=True)}
    gallery.add([draw_figure(outfit)[0] for outfit in outfits.values()], ids=list(outfits))
    assert [gallery.search(text)[0].id for text in ("checkered top", "plain top", "shorts")] == [
        "checks",
        "shorts",
        "shorts",
    ]
    assert gallery.search(images=[draw_figure(outfits["shorts"], 5)[0]])[0].id == "shorts"


def test_describe_names_kinds():
    said = str(reid_sdk.describe(draw_figure(Outfit(RED, BLUE, shorts=True))[0]))
    assert "red short-sleeved top" in said and "blue shorts" in said


def test_pants_softly_prefer_long_trousers(empty):
    empty.add([draw_figure(Outfit(RED, BLUE, shorts=short))[0] for short in (True, False)], ids=["shorts", "long"])
    matches = empty.search("blue pants")
    assert [match.id for match in matches] == ["long", "shorts"]
    assert matches[1].score > 0.75 * matches[0].score
    assert matches[1].explanation.score == pytest.approx(matches[1].score, abs=1e-6)


def test_a_red_sign_does_not_come_before_a_person_in_red(ccp, tmp_path):
    street = Image.open(min((ccp / "crops").iterdir())).crop((0, 0, 12, 60)).resize((64, 128))
    pen = ImageDraw.Draw(street)
    pen.rectangle((29, 60, 35, 127), "grey")
    pen.rectangle((12, 24, 52, 66), RED)
    pictures = [np.asarray(street.convert("RGB")), draw_figure(Outfit((150, 60, 50), BLUE))[0]]
    profile = Profile.load("default").updated({"parser": {"name": "halves"}})  # it sees a top in anything
    gallery = Gallery.create(tmp_path / "gallery", profile, plugins=[Halves()])
    gallery.add(pictures, ids=["sign", "person"])
    person, sign = gallery.search("red top")
    assert (person.id, sign.score < 0.3) == ("person", True)
    assert sign.explanation.score == pytest.approx(sign.score, abs=1e-6)
    assert "Asked for a person; saw perhaps nobody." in str(reid_sdk.explain_in_words(sign.explanation))
