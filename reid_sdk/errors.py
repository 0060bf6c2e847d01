"""Every error that the library raises on purpose."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class ReidError(Exception):
    """The base of all our errors. The message names the cause and, where there is one, the remedy."""


class ImageError(ReidError):
    """One picture or video cannot be used."""


class SceneError(ImageError):
    """A picture shows a whole scene where one person was expected."""


class QueryError(ReidError):
    """A query cannot be understood or answered. `span` marks the characters at fault, if any."""

    def __init__(self, message: str, span: tuple[int, int] | None = None) -> None:
        super().__init__(message)
        self.span = span


class ProfileError(ReidError):
    """A profile is missing or invalid."""


class PluginError(ReidError):
    """A plugin is missing, broken, or broke its contract."""


class ModelError(ReidError):
    """A model cannot be fetched, loaded or run."""


class GalleryError(ReidError):
    """A gallery cannot be opened, read or written."""


class UnknownPersonError(GalleryError):
    """A gallery has nobody with that id."""


class DecisionError(ReidError):
    """A decision on two sightings contradicts what is certain."""


class DatasetError(ReidError):
    """An evaluation data set cannot be read."""


def suggestion(word: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(word, list(known), n=1, cutoff=0.7)
    return f" Did you mean '{close[0]}'?" if close else ""


def summarise(error: ValidationError) -> str:
    problems = [(".".join(map(str, item["loc"])), item["msg"].removeprefix("Value error, ")) for item in error.errors()]
    return "; ".join(f"{place}: {message}" if place else message for place, message in problems[:5])


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Wrap the imports of an optional feature."""
    try:
        yield
    except ImportError as error:
        raise ReidError(
            f"{purpose} needs the '{extra}' extra ({error}). In a clone of reid-sdk, run: pip install \".[{extra}]\""
        ) from error


@contextmanager
def blame(component: str) -> Iterator[None]:
    """Wrap a call into a plugin, so that its failure names it."""
    try:
        yield
    except ReidError:
        raise
    except Exception as error:
        raise PluginError(f"{component} failed: {type(error).__name__}: {error}") from error
