"""A user's model gives the same results whatever form of input it takes, or is refused with the option to set."""

import networks
import numpy as np
import pytest
from support import DATA, available

import reid_sdk
from reid_sdk import Profile, ProfileError
from reid_sdk_plugins.channels.onnx import OnnxEmbedding
from reid_sdk_plugins.image_model import ImageModel

LEVELS = {"input_range": "0-255"}
IMAGENET_IN_LEVELS = {"mean": [123.675, 116.28, 103.53], "std": [58.395, 57.12, 57.375]}
FORMS = [
    ({"dtype": "float16"}, {}),
    ({"dtype": "float64"}, {}),
    ({"planes_last": True}, {}),
    ({"dtype": "uint8", "levels": True}, {}),
    ({"dtype": "uint8", "levels": True, "planes_last": True}, LEVELS),
    ({"levels": True}, LEVELS),
    ({"dtype": "float16", "levels": True}, LEVELS),
    ({}, LEVELS | IMAGENET_IN_LEVELS),
]


@pytest.fixture(params=["toy", "osnet"])
def embedder(request, tmp_path):
    if request.param == "osnet":
        return available(DATA / "osnet_x0_25_msmt17.onnx")
    return networks.pooling_embedder(tmp_path / "plain.onnx")


@pytest.mark.parametrize(
    ("form", "options"),
    [*FORMS, ({"planes_last": True, "shape": list("nhwc")}, {"layout": "nhwc", "size": (256, 128)})],
)
def test_every_form_of_input_gives_the_same_embedding(embedder, people, tmp_path, form, options):
    expected = ImageModel(path=embedder).run(people, "cpu")
    changed = networks.with_input(embedder, tmp_path / "changed.onnx", **form)
    assert ImageModel(path=changed, **options).run(people, "cpu") == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize(("form", "options"), FORMS)
def test_every_form_of_input_gives_the_same_parsing(tmp_path, form, options):
    plain = networks.colour_parser(tmp_path / "plain.onnx", 20, 5, 9, 256)
    options = options | {"path": str(networks.with_input(plain, tmp_path / "changed.onnx", **form))}
    picture = np.zeros((256, 128, 3), np.uint8)
    picture[40:120, 20:100, 0] = 255
    parsing = reid_sdk.parse(picture, Profile.load("default").updated({"parser": {"name": "onnx", "options": options}}))
    assert (parsing.mask("upper_clothes") == (picture[..., 0] > 0)).mean() > 0.98


@pytest.mark.parametrize(
    ("form", "options", "advice"),
    [
        ({"levels": True}, {}, 'set the option input_range = "0-255"'),
        ({"levels": True, "dtype": "float16"}, {}, 'set the option input_range = "0-255"'),
        ({}, IMAGENET_IN_LEVELS, 'Add the option input_range = "0-255"'),
        ({}, LEVELS | {"mean": (0.5,) * 3, "std": (0.5,) * 3}, "on that scale"),
        ({}, {"std": (0, 0, 0)}, "above 0"),
        ({"dtype": "uint8", "levels": True}, {"mean": (0.5,) * 3}, "Remove the options"),
        ({"dtype": "int32"}, {}, "float or uint8"),
        ({}, {"layout": "nhwc"}, 'layout = "nchw"'),
    ],
)
def test_a_wrong_scale_or_layout_is_refused(embedder, people, tmp_path, form, options, advice):
    changed = networks.with_input(embedder, tmp_path / "changed.onnx", **form)
    with pytest.raises(ProfileError, match=advice):
        ImageModel(path=changed, **options).run(people, "cpu")


def test_pixels_from_0_to_1(tmp_path):
    model = ImageModel(path=networks.pooling_embedder(tmp_path / "plain.onnx"), input_range="0-1")
    assert model.run([np.full((8, 8, 3), 51, np.uint8)], "cpu") == pytest.approx(0.2, abs=1e-4)


def test_options_that_are_not_set_leave_old_fingerprints_alone():
    old = {"path", "repository", "filename", "revision", "sha256", "size", "mean", "std", "color_order", "output"}
    assert set(OnnxEmbedding().options.model_dump()) == old
    assert set(OnnxEmbedding().configured(LEVELS).options.model_dump()) == old | {"input_range"}
