"""Who, where and when, over HTTP. Each route gives what the Python API does."""

import io
import json

import numpy as np
import pytest
from PIL import Image

pytest.importorskip("httpx2")
pytest.importorskip("fastapi")
from fastapi.testclient import TestClient

from reid_sdk import explain_in_words
from reid_sdk.demo import demo_case
from reid_sdk.media.images import load
from reid_sdk.web.app import create_app


def as_sent(matches):
    return json.loads(json.dumps([match.as_dict() for match in matches]))


def client_of(gallery):
    return TestClient(create_app(gallery), base_url="http://127.0.0.1:8000")


@pytest.fixture(scope="module")
def client(case):
    return client_of(case)


@pytest.fixture(scope="module")
def filmed(case):
    return case.search("plain red shirt, black pants", cameras="Hall")[0].id


def test_the_overview(client, case):
    overview = client.get("/api/gallery").json()
    assert overview["cameras"] == ["Car park", "Entrance", "Hall"]
    assert overview["metadata"] == {"area": ["indoors", "outdoors"]}
    assert overview["coverage"] == case.info()["coverage"] and len(overview["sources"]) == 3


def test_groups_and_pages(client, case):
    answer = client.post("/api/search", json={"text": "red shirt", "group": True, "offset": 1, "top": 2}).json()
    assert answer["results"] == as_sent(case.search("red shirt", group=True, top=3)[1:])
    groups = client.get("/api/groups").json()
    assert groups["groups"] == dict(zip(case.ids, case.groups(), strict=True))
    assert groups["note"] in answer["notes"]


def test_photos_must_score_higher_than_words_to_be_good(client, filmed):
    queries = ({"text": "hat"}, {"text": "hat", "like": [filmed]}, {"like": [filmed]})
    assert [client.post("/api/search", json=query).json()["good_score"] for query in queries] == [0.5, 0.59, 0.7]


def test_understanding(client, case):
    text = "a man in a red jaket"
    assert client.post("/api/understand", json={"text": text}).json() == case.understand(text).as_dict()
    assert client.post("/api/understand", json={"text": text, "strict": True}).status_code == 400


def test_chosen_sightings_score_as_in_a_search(client, case, filmed):
    query = {"text": "green top", "like": [filmed], "rerank": True, "cameras": ["Hall"]}
    match = case.search(**query, top=5)[-1]
    answer = client.post("/api/sightings", json=query | {"ids": ["nobody", match.id], "explain": True}).json()
    assert (answer["missing"], answer["results"][0]["score"]) == (["nobody"], match.score)
    assert answer["results"][0]["why"] == [reason.model_dump() for reason in explain_in_words(match.explanation)]
    assert "score" not in client.post("/api/sightings", json={"ids": [match.id]}).json()["results"][0]


def test_following(client, case, filmed):
    filters = {"cameras": ["Entrance", "Hall"], "after": "2026-03-01 14:01"}
    followed = client.get("/api/follow", params={"id": filmed, **filters}).json()["results"]
    assert followed == as_sent(case.follow(filmed, **filters))
    assert [one["camera"] for one in followed if one["likely"]] == ["Hall", "Entrance"]


def test_decisions_and_clocks_are_stored(own_case):
    client = client_of(own_case)
    first, *_, last = own_case.search(cameras="Entrance")
    decision = {"first": first.id, "second": last.id, "same": True}
    assert client.post("/api/decisions", json=decision).status_code == 204
    assert client.get("/api/decisions").json() == [decision]
    client.post("/api/decisions", json=decision | {"same": None})
    assert own_case.decisions() == []
    assert client.post("/api/decisions", json=decision | {"second": "nobody"}).status_code == 404
    client.post("/api/clock", json={"camera": "Entrance", "shift": 3600, "zone": "Asia/Tokyo"})
    assert own_case.person(first.id).when.isoformat().startswith("2026-03-01T15:08")
    assert client.post("/api/clock", json={"camera": "Entrance", "zone": "Nowhere"}).status_code == 400


def test_a_clip_whole_and_in_parts(client, case, filmed):
    import av

    asked = {"id": filmed, "margin": 0}
    whole = client.get("/api/clip", params=asked).content
    with av.open(io.BytesIO(whole)) as clip:
        person = case.person(filmed)
        assert clip.duration / av.time_base == pytest.approx(person.end - person.start, abs=0.3)
    part = client.get("/api/clip", params=asked, headers={"Range": "bytes=10-99"})
    assert (part.status_code, part.content) == (206, whole[10:100])
    assert part.headers["content-range"] == f"bytes 10-99/{len(whole)}"
    assert client.get("/api/clip", params=asked, headers={"Range": "bytes=99-10"}).content == whole
    still = client.get("/api/clip", params={"id": case.search(cameras="Car park")[0].id})
    assert "still picture" in still.json()["detail"]


def test_no_part_of_a_clip_outlives_its_person(own_case):
    client, person = client_of(own_case), own_case.ids[0]
    assert client.get("/api/clip", params={"id": person}).status_code == 200
    own_case.forget(ids=person)
    assert client.get("/api/clip", params={"id": person}, headers={"Range": "bytes=10-"}).status_code == 404


def test_the_report_and_the_csv(client, filmed):
    report = client.post("/api/report", json={"ids": [filmed], "text": "red shirt"})
    assert "Asked for red upper clothes" in report.text and "attachment" in report.headers["content-disposition"]
    assert filmed in client.post("/api/report", json={"ids": [filmed]}).text
    assert client.post("/api/report", json={"ids": []}).status_code == 400
    table = client.post("/api/sightings.csv", json=[{"id": filmed, "rank": 7, "score": 0.25}]).text
    assert table.splitlines()[1].startswith("7,0.25,")


def test_vectors(client, case, red):
    stored = np.load(io.BytesIO(client.get("/api/embeddings").content))
    assert stored["ids"].tolist() == case.ids and np.array_equal(stored["embeddings"], case.embeddings())
    answer = client.post("/api/embed?box=0,0,128,256&box=10,10,100,200", content=red.read_bytes()).json()
    assert np.allclose(answer["embeddings"], case.extractor.embed(load(red), [(0, 0, 128, 256), (10, 10, 100, 200)]))


def test_a_scene_and_its_people(client, case):
    Image.fromarray(case.frame(case.search(cameras="Car park")[0].id)).save(buffer := io.BytesIO(), "PNG")
    scene, boxes, people = (
        client.post(f"/api/{route}", content=buffer.getvalue()).json() for route in ("scene", "detect", "photo")
    )
    assert (scene["width"], scene["person"]) == (640, None)
    assert [person["box"] for person in people] == boxes["boxes"] and len(people) == 2
    for box, status in (("0,0,50,90", 200), ("900,900,950,990", 400), ("1,2,3", 422)):
        assert client.post("/api/photo", params={"box": box}, content=buffer.getvalue()).status_code == status


def test_the_demo_has_times_and_cameras_without_the_video_extra(monkeypatch, tmp_path):
    monkeypatch.setattr("reid_sdk.demo.case.find_spec", lambda _: None)
    coverage = demo_case(tmp_path).info()["coverage"]
    assert [(one["camera"], one["sightings"], one["untimed"]) for one in coverage] == [
        ("Car park", 8, 0), ("Entrance", 21, 0), ("Hall", 10, 0),
    ]  # fmt: skip
