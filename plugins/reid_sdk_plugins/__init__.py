"""Everything that ships as a plugin. It uses only the public API, and loads as anyone's plugin does."""

import reid_sdk
from reid_sdk_plugins.channels.appearance import Appearance
from reid_sdk_plugins.channels.banded import Edges, Palette
from reid_sdk_plugins.channels.colour import ColourNames
from reid_sdk_plugins.channels.garments import GarmentKinds
from reid_sdk_plugins.channels.onnx import OnnxEmbedding
from reid_sdk_plugins.channels.paper.colour import BinaryHistogram, Exposure, Lightness, MeanColour
from reid_sdk_plugins.channels.paper.lbp import Lbp
from reid_sdk_plugins.channels.sae import Sae
from reid_sdk_plugins.channels.siglip import Siglip
from reid_sdk_plugins.detectors.detr import Detr
from reid_sdk_plugins.detectors.yolox import Yolox
from reid_sdk_plugins.parsers.builtin import BuiltinParser
from reid_sdk_plugins.parsers.masks import MaskFiles
from reid_sdk_plugins.parsers.onnx import OnnxParser


@reid_sdk.hookimpl
def register_channels() -> list[reid_sdk.Channel]:
    papers = [
        Lightness(),
        BinaryHistogram("a"),
        BinaryHistogram("b"),
        MeanColour(),
        Exposure(),
        Lbp("inner"),
        Lbp("contour"),
    ]
    for_text = [ColourNames(), Sae(), GarmentKinds(), Siglip()]
    return [Appearance(), Palette(), Edges(), *for_text, OnnxEmbedding(), *papers]


@reid_sdk.hookimpl
def register_parsers() -> list[reid_sdk.Parser]:
    return [BuiltinParser(), MaskFiles(), OnnxParser()]


@reid_sdk.hookimpl
def register_detectors() -> list[reid_sdk.Detector]:
    return [Yolox(), Detr()]
