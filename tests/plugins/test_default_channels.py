import numpy as np
import pytest
from PIL import Image, ImageOps
from toys import region_of

import reid_sdk
from reid_sdk import Colour, Query
from reid_sdk.extraction import pipeline
from reid_sdk.figures import Outfit, draw_figure
from reid_sdk_plugins.channels import appearance, banded, colour_names
from reid_sdk_plugins.channels.dominant_colours import dominant_colours


@pytest.mark.parametrize(
    ("rgb", "name"),
    [((150, 40, 45), "red"), ((50, 70, 130), "blue"), ((60, 110, 70), "green"), ((210, 190, 70), "yellow"),
     ((30, 30, 32), "black"), ((215, 213, 218), "white"), ((115, 115, 117), "grey"), ((100, 72, 50), "brown"),
     ((225, 150, 175), "pink"), ((95, 55, 125), "purple"), ((225, 125, 40), "orange"), ((195, 175, 140), "beige")],
)  # fmt: skip
def test_colours_as_cameras_record_them_get_their_everyday_name(rgb, name):
    code = colour_names.encode(colour_names.to_lab(Colour("", rgb)))
    assert max(colour_names.NAMES, key=lambda other: colour_names.fit_table(other, None, (0, 0, 0))[code]) == name


def test_shades_exact_colours_and_two_colour_garments(empty):
    tops = {
        "navy": (25, 35, 85),
        "sky": (150, 195, 235),
        "dodger": (30, 144, 255),
        "black": (25, 25, 28),
        "white": (240,) * 3,
    }
    outfits = {name: Outfit(top, (120, 90, 60)) for name, top in tops.items()}
    outfits["both"] = Outfit((240, 240, 240), (120, 90, 60), "horizontal")
    empty.add([draw_figure(outfit)[0] for outfit in outfits.values()], ids=list(outfits))
    for query, expected in {
        "dark blue top": "navy", "navy top": "navy", "light blue top": "sky", "#1e90ff top": "dodger",
        "dodgerblue top": "dodger", "black and white top": "both", "white top": "white", "black top": "black",
    }.items():  # fmt: skip
        assert empty.search(query)[0].id == expected, query


def test_a_dress_answers_for_the_lower_body():
    picture, labels = draw_figure(Outfit((200, 30, 40), (200, 30, 40), shorts=True))
    labels[labels == reid_sdk.LABEL_IDS["pants"]] = reid_sdk.LABEL_IDS["upper_clothes"]
    people = reid_sdk.People(picture[None, ::2, ::2], labels[None, ::2, ::2])
    channel = reid_sdk.Registry().channels["colour"]
    lower = channel.extract_batch(people, ["pants"])["pants"]
    assert lower.present[0]
    assert channel.describe(lower.values[0], "pants").endswith("red")


@pytest.mark.parametrize("tint", ["white", "#b0ffb0"])
def test_grey_and_infrared_pictures_do_not_answer_colour_queries(empty, red, tint):
    empty.add(ImageOps.colorize(Image.open(red).convert("L"), "black", tint))
    queries = ["red shirt", "grey shirt", "black pants", "green shirt", "not red shirt", "not blue shirt"]
    assert empty.score_matrix([Query(text) for text in queries]).max() < 0.1
    assert empty.search("plain shirt")[0].score > 0.5


def test_shortcuts_in_the_inputs_equal_their_plain_forms():
    pixels = np.random.default_rng(0).integers(256, size=(3, 128, 64, 3), dtype=np.uint8)
    people = reid_sdk.People(pixels, np.zeros((3, 128, 64), np.uint8))
    assert (people.sparse_lab == people.lab[:, ::2, ::2]).all()
    patch = appearance.network_input(pixels)[2, 5, 7].reshape(2, 4, 4, 3)
    assert (patch[0] == pixels[2, 20:24, 28:32]).all()
    evened = (pixels[2] - pixels[2].mean(axis=(0, 1))) / pixels[2].std(axis=(0, 1)) * 32 + 128
    assert patch[1] == pytest.approx(evened[20:24, 28:32], abs=1)


def test_palette_of_a_flat_grey_worked_by_hand():
    region = region_of((119, 119, 119))  # L* is 50: half-way between bins 2 and 3 of 6, and in the middle of a and b
    bins = banded.Palette().histograms(region.people, "upper_clothes")[0, 1].reshape(6, 7, 7) ** 2
    assert bins[2:4, 3, 3] == pytest.approx([0.5, 0.5], abs=0.02)


def test_edges_of_level_stripes_worked_by_hand():
    stripes = (np.arange(128) // 4 % 2 * 40)[:, None, None]  # half the rows see a step of 40, at level 5
    bins = banded.Edges().histograms(region_of(stripes).people, "upper_clothes")[0, 1].reshape(7, 3) ** 2
    assert (bins[0, 0], bins[5, 2]) == pytest.approx((0.5, 0.5), abs=0.02)


@pytest.mark.parametrize(
    "name",
    [
        "L",
        "a",
        "b",
        "d",
        "lbp_inner",
        "lbp_contour",
        "sae",
        "exposure",
        "colour",
        "palette",
        "edges",
        "appearance",
        "presence",
    ],
)
def test_built_in_channels_keep_the_contract(name):
    assert len(reid_sdk.check_channel(name).passed) == 10


def test_main_colours_worked_by_hand():
    lab = np.zeros((2, 64, 32, 3), np.uint8)
    lab[0, :16], lab[0, 16:], lab[1] = (200, 120, 140), (50, 170, 100), (90, 128, 128)
    chosen = np.ones((2, 2, 64, 32), bool)
    chosen[1, 0] = False
    found = dominant_colours(lab, chosen, 4)
    first, second = ({tuple(row) for row in person.tolist() if row[3]} for person in found[0])
    assert (first, second) == ({(200, 120, 140, 0.25), (50, 170, 100, 0.75)}, {(90, 128, 128, 1)})
    assert not found[1, 0].any()


@pytest.mark.parametrize("profile", ["default", "paper-lbp"])
def test_a_real_person_is_measured_alike_alone_and_in_a_batch(ccp, profile):
    registry = reid_sdk.Registry(profile)
    crops = [reid_sdk.Crop(np.asarray(Image.open(path))) for path in sorted((ccp / "crops").iterdir())[:37]]
    together = pipeline.measure(registry, pipeline.parse_people(registry, crops))
    for person in (0, 5, 31, 36):
        for key, alone in pipeline.measure(registry, pipeline.parse_people(registry, [crops[person]])).items():
            assert alone.present[0] == together[key].present[person], key
            assert not alone.present[0] or (alone.values[0] == together[key].values[person]).all(), key
