"""Each part of the channel contract does what it says, or is refused by name."""

import numpy as np
import pytest
from toys import Brightness

import reid_sdk
from reid_sdk import Gallery, PluginError, Word
from reid_sdk_plugins.channels.sae import Sae


class Tint(reid_sdk.EmbeddingChannel):
    name = "tint"
    weight = 0.5
    regions = ("upper_clothes",)
    words = (Word("ruddy", [245, 22, 22]), Word("azurine", [40, 85, 190]), Word("verdant", [40, 145, 70]))

    def extract(self, region):
        return np.median(region.pixels, axis=0)


def test_words_of_an_embedding_find_their_people_in_a_calibrated_gallery(figures, tmp_path):
    gallery = Gallery.create(tmp_path / "gallery", channels=[Tint()])
    gallery.add(figures, camera_pattern=r"_c(\d)")
    assert any("tint" in name for name in np.load(gallery.path / "calibration.npz"))
    for word, colour in {"ruddy": "red", "azurine": "blue", "verdant": "green"}.items():
        assert all(f"/{colour}-" in match.path for match in gallery.search(f"{word} shirt", top=5))
    assert "each word finds the person whose vector it is" in reid_sdk.check_channel(Tint()).passed


@pytest.mark.parametrize(
    ("base", "body", "complaint"),
    [
        (Tint, {"similarity": lambda *_: 0}, "has a similarity method, but an EmbeddingChannel"),
        (Sae, {"extract": lambda *_: 0}, "overrides extract, which the extract_batch"),
        (Sae, {"similarity": lambda *_: 0}, "overrides similarity, which the similarity_matrix"),
        (Brightness, {"match": lambda *_: 0}, "has a match method that nothing would call"),
        (Brightness, {"words": [Word("kilt", [1], narrows=True)]}, "narrows a region but names none"),
        (reid_sdk.Channel, {"extract": lambda *_: 0}, "has no similarity method"),
        (reid_sdk.EmbeddingChannel, {}, "has no extract method"),
    ],
)
def test_a_method_that_would_go_unused_is_refused_by_name(base, body, complaint):
    with pytest.raises(PluginError, match=f"'mine' .*{complaint}"):
        reid_sdk.Registry(channels=[type("Mine", (base,), body | {"name": "mine"})()])


def test_a_parser_and_channels_share_one_pass_of_a_network(few, tmp_path):
    passes = []

    def network(pixels):
        passes.append(len(pixels))
        return pixels.mean(axis=3) / 255

    class Lit(reid_sdk.Parser):
        name, regions = "lit", ("upper_clothes",)

        def parse(self, crops):
            return (crops.shared(network) > 0.1) * reid_sdk.LABEL_IDS["upper_clothes"]

    class Mean(Brightness):
        def extract(self, region):
            return region.people.shared(network)[region.index].mean(keepdims=True)[0]

    class Spread(Brightness):
        name = "spread"

        def extract(self, region):
            return region.people.shared(network)[region.index].std(keepdims=True)[0]

    profile = reid_sdk.Profile.load("default").updated({"parser": {"name": "lit"}})
    gallery = Gallery.create(tmp_path / "gallery", profile, channels=[Mean(), Spread()], plugins=[Lit()], threads=1)
    gallery.add(few)
    assert passes == [6]
