"""Find people in images by what they wear, from a description or a photo."""

import logging
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from reid_sdk.attributes import Attribute as Attribute
    from reid_sdk.attributes import Colour as Colour
    from reid_sdk.attributes import Pattern as Pattern
    from reid_sdk.attributes import Word as Word
    from reid_sdk.authoring.contract import check_channel as check_channel
    from reid_sdk.channel import Channel as Channel
    from reid_sdk.channel import EmbeddingChannel as EmbeddingChannel
    from reid_sdk.channel import HistogramChannel as HistogramChannel
    from reid_sdk.component import Options as Options
    from reid_sdk.crops import Crop as Crop
    from reid_sdk.description import Description as Description
    from reid_sdk.descriptor import Descriptor as Descriptor
    from reid_sdk.detector import Detector as Detector
    from reid_sdk.errors import DatasetError as DatasetError
    from reid_sdk.errors import GalleryError as GalleryError
    from reid_sdk.errors import ImageError as ImageError
    from reid_sdk.errors import ModelError as ModelError
    from reid_sdk.errors import PluginError as PluginError
    from reid_sdk.errors import ProfileError as ProfileError
    from reid_sdk.errors import QueryError as QueryError
    from reid_sdk.errors import ReidError as ReidError
    from reid_sdk.errors import SceneError as SceneError
    from reid_sdk.errors import needs_extra as needs_extra
    from reid_sdk.evaluation.evaluate import evaluate as evaluate
    from reid_sdk.evaluation.report import Evaluation as Evaluation
    from reid_sdk.extractor import Extractor as Extractor
    from reid_sdk.gallery.gallery import Gallery as Gallery
    from reid_sdk.gallery.indexing import AddReport as AddReport
    from reid_sdk.gallery.match import Match as Match
    from reid_sdk.hooks import hookimpl as hookimpl
    from reid_sdk.kernels import compiled as compiled
    from reid_sdk.labels import LABEL_IDS as LABEL_IDS
    from reid_sdk.labels import LABELS as LABELS
    from reid_sdk.labels import REGIONS as REGIONS
    from reid_sdk.models import OnnxModel as OnnxModel
    from reid_sdk.models import hub_file as hub_file
    from reid_sdk.parser import Parser as Parser
    from reid_sdk.parsing import Parsing as Parsing
    from reid_sdk.profile import Profile as Profile
    from reid_sdk.query import Query as Query
    from reid_sdk.regions import People as People
    from reid_sdk.regions import Region as Region
    from reid_sdk.regions import members as members
    from reid_sdk.registry import Registry as Registry
    from reid_sdk.scoring.comparison import Comparison as Comparison
    from reid_sdk.scoring.explanation import Explanation as Explanation
    from reid_sdk.sheet import contact_sheet as contact_sheet
    from reid_sdk.shortcuts import compare as compare
    from reid_sdk.shortcuts import describe as describe
    from reid_sdk.shortcuts import parse as parse
    from reid_sdk.vectors import Vectors as Vectors

# Names load on first use, so that importing the package costs a host next to nothing.
_EXPORTS = {
    "attributes": ["Attribute", "Colour", "Pattern", "Word"],
    "authoring.contract": ["check_channel"],
    "channel": ["Channel", "EmbeddingChannel", "HistogramChannel"],
    "component": ["Options"],
    "crops": ["Crop"],
    "description": ["Description"],
    "descriptor": ["Descriptor"],
    "detector": ["Detector"],
    "errors": [
        "DatasetError",
        "GalleryError",
        "ImageError",
        "ModelError",
        "PluginError",
        "ProfileError",
        "QueryError",
        "ReidError",
        "SceneError",
        "needs_extra",
    ],
    "evaluation.evaluate": ["evaluate"],
    "evaluation.report": ["Evaluation"],
    "extractor": ["Extractor"],
    "gallery.gallery": ["Gallery"],
    "gallery.indexing": ["AddReport"],
    "gallery.match": ["Match"],
    "hooks": ["hookimpl"],
    "kernels": ["compiled"],
    "labels": ["LABELS", "LABEL_IDS", "REGIONS"],
    "models": ["OnnxModel", "hub_file"],
    "parser": ["Parser"],
    "parsing": ["Parsing"],
    "profile": ["Profile"],
    "query": ["Query"],
    "regions": ["People", "Region", "members"],
    "registry": ["Registry"],
    "scoring.comparison": ["Comparison"],
    "scoring.explanation": ["Explanation"],
    "sheet": ["contact_sheet"],
    "shortcuts": ["compare", "describe", "parse"],
    "vectors": ["Vectors"],
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_MODULE_OF)

logging.getLogger(__name__).addHandler(logging.NullHandler())


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'reid_sdk' has no attribute '{name}'")
    globals()[name] = value = getattr(import_module(f"reid_sdk.{_MODULE_OF[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
