import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from toys import Brightness

import reid_sdk
from reid_sdk.evaluation.datasets import Dataset
from reid_sdk.evaluation.metrics import Judge, Labels, match_ranks, paired_interval


def labels(*pairs):
    return Labels(*map(np.array, zip(*(pair.split("@") for pair in pairs), strict=True)))


def test_both_protocols_worked_on_paper():
    judge = Judge(labels("7@1", "-1@2", "8@2", "7@2", "0@3", "7@3"))
    scores, queries = np.array([[0.9, 0.8, 0.7, 0.6, 0.5, 0.4]] * 3), labels("7@1", "8@2", "9@1")
    # All-gallery finds 7 at ranks 1, 4 and 6. Standard drops the first two images, which leaves ranks 2 and 4.
    everything, standard = (judge.per_query(scores, queries, protocol) for protocol in ("all-gallery", "standard"))
    assert everything[:2] == pytest.approx(np.array([[1, (1 + 2 / 4 + 3 / 6) / 3], [3, 1 / 3]]))
    assert standard[0] == pytest.approx([2, (1 / 2 + 2 / 4) / 2])
    assert np.isnan(standard[1:]).all()
    assert np.isnan(everything[2]).all()


@given(st.lists(st.tuples(st.integers(0, 4), st.booleans()), min_size=1))
def test_ranks_agree_with_a_stable_sort(items):
    scores, relevant = map(np.array, zip(*items, strict=True))
    assert (
        match_ranks(scores, relevant).tolist()
        == (np.flatnonzero(relevant[np.argsort(-scores, kind="stable")]) + 1).tolist()
    )


def test_the_interval_resamples_people_not_queries():
    gains = np.random.default_rng(0).normal(1, 1, 100)
    low, high = paired_interval(gains, np.arange(100))
    assert high - low == pytest.approx(2 * 1.96 * gains.std() / 10, rel=0.1)
    assert paired_interval(gains.repeat(9), np.arange(100).repeat(9)) == pytest.approx((low, high))


@pytest.fixture
def market(figures, tmp_path):
    for folder in ("query", "bounding_box_test"):
        (tmp_path / "market" / folder).mkdir(parents=True)
    for index, path in enumerate(sorted(figures.iterdir())):
        folder = "bounding_box_test" if index % 3 else "query"
        shutil.copy(path, tmp_path / "market" / folder / f"{index // 3 + 1:04}_c{index % 3 + 1}s1_000001_00.png")
    (tmp_path / "market" / "query" / "Thumbs.db").write_bytes(b"clutter")
    return tmp_path / "market"


def test_evaluate_reports_both_protocols_and_a_threshold(cli, market):
    report = json.loads(cli("evaluate", market, "--json", "--false-match-rate", 0.01).out)
    assert (report["queries"], report["gallery"]) == (16, 32)
    assert report["protocols"]["standard"]["mAP"] > 95 < report["protocols"]["all-gallery"]["rank1"]
    threshold = report["threshold"]
    extractor = reid_sdk.Extractor()
    scores = extractor.similarity(*(extractor.people(sorted(market.glob(f"{side}*/*.png"))) for side in "qb"))
    strangers = scores[np.arange(16)[:, None] != np.arange(32) // 2]
    assert np.mean(strangers > threshold["score"] + 1e-6) == pytest.approx(threshold["false_match_rate"])
    assert 0 < threshold["false_match_rate"] <= 0.01


def test_ablation_and_its_cache(market, monkeypatch):
    class Noise(Brightness):
        weight = 50.0
        regions = {"body"}
        calls = []

        def extract(self, region):
            self.calls.append(1)
            return np.array([int(region.pixels.sum()) % 97 / 97])

    profile = reid_sdk.Profile(channels={"d": {"regions": ["body"]}})
    reid_sdk.evaluate(market, profile)
    monkeypatch.setattr("reid_sdk_plugins.parsers.builtin.BuiltinParser.parse", None)
    harm = reid_sdk.evaluate(market, profile, channels=[Noise()], ablate=True).ablation[-1]
    assert harm.channel == "brightness"
    assert harm.map_gain.low < harm.map_gain.points < harm.map_gain.high < 0
    assert harm.without == reid_sdk.evaluate(market, profile).protocols["standard"]
    reid_sdk.evaluate(market, profile.updated({"channels": {"brightness": {"weight": 0.2}}}), plugins=[Noise()])
    assert len(Noise.calls) == 48


def test_a_changed_image_is_not_answered_from_the_cache(market):
    before = reid_sdk.evaluate(market).protocols["standard"].rank1
    first, *_, last = sorted(market.glob("query/*.png"))
    shutil.copy(last, first)
    assert reid_sdk.evaluate(market).protocols["standard"].rank1 == before - 100 / 16


CLEAN = "path,identity,camera,split\nquery/{q},1,1,query\nbounding_box_test/{g},1,2,gallery\n"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n").replace(",", ";"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "My study,,,\n,,,\n" + CLEAN + ",,,\n\n",
        CLEAN.replace(",", "\t").replace("/", "\\"),
        'Split, Person ID, Notes, Camera, "File name"\n'
        'Query, 0001, "a, b", 1.0, query/{q} \nGALLERY, 1.0,, 02, bounding_box_test/{g}',
    ],
)
def test_csv_as_spreadsheets_save_it(market, text):
    query, gallery = (min(market.glob(f"{side}*/*.png")) for side in "qb")
    (market / "list.csv").write_text(text.format(q=query.name, g=gallery.name), "utf-8", newline="")
    dataset = Dataset.load(market / "list.csv")
    assert dataset.paths == [str(query), str(gallery)]
    assert (dataset.labels.identities.tolist(), dataset.labels.cameras.tolist()) == (["1", "1"], ["1", "2"])
    assert dataset.is_query.tolist() == [True, False]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"a,b\n1,2", "no header row"),
        (b"path,identity,split\nx.png,1,query", "line 2: there is no file"),
        (b"path,identity,split\nx.png,1,qeury", "qeury"),
        (b"path,identity,split\nx.png,1.2E+15,query", "line 2: a spreadsheet"),
        (b"path,identity,split\nx.png,#DIV/0!,query", "line 2: a spreadsheet"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        (b"path,identity,split\n", "both are needed"),
    ],
)
def test_a_bad_csv_names_its_cause(tmp_path, content, cause):
    (tmp_path / "list.csv").write_bytes(content)
    with pytest.raises(reid_sdk.DatasetError, match=cause):
        reid_sdk.evaluate(tmp_path / "list.csv")


DESCRIBED = {
    "red-plain-top_black-pants": "A tall man in a plain red shirt, with black pants.",
    "yellow-plain-top_navy-pants": "yellow top and navy pants",
    "green-plain-top_brown-pants": "somebody by a wall",
}


@pytest.mark.parametrize(
    "layout",
    [
        ("path,identity,description", '{path},{name},"{text}"'),
        ("Image,Caption", '{path},"{text}"'),
        ("path,identity,split,description", '{path},{name},gallery,\n,{name},query,"{text}"'),
        ("path;identity;camera;split;description", "{path};{name};1;test;{text}"),
    ],
)
def test_descriptions_are_evaluated_and_refusals_are_misses(cli, figures, tmp_path, layout):
    rows = [layout[1].format(path=figures / f"{name}_c1.png", name=name, text=text) for name, text in DESCRIBED.items()]
    (tmp_path / "list.csv").write_text("\n".join([layout[0], *rows]))
    report = json.loads(cli("evaluate", "list.csv", "--json").out)
    assert (report["queries"], report["gallery"], report["protocols"]) == (3, 3, {})
    two_of_three = dict.fromkeys(("accepted", "rank1", "rank5", "rank10", "mAP"), 200 / 3)
    assert report["descriptions"] == pytest.approx(two_of_three | {"queries": 3})
    assert "66.7% were accepted" in cli("evaluate", "list.csv").out


def test_ablation_tells_whether_a_channel_helps_descriptions(figures, tmp_path):
    rows = [
        f"{path},{path.name[:-7]},{path.name.split('-')[0]} shirt and {path.name.split('_')[1]}"
        for path in sorted(figures.iterdir())
    ]
    (tmp_path / "list.csv").write_text("\n".join(["path,identity,description", *rows]))
    gains = {one.channel: one.map_gain for one in reid_sdk.evaluate(tmp_path / "list.csv", ablate=True).ablation}
    assert gains["colour"].low > 30
    assert gains["garments"].points == gains["sae"].points == 0


def test_a_description_with_unquoted_commas_is_not_cut_short(red, tmp_path):
    (tmp_path / "list.csv").write_text(f"path,identity,description\n{red},1,red shirt, black pants")
    with pytest.raises(reid_sdk.DatasetError, match=r"line 2: .*double quotes"):
        reid_sdk.evaluate(tmp_path / "list.csv")
