"""Profiles: which parser and channels to use, and how much each counts."""

import os
import tomllib
from importlib import resources
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, JsonValue, ValidationError

from reid_sdk.core.labels import REGIONS
from reid_sdk.errors import ProfileError, suggestion, summarise

MAX_BYTES = 100_000
_BUILT_IN = resources.files("reid_sdk.profiles") / "builtin"
_PATH_OPTIONS = ("path", "folder")


def _known_region(name: str) -> str:
    if name not in REGIONS:
        raise ValueError(f"there is no region '{name}'.{suggestion(name, REGIONS)}".removesuffix("."))
    return name


RegionName = Annotated[str, AfterValidator(_known_region)]
Weight = Annotated[float, Field(ge=0, le=1e6, allow_inf_nan=False, strict=True)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Choice(_Section):
    """A parser or detector, by name."""

    name: str
    options: dict[str, JsonValue] = {}


class ChannelSettings(_Section):
    """Whatever is left out stays as the channel declares it."""

    weight: Weight | None = None
    regions: list[RegionName] | None = None
    region_weights: dict[RegionName, Weight] = {}
    options: dict[str, JsonValue] = {}
    enabled: bool = True


class Reliability(_Section):
    """How much each sort of statement counts in a long description, besides the weight of its region."""

    colour: Weight = 1.0
    pattern: Weight = 0.5
    word: Weight = 0.7
    presence: Weight = 0.4
    regions: dict[RegionName, Weight] = {"bag": 0.5}
    """A further factor, for regions that parsers often miss."""


class Scoring(_Section):
    missing: Literal["neutral", "zero"] = "neutral"
    clauses: Literal["product", "sum"] = "product"
    calibrate: bool = True
    require: str | None = None
    """A photo comparison leaves out any region for which this channel abstains."""
    assume_pattern: Literal["uniform", "horizontal", "vertical", "checkered", "dots", "print"] | None = None
    floor: Annotated[float, Field(ge=0, lt=1, strict=True)] = 0.03
    """What a statement that fails outright still counts as, in a long description."""
    reliability: Reliability = Reliability()
    sentence_weight: Annotated[Weight, Field(gt=0)] = 1.0
    """How much a channel that reads the whole description counts, against all the clauses together."""


class Profile(_Section):
    name: str = "custom"
    parser: Choice = Choice(name="builtin")
    detector: Choice = Choice(name="yolox")
    channels: dict[str, ChannelSettings] = Field(min_length=1)
    regions: dict[RegionName, Weight] = dict.fromkeys(REGIONS, 1.0)
    text_regions: dict[RegionName, Weight] = {}
    scoring: Scoring = Scoring()

    @classmethod
    def load(cls, source: ProfileLike) -> Profile:
        """A built-in profile by name, or a TOML file."""
        return source if isinstance(source, Profile) else _validated(_read(os.fspath(source), Path(), ()), source)

    def updated(self, changes: dict[str, Any]) -> Profile:
        """A copy with `changes`, nested as in a TOML file, laid over it."""
        return _validated(_merged(self.model_dump(), changes), self.name)


ProfileLike = Profile | str | os.PathLike[str]


def built_in_profiles() -> list[str]:
    return sorted(file.name.removesuffix(".toml") for file in _BUILT_IN.iterdir())


def _validated(settings: dict[str, Any], source: object) -> Profile:
    try:
        return Profile.model_validate(settings)
    except ValidationError as error:
        raise ProfileError(f"Profile {source} is invalid: {summarise(error)}") from error


def _read(source: str, folder: Path, visited: tuple[str, ...]) -> dict[str, Any]:
    path = Path(str(_BUILT_IN / f"{source}.toml")) if source in built_in_profiles() else folder / source
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise ProfileError(f"Profile {source} is larger than the limit of {MAX_BYTES // 1000} kB.")
        settings = tomllib.loads(data.decode("utf-8-sig"))
    except OSError as error:
        hint = suggestion(source, built_in_profiles()) or f" Built in are {', '.join(built_in_profiles())}."
        raise ProfileError(f"Cannot read profile '{source}': {error.strerror}.{hint}") from error
    except UnicodeDecodeError as error:
        raise ProfileError(f"Profile {source} is not UTF-8 text. Save it as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        raise ProfileError(f"Profile {source} is not valid TOML: {error}") from error
    _anchor_paths(settings, path.parent)
    settings.setdefault("name", path.stem)
    if (base := settings.pop("extends", None)) is None:
        return settings
    if not isinstance(base, str) or (identity := os.path.realpath(path)) in visited:
        raise ProfileError(f"Profile {source} is invalid: extends must name one other profile, without a loop.")
    return _merged(_read(base, path.parent, (*visited, identity)), settings)


def _anchor_paths(settings: dict[str, Any], folder: Path) -> None:
    """Files named in options are relative to the profile, since a gallery is used from anywhere."""
    channels = settings.get("channels")
    for section in (
        settings.get("parser"),
        settings.get("detector"),
        *(channels.values() if isinstance(channels, dict) else ()),
    ):
        if isinstance(section, dict) and isinstance(options := section.get("options"), dict):
            for name in _PATH_OPTIONS:
                if isinstance(options.get(name), str):
                    options[name] = os.path.abspath(folder / os.path.expanduser(options[name]))


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        old = base.get(key)
        # One parser's options mean nothing to another.
        same_thing = (
            isinstance(old, dict) and isinstance(value, dict) and value.get("name", old.get("name")) == old.get("name")
        )
        merged[key] = _merged(base[key], value) if same_thing else value
    return merged
