import itertools
import json
import sys
import tomllib

import numpy as np
import pytest
from support import python
from toys import Brightness, install

import reid_sdk
from reid_sdk import Gallery, PluginError, Query, QueryError, Word

GOOD = """
class Mine(reid_sdk.Channel):
    name = "{name}"
    regions = {{"upper_clothes"}}
    words = [reid_sdk.Word("{word}", [1.0])]
    def extract(self, region):
        return np.array([region.pixels.mean() / 255])
    def similarity(self, query, gallery):
        return (1 - abs(gallery[:, 0] - query[0])) * {scale}

@reid_sdk.hookimpl
def register_channels():
    return [Mine()]
"""


@pytest.fixture
def site(tmp_path, monkeypatch):
    (folder := tmp_path / "site").mkdir()
    monkeypatch.syspath_prepend(folder)
    yield folder
    for module in folder.glob("*.py"):
        sys.modules.pop(module.stem, None)


def test_an_installed_channel_takes_part_only_when_named(cli, site, few, red):
    cli("index", few)
    before = cli("search", "--image", red, "--explain").out
    install(site, "glow", GOOD.format(name="glow", word="luminous", scale=1))
    assert cli("search", "--image", red, "--explain").out == before
    assert "--channel glow" in cli("search", "luminous", status=2).err
    cli("index", "--channel", "glow")
    assert "upper_clothes: glow" in cli("search", "--image", red, "--explain").out
    assert "white" in cli("search", "Luminous shirt", "--top", 1).out
    assert "ok    words" in cli("plugins", "check", "glow").out


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import missing_module", "missing_module"),
        ("raise SystemExit(3)", "SystemExit"),
        ("@reid_sdk.hookimpl\ndef register_chanels(): return []", "register_chanels"),
        ("def register_channels(): return []", "hookimpl"),
        ("@reid_sdk.hookimpl\ndef register_channels(): return [reid_sdk.Channel]", "instances"),
        (GOOD.format(name="x", word="y", scale=1).replace("upper_clothes", "shirt"), "unknown regions"),
        (GOOD.format(name="palette", word="luminous", scale=1), "clash"),
    ],
    ids=range(7),
)
def test_a_broken_plugin_is_named_and_stops_nothing(cli, site, gallery, red, source, cause):
    before = gallery.search(images=[red])
    install(site, "faulty", source)
    (problem,) = json.loads(cli("plugins", "list", "--json").out)["problems"]
    assert "faulty" in problem
    assert cause in problem
    assert Gallery.open(gallery.path).search(images=[red]) == before


def test_clashing_names_and_words(cli, site, few):
    for plugin, name, word in (
        ("one", "twin", "aa"),
        ("two", "twin", "bb"),
        ("three", "c", "shiny"),
        ("four", "e", "shiny"),
        ("five", "f", "red"),
    ):
        install(site, plugin, GOOD.format(name=name, word=word, scale=1))
    assert "'one' and 'two' clash" in cli("index", few, "--channel", "twin", status=2).err
    cli("index", few, "--channel", "c", "--channel", "e", "--channel", "f")
    assert "channel 'c' and channel 'e'" in cli("search", "shiny", status=2).err
    assert "colour (wanted red" in cli("search", "red shirt", "--explain").out
    assert "'red', which is built in" in cli("plugins", "list").err


@pytest.mark.parametrize("scale", ["7", "np.nan", "-1"])
def test_a_similarity_out_of_range_is_an_error(cli, site, few, red, scale):
    install(site, "wild", GOOD.format(name="wild", word="luminous", scale=scale))
    cli("index", few, "--channel", "wild")
    for query in (["--image", red], ["luminous shirt"]):
        assert all(part in cli("search", *query, status=2).err for part in ("'wild'", "[0, 1]"))
    assert "FAIL  similarities are in the range" in cli("plugins", "check", "wild", status=1).out


COUNTER = itertools.count()


@pytest.mark.parametrize(
    ("fault", "check"),
    [
        ({"extract": lambda self, region: region.pixels[:, 0] / 255}, "one shape"),
        ({"extract": lambda self, region: np.array([np.nan])}, "no NaN"),
        ({"extract": lambda self, region: None}, "one shape"),
        ({"extract": lambda self, region: np.array([next(COUNTER) % 7 / 7])}, "deterministic"),
        ({"extract": lambda self, region: np.array([region.pixels[40, 0] / 255])}, "tiny and flat"),
        (
            {
                "extract": lambda self, region: np.array(
                    [1 / (1 + 1 / int(np.ptp(region.pixels) + (len(region.pixels) < 8000)))]
                )
            },
            "tiny and flat",
        ),
        ({"similarity": lambda self, query, gallery: (1 + gallery[:, 0] - query[0]) / 2}, "symmetric"),
        ({"similarity": lambda self, query, gallery: abs(gallery[:, 0] - query[0])}, "more like"),
        (
            {
                "extract_batch": lambda self, people, regions: {
                    r: reid_sdk.Vectors(np.zeros((len(people), 1)), people.has(r)) for r in regions
                }
            },
            "batch path",
        ),
        ({"words": [Word("shiny", [1.0, 2.0])]}, "words"),
        ({"words": [Word("shiny", [9.0])]}, "words"),
        (
            {"words": [Word("shiny", [1.0])], "match": lambda self, word, region, gallery: 1 - gallery[:, 0]},
            "each word finds",
        ),
    ],
    ids=range(12),
)
def test_the_check_catches(fault, check):
    with pytest.raises(PluginError, match=f"FAIL  [^:]*{check}"):
        reid_sdk.check_channel(type("Faulty", (Brightness,), fault)())


def test_a_histogram_channel_needs_only_extract(few, tmp_path):
    class Reds(reid_sdk.HistogramChannel):
        name = "reds"

        def extract(self, region):
            return np.bincount(region.pixels[:, 0] // 32, minlength=8)

    reid_sdk.check_channel(Reds())
    assert Reds().similarity(np.array([1.0, 0]), np.array([[4.0, 0], [0, 9], [1, 3]])) == pytest.approx(
        [1, 0.25, 0.5625]
    )
    gallery = Gallery.create(tmp_path / "gallery", channels=[Reds()])
    gallery.add(few)
    assert any("reds" in name for name in np.load(gallery.path / "calibration.npz"))


def test_words_for_one_region_stand_alone(few, tmp_path):
    class Glow(Brightness):
        words = [Word("glowing torso", [1.0], region="upper_clothes", synonyms=["aglow"])]

    gallery = Gallery.create(tmp_path / "gallery", channels=[Glow()])
    gallery.add(few)
    first, second, opposite = gallery.score_matrix(
        [Query("red aglow shirt"), Query("red shirt with glowing torso"), Query("not aglow")]
    )
    assert (first == second).all()
    assert opposite == pytest.approx(1 - gallery.score_matrix([Query("aglow")])[0])
    with pytest.raises(QueryError, match="not a known word"):
        reid_sdk.Registry().language.understand("aglow")


def test_a_new_plugin_passes_its_own_tests(cli, tmp_path):
    cli("plugins", "new", "my-idea")
    project = tomllib.loads((tmp_path / "my-idea" / "pyproject.toml").read_text())["project"]
    assert project["entry-points"] == {"reid_sdk": {"my-idea": "reid_sdk_my_idea"}}
    assert "2 passed" in python("-m", "pytest", "-q", cwd=tmp_path / "my-idea").stdout
    assert "exists" in cli("plugins", "new", "my-idea", status=2).err
