"""Refuses, by name, a component that could not do what its author wrote."""

import math
import re
from collections.abc import Iterator

from reid_sdk.core.attributes import Word
from reid_sdk.core.labels import REGIONS
from reid_sdk.errors import PluginError
from reid_sdk.plugin.channel import Channel, EmbeddingChannel
from reid_sdk.plugin.component import Component

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,63}")
_BATCH_FORMS = {"extract": "extract_batch", "similarity": "similarity_matrix"}


def validate(component: Component) -> None:
    name = getattr(component, "name", None)
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise PluginError(f"{type(component).__name__} needs a name made of letters, digits, _ and -, not {name!r}")
    if isinstance(component, Channel):
        for fault in (*_bad_declarations(component), *_unused_methods(component)):
            raise PluginError(f"{component} {fault}")


def writes(channel: Channel, method: str) -> bool:
    """Whether the channel has its own version of one of `Channel`'s methods."""
    return _author(channel, method) is not Channel


def _author(channel: Channel, method: str) -> type:
    return next(base for base in type(channel).__mro__ if method in vars(base))


def _bad_declarations(channel: Channel) -> Iterator[str]:
    if not all(isinstance(word, Word) for word in channel.words):
        yield "has words that are not instances of reid_sdk.Word"
        return
    if unknown := {*channel.regions, *(word.region for word in channel.words if word.region)} - set(REGIONS):
        yield f"names unknown regions {sorted(unknown)}; they are {', '.join(REGIONS)}"
    if not isinstance(channel.weight, int | float) or not 0 <= channel.weight < math.inf:
        yield f"needs a weight of 0 or more, not {channel.weight!r}"
    for word in channel.words:
        if word.narrows and not word.region:
            yield f"has the word '{word}', which narrows a region but names none"


def _unused_methods(channel: Channel) -> Iterator[str]:
    if isinstance(channel, EmbeddingChannel) and _author(channel, "similarity") is not EmbeddingChannel:
        yield (
            "has a similarity method, but an EmbeddingChannel is calibrated and compared by cosine. "
            "Remove the method, or subclass reid_sdk.Channel"
        )
    order = type(channel).__mro__
    for single, batch in _BATCH_FORMS.items():
        if not writes(channel, single) and not writes(channel, batch):
            yield f"has no {single} method"
        elif writes(channel, batch) and order.index(_author(channel, single)) < order.index(_author(channel, batch)):
            yield f"overrides {single}, which the {batch} that it inherits never calls. Override {batch} instead"
    if writes(channel, "match") and not writes(channel, "synthesise") and not channel.words:
        yield "has a match method that nothing would call. Say what it answers, with words or synthesise"
    if writes(channel, "vector_for"):
        yield "overrides vector_for, which is not for authors. Write synthesise instead"
