import csv
import io
import json
import shutil

import pytest
from PIL import Image
from support import python


def test_index_then_search(cli, figures, red, tmp_path):
    assert cli("index", figures, "--camera-pattern", r"_c(\d)").out == ""
    facts = json.loads(cli("info", "--json").out)
    assert (facts["people"], facts["cameras"]) == (48, {"1": 16, "2": 16, "3": 16})
    results = json.loads(cli("search", "white", "checkered", "upper clothes", "--json", "--sheet", "found.png").out)[
        "results"
    ]
    assert [result["rank"] for result in results] == list(range(1, 11))
    assert all("white-checkered" in result["path"] for result in results[:3])
    assert Image.open(tmp_path / "found.png").width > 1000
    explained = cli("search", "--image", red, "--explain", "--top", 1, "--camera", 2).out
    assert all(part in explained for part in ("red-plain-top_black-pants_c2", "out of", "upper_clothes: appearance"))
    assert json.loads(cli("search", "yellow shirt, red pants", "--min-score", 0.5, "--json").out)["results"] == []


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("white checkered upper clothes", "white-checkered"),
        ("red upper clothes and black pants", "red-plain-top_black"),
        ("checkered upper clothes", "-checkered"),
        ("horizontally striped top", "white-striped"),
        ("dotted shirt", "pink-dotted"),
        ("red shirt with a hat", "red-plain-top_blue"),
        ("purple top, bag", "purple"),
        ("vertical stripes shirt", "pinstriped"),
    ],
)
def test_the_demo_puts_the_right_figures_first(cli, text, first):
    assert all(first in line for line in cli("search", text, "--demo", "--top", 3).out.splitlines())


def test_search_in_a_folder_keeps_nothing(cli, few, tmp_path):
    assert "green" in cli("search", "green shirt", "--in", few, "--top", 1).out
    assert [path.name for path in tmp_path.iterdir()] == ["few"]


def test_the_gallery_may_come_from_the_environment(cli, gallery, monkeypatch):
    monkeypatch.setenv("REID_SDK_GALLERY", str(gallery.path))
    assert "48" in cli("info").out


def test_describe_and_compare(cli, red, figures, tmp_path):
    described = json.loads(cli("describe", red, "--json", "--regions", "regions.png").out)
    assert "red upper clothes, black pants" in described["text"]
    assert all(0.5 < item["confidence"] <= 1 for item in described["items"])
    assert (tmp_path / "regions.png").exists()
    same, other = (
        json.loads(cli("compare", red, path, "--json").out)["score"]
        for path in (str(red).replace("_c1", "_c2"), min(figures.iterdir()))
    )
    assert same > 0.7 > other


def test_prune_and_forget(cli, few):
    cli("index", few)
    min(few.iterdir()).unlink()
    assert "--prune" in cli("index", few).err
    assert "holds 5" in cli("index", few, "--prune").err
    assert "Forgot 0" in cli("forget", "--older-than", "30 days").err
    assert "Forgot 5" in cli("forget", "--older-than", "0s").err


def test_csv_cells_stay_text(cli, red, tmp_path):
    shutil.copy(red, tmp_path / 'a,"b".png')
    cli("index", tmp_path / 'a,"b".png', "--camera", "=HYPERLINK(1)")
    (row,) = csv.DictReader(io.StringIO(cli("search", "red shirt", "--csv").out))
    assert (row["path"], row["camera"]) == (str(tmp_path / 'a,"b".png'), "'=HYPERLINK(1)")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["search", "red shirt"], "no gallery"),
        (["index", "nothing"], "no images"),
        (["index", "absent"], "no file or folder"),
        (["search", "a tall man", "--demo"], "names no clothing"),
        (["search", "--image", "corrupt.jpg", "--demo"], "corrupt.jpg"),
        (["search", "--demo"], "Give a description"),
        (["index", "corrupt.jpg", "--profile", "bad.toml"], "regions.pnats"),
        (["index", "corrupt.jpg", "--profile", "paper-lpb"], "paper-lbp"),
        (["index", "corrupt.jpg", "--channel", "nope"], "nope"),
        (["index", "corrupt.jpg", "--detector", "nope"], "nope"),
        (["index", "corrupt.jpg", "--device", "cuda"], "onnxruntime-gpu"),
        (["forget"], "whom to forget"),
        (["evaluate", "nothing"], "Market-1501 layout"),
        (["plugins", "new", "../up"], "cannot name"),
    ],
)
def test_a_mistake_gives_one_message_and_changes_nothing(cli, tmp_path, arguments, cause):
    (tmp_path / "nothing").mkdir()
    (tmp_path / "corrupt.jpg").write_bytes(b"\xff\xd8\xff junk")
    (tmp_path / "bad.toml").write_text('extends = "default"\n[regions]\npnats = 1')
    before = sorted(tmp_path.rglob("*"))
    output = cli(*arguments, status=2)
    assert (output.out, len(output.err.splitlines())) == ("", 1)
    assert cause in output.err
    assert sorted(tmp_path.rglob("*")) == before


def test_a_text_search_loads_no_heavy_library(gallery):
    listing = python("-X", "importtime", "-m", "reid_sdk", "search", "red shirt", "-g", gallery.path).stderr
    assert not {line.split("|")[-1].strip() for line in listing.splitlines()} & {
        "torch",
        "onnxruntime",
        "scipy",
    }
