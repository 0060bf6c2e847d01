"""One person's vectors, in a form that can be kept and sent."""

import zlib
from collections.abc import Iterable, Sequence

import cv2
import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from reid_sdk.core.labels import CROP_SIZE
from reid_sdk.core.regions import People
from reid_sdk.core.vectors import Features, Key, Vectors
from reid_sdk.errors import ReidError, blame, summarise
from reid_sdk.extraction import pipeline
from reid_sdk.media.crops import Box, Crop
from reid_sdk.profiles.registry import Registry

_RAW_DEFLATE = -15


class Descriptor(BaseModel):
    """What `Extractor.extract` gives for one person. It includes their picture, so treat it as one."""

    model_config = ConfigDict(frozen=True, ser_json_bytes="base64", val_json_bytes="base64")

    columns: dict[str, bytes | None] = Field(repr=False)
    thumbnail: bytes = Field(repr=False)
    box: Box | None = None
    grey: bool = False
    """The picture has no colour, as with infrared at night."""

    @classmethod
    def empty(cls, registry: Registry) -> Descriptor:
        return cls(columns=dict.fromkeys(registry.columns), thumbnail=b"")

    @property
    def is_empty(self) -> bool:
        """It stands for a box that covered none of its frame, and holds nobody."""
        return not self.thumbnail

    def to_json(self) -> str:
        return self.model_dump_json()

    @classmethod
    def from_json(cls, text: str | bytes) -> Descriptor:
        try:
            return cls.model_validate_json(text)
        except ValidationError as error:
            raise ReidError(f"Not a descriptor: {summarise(error)}.") from error


Columns = dict[str, list[bytes | None]]


def to_columns(registry: Registry, people: People, features: Features) -> Columns:
    """The stored form of a batch: per column, each person's bytes or None."""
    labels: Columns = {registry.labels_column: [pack_labels(labels) for labels in people.labels]}
    return labels | _vector_columns(registry, features)


def _vector_columns(registry: Registry, features: Features) -> Columns:
    columns: Columns = {}
    for key, vectors in features.items():
        data, size = vectors.values.tobytes(), vectors.values[0].nbytes
        rows = np.frombuffer(data, f"V{size}").astype(object) if size else np.full(len(vectors), b"", object)
        rows[~vectors.present] = None
        columns[registry.column(key)] = rows.tolist()
    return columns


def to_descriptors(registry: Registry, crops: Sequence[Crop], people: People) -> list[Descriptor]:
    columns = to_columns(registry, people, pipeline.measure(registry, people))
    return [
        Descriptor.model_construct(
            columns=dict(zip(columns, values, strict=True)), thumbnail=crop.thumbnail(), box=crop.box, grey=grey
        )
        for crop, grey, *values in zip(crops, people.monochrome.tolist(), *columns.values(), strict=True)
    ]


def bare_descriptors(registry: Registry, features: Features) -> list[Descriptor]:
    """They hold these vectors and nothing else, so they can be compared but not stored."""
    columns = _vector_columns(registry, features)
    return [
        Descriptor.model_construct(columns=dict(zip(columns, values, strict=True)), thumbnail=b"")
        for values in zip(*columns.values(), strict=True)
    ]


def column_of(descriptors: Sequence[Descriptor], name: str) -> list[bytes | None]:
    try:
        return [descriptor.columns[name] for descriptor in descriptors]
    except AttributeError as error:
        raise ReidError("Expected a list of descriptors, as Extractor.extract returns.") from error
    except KeyError as error:
        raise ReidError(
            f"A descriptor has no '{name.split('__')[0]}' that fits this profile: it was made with another profile, "
            "parser or plugin version. Extract it again; gallery.extractor always fits its gallery."
        ) from error


def to_features(registry: Registry, descriptors: Sequence[Descriptor], keys: Iterable[Key]) -> Features:
    features = {}
    for key in keys:
        channel, stored = registry.channels[key.channel], column_of(descriptors, registry.column(key))
        with blame(f"The {channel}"):
            rows = [None if data is None else np.frombuffer(data, channel.dtype) for data in stored]
            features[key] = Vectors.stack(rows, channel.dtype)
    return features


def pack_labels(labels: np.ndarray) -> bytes:
    # Column by column, since regions are tall: it gives fewer, longer runs.
    packer = zlib.compressobj(wbits=_RAW_DEFLATE, memLevel=4, strategy=zlib.Z_RLE)
    return packer.compress(cv2.transpose(labels).data) + packer.flush()


def unpack_labels(data: bytes) -> np.ndarray:
    return np.frombuffer(zlib.decompress(data, _RAW_DEFLATE), np.uint8).reshape(CROP_SIZE).T
