import cv2
import networks
import numpy as np
import pytest
from PIL import Image
from support import names

import reid_sdk
from reid_sdk import Gallery, Profile, QueryError
from reid_sdk_plugins.parsers import builtin

CCP_REGIONS = {
    "upper_clothes": [4, 5, 11, 13, 14, 22, 24, 26, 35, 38, 46, 48, 49, 51, 54, 55],
    "pants": [25, 27, 31, 40, 42],
    "hair": [19],
    "shoes": [7, 16, 21, 28, 32, 36, 39, 43, 58],
    "body": list(range(1, 59)),
}


@pytest.fixture(scope="module")
def ccp_gallery(ccp, tmp_path_factory):
    made = Gallery.create(tmp_path_factory.mktemp("ccp") / "gallery")
    made.add(ccp / "crops")
    return made


def test_real_photos_are_parsed_well(ccp, extractor):
    parsings = [extractor.parse(path) for path in sorted((ccp / "crops").iterdir())]
    truth = np.stack([np.asarray(Image.open(path)) for path in sorted((ccp / "labels").iterdir())])
    for region, least in {"body": 0.85, "upper_clothes": 0.65, "pants": 0.45, "hair": 0.5, "shoes": 0.5}.items():
        found, real = np.stack([parsing.mask(region) for parsing in parsings]), np.isin(truth, CCP_REGIONS[region])
        assert (found & real).sum() / (found | real).sum() > least, region


def test_real_people_are_found_from_a_worse_shot(ccp, ccp_gallery):
    shots = []
    for path in ccp_gallery.paths:
        small = cv2.resize(np.asarray(Image.open(path))[6:-4, :11:-1], (40, 84), interpolation=cv2.INTER_AREA)
        shots.append(reid_sdk.Query(images=[(small * (0.7, 0.75, 0.85)).astype(np.uint8)]))
    assert (ccp_gallery.score_matrix(shots).argmax(axis=1) == np.arange(60)).mean() >= 0.95


def test_real_people_are_found_by_their_description(ccp_gallery, extractor):
    found = [
        path in [match.path for match in ccp_gallery.search(str(extractor.describe(path)), top=3)]
        for path in ccp_gallery.paths
    ]
    assert np.mean(found) >= 0.9


def test_real_bags_are_found(ccp, ccp_gallery):
    for name in names(ccp_gallery.search("with a bag", top=10)):
        assert np.isin(np.asarray(Image.open(ccp / "labels" / name.replace("jpg", "png"))), [2, 33, 56]).any()


def test_a_region_that_the_parser_cannot_find_is_an_error(gallery, red):
    with pytest.raises(QueryError, match="cannot find"):
        gallery.search("black gloves")
    with pytest.raises(QueryError, match="cannot find"):
        reid_sdk.parse(red).mask("socks")


def with_parser(name, **options):
    return Profile.load("default").updated({"parser": {"name": name, "options": options}})


@pytest.mark.parametrize(
    ("labels", "coat", "skirt", "mode"), [("lip", 7, 12, "P"), ("atr", 4, 5, "L"), ("lip", 5, 9, "RGB")]
)
def test_precomputed_masks(few, tmp_path, labels, coat, skirt, mode):
    values = np.zeros((256, 128), np.uint8)
    values[50:130], values[130:200] = coat, skirt
    mask = Image.fromarray(values).convert(mode)
    if mode == "P":
        mask.putpalette(bytes(range(255, -1, -1)) * 3)
    (masks := tmp_path / "masks").mkdir()
    unmasked, *rest = sorted(few.iterdir())
    for path in rest:
        mask.save(masks / path.name)
    profile = with_parser("masks", folder=str(masks), labels=labels)
    assert (reid_sdk.parse(rest[0], profile).mask("pants") == (values == skirt)).all()
    gallery = Gallery.create(tmp_path / "gallery", profile)
    report = gallery.add(few)
    assert (report.added, report.skipped[0][0], "no mask" in report.skipped[0][1]) == (5, str(unmasked), True)
    mask.rotate(180).save(masks / rest[0].name)
    assert gallery.add(few).added == 1


@pytest.mark.parametrize(
    ("preset", "classes", "size", "first_plane", "third_plane"),
    [("schp", 20, 473, 9, 5), ("segformer-clothes", 18, 512, 4, 6)],  # SCHP takes BGR
)
def test_onnx_parser_presets(tmp_path, monkeypatch, preset, classes, size, first_plane, third_plane):
    model = networks.colour_parser(tmp_path / "parser.onnx", classes, first_plane, third_plane, size)
    picture = np.zeros((256, 128, 3), np.uint8)
    picture[40:120, 20:100, 0] = picture[120:220, 40:90, 2] = 255
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *_, **__: str(model))
    for source in ({"path": str(model)}, {"repository": f"test/{preset}"}):
        parsing = reid_sdk.parse(picture, with_parser("onnx", preset=preset, **source))
        assert (parsing.mask("upper_clothes") == (picture[..., 0] > 0)).mean() > 0.98
        assert (parsing.mask("pants") == (picture[..., 2] > 0)).mean() > 0.98
    with pytest.raises(reid_sdk.ModelError, match="needs"):
        reid_sdk.parse(
            picture, with_parser("onnx", preset=preset, path=str(model), labels="atr" if classes == 20 else "lip")
        )


@pytest.mark.parametrize("batch", ["n", 4])
def test_the_users_own_embedding_model(figures, red, tmp_path, batch):
    networks.pooling_embedder(tmp_path / "model.onnx", batch)
    (tmp_path / "mine.toml").write_text('[channels.onnx]\noptions = { path = "model.onnx" }')
    gallery = Gallery.create(tmp_path / "gallery", tmp_path / "mine.toml")
    gallery.add(figures)
    assert names(gallery.search(images=[red], rerank=True))[0] == red.name
    assert any("onnx" in name for name in np.load(gallery.path / "calibration.npz"))
    networks.pooling_embedder(tmp_path / "model.onnx", 2)
    with pytest.raises(reid_sdk.GalleryError, match="changed"):
        Gallery.open(gallery.path).search(images=[red])


def test_hub_failures_name_their_cause(monkeypatch, red):
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *_, **__: str(red))
    with pytest.raises(reid_sdk.ModelError, match="checksum"):
        reid_sdk.hub_file("test/tampered", "model.onnx", None, "0" * 64)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *_, **__: open(red / "unreachable"))  # noqa: SIM115
    with pytest.raises(reid_sdk.ModelError, match="offline"):
        reid_sdk.hub_file("test/unreachable", "model.onnx")


def test_the_best_label_is_that_of_the_bilinearly_enlarged_logits():
    output = np.random.default_rng(0).integers(256, size=(3, 48, 32, 16), dtype=np.uint8)
    planes = output.reshape(3, 2, 2, 12, 32, 16).transpose(0, 4, 1, 5, 2, 3).reshape(3, 64, 32, 12)[..., :11]
    enlarged = np.array([cv2.resize(person.astype(np.float32), (64, 128)) for person in planes])
    labels_backwards = np.array([reid_sdk.LABEL_IDS[name] for name in builtin.CLASSES[::-1]])  # ties go to the last
    assert (builtin.winning_labels(output) == labels_backwards[enlarged[..., ::-1].argmax(axis=3)]).all()
