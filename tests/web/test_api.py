import base64
import io

import pytest
from PIL import Image

pytest.importorskip("httpx2")
pytest.importorskip("fastapi")
from fastapi.testclient import TestClient

from reid_sdk.web.app import create_app
from reid_sdk.web.guard import MAX_UPLOAD_BYTES

TOKEN = "a-long-secret"


@pytest.fixture(scope="module")
def client(gallery):
    return TestClient(create_app(gallery), base_url="http://127.0.0.1:8000")


def test_search_gives_what_the_library_does(client, gallery, red):
    answer = client.post("/api/search", json={"text": "Red T-shirt", "top": 5, "explain": True}).json()
    assert answer["query"] == "red upper clothes"
    assert answer["results"] == [match.as_dict(True) for match in gallery.search("red shirt", top=5)]
    (person,) = client.post("/api/photo", content=red.read_bytes()).json()
    for body in ({"descriptors": [person["descriptor"]]}, {"images": [base64.b64encode(red.read_bytes()).decode()]}):
        best = client.post("/api/search", json=body).json()["results"][0]
        assert best["path"] == str(red)
    for kind in ("thumbnail", "regions", "frame"):
        assert Image.open(io.BytesIO(client.get(f"/api/{kind}", params={"id": best["id"]}).content)).size == (128, 256)
    assert "/api/search.csv" in client.get("/openapi.json").json()["paths"]


def test_mistakes_come_back_as_messages(client):
    answer = client.post("/api/search", json={"text": "the red kite"})
    assert (answer.status_code, answer.json()["span"]) == (400, [4, 12])
    assert "not an image" in client.post("/api/photo", content=b"junk").json()["detail"]
    assert client.post("/api/search", json={"descriptors": ["{}"]}).status_code == 400
    assert client.post("/api/search", json={"text": "hat", "top": 10**9}).status_code == 422


def test_only_the_gallerys_images_are_served(client, red):
    for kind in ("thumbnail", "regions", "frame"):
        assert client.get(f"/api/{kind}", params={"id": str(red)}).status_code == 404
    assert client.get("/%2e%2e/app.py").status_code == 404


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:8000"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Origin": "http://127.0.0.1:8000", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Host": "rebound.example"}, 400),
        ({"Host": "127.0.0.1.example"}, 400),
        ({"Host": "other.example@localhost"}, 400),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:9000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
    ],
)
def test_other_hosts_and_sites_are_refused(client, headers, status):
    assert client.get("/api/gallery", headers=headers).status_code == status


def test_uploads_are_limited_with_or_without_a_length(client):
    assert client.post("/api/photo", content=bytes(MAX_UPLOAD_BYTES + 1)).status_code == 413
    for path in ("/api/photo", "/api/search"):
        assert client.post(path, content=(bytes(10**6) for _ in range(31))).status_code == 413


def test_the_token(gallery):
    client = TestClient(create_app(gallery, TOKEN), base_url="http://localhost")
    assert {client.get(path).status_code for path in ("/", "/api/gallery", "/openapi.json", "/?token=wrong")} == {401}
    assert client.get("/api/gallery", headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 200
    assert 'url=/"' in client.get(f"/?token={TOKEN}", headers={"Sec-Fetch-Site": "cross-site"}).text
    assert client.get("/api/gallery").status_code == 200


def test_any_other_address_needs_a_token(cli, gallery):
    assert "--token" in cli("serve", "-g", gallery.path, "--host", "0.0.0.0", status=2).err


def test_a_link_from_another_site_opens_the_page_but_grants_nothing(gallery):
    client = TestClient(create_app(gallery, TOKEN), base_url="http://localhost")
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    answer = client.get('/?q="><b>', headers=link)
    assert "url=/?q=%22%3E%3Cb%3E" in answer.text and not answer.cookies
    assert "<b>" not in client.get('/?q="><b>').text
    assert client.get("/api/gallery", headers=link).status_code == 403
    assert client.get("/", headers=link | {"Sec-Fetch-Dest": "iframe"}).status_code == 403
