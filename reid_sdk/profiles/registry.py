"""A profile brought to life: its parser and channels, composed per region."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from reid_sdk._support.digests import digest
from reid_sdk.core.attributes import Attribute, Colour, Pattern
from reid_sdk.core.labels import BODY, CROP_SIZE, REGIONS
from reid_sdk.core.vectors import Key
from reid_sdk.errors import ModelError, PluginError, ProfileError, blame, suggestion
from reid_sdk.plugin.catalogue import Catalogue
from reid_sdk.plugin.channel import Channel, EmbeddingChannel
from reid_sdk.plugin.component import Device
from reid_sdk.plugin.detector import Detector
from reid_sdk.plugin.parser import Parser
from reid_sdk.plugin.presence import Presence
from reid_sdk.plugin.validation import writes
from reid_sdk.profiles.profile import ChannelSettings, Profile, ProfileLike

if TYPE_CHECKING:
    from reid_sdk.text.language import Language


class Registry:
    """`channels` adds channels to the profile, by name or as instances; `plugins` offers uninstalled ones."""

    tracks_source_edits = False
    """Set by evaluation, where a channel is being worked on and its version lags behind."""

    def __init__(
        self,
        profile: ProfileLike = "default",
        *,
        channels: Iterable[str | Channel] = (),
        plugins: Iterable[object] = (),
        device: Device = "cpu",
    ) -> None:
        if device not in ("cpu", "cuda"):
            raise ModelError(f"The device must be 'cpu' or 'cuda', not {device!r}.")
        channels = [channels] if isinstance(channels, str | Channel) else list(channels)
        self.plugins = [*plugins, *(channel for channel in channels if not isinstance(channel, str))]
        self.device = device
        self.catalogue = Catalogue(self.plugins)
        added = [channel if isinstance(channel, str) else channel.name for channel in channels]
        self.profile = Profile.load(profile).updated({"channels": {name: {"enabled": True} for name in added}})
        self.parser = self.catalogue.find(Parser, self.profile.parser.name).configured(
            self.profile.parser.options, device
        )
        with blame(f"The {self.parser}"):
            self.regions = tuple(region for region in REGIONS if region == BODY or region in self.parser.regions)

        self.channels: dict[str, Channel] = {}
        self.unavailable: dict[str, PluginError] = {}
        self._weights: dict[Key, float] = {}
        for name, settings in {**self.profile.channels, Presence.name: ChannelSettings()}.items():
            if settings.enabled:
                self._compose(name, settings)
        self.keys = tuple(self._weights)
        self.photo_weights = {
            Key(region, name): self.profile.regions[region] * weight
            for region in self.regions
            if self.profile.regions.get(region)
            for name, weight in self.weights(region).items()
        }
        required = self.profile.scoring.require
        if required and required not in {*self.channels, *self.unavailable}:
            raise ProfileError(f"Profile {self.profile.name} requires channel '{required}', but does not list it.")

    def _compose(self, name: str, settings: ChannelSettings) -> None:
        try:
            channel = self.catalogue.find(Channel, name).configured(settings.options, self.device)
        except PluginError as error:
            self.unavailable[name] = error
            return
        wanted = channel.regions if settings.regions is None else settings.regions
        if unsupported := {*wanted, *settings.region_weights} - set(channel.regions):
            raise ProfileError(f"The {channel} does not work on {', '.join(sorted(unsupported))}.")
        self.channels[name] = channel
        weight = channel.weight if settings.weight is None else settings.weight
        for region in self.regions:
            if region in wanted:
                self._weights[Key(region, name)] = settings.region_weights.get(region, weight)

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (self.profile, self.plugins, self.device)

    def with_profile(self, profile: ProfileLike) -> Registry:
        return _rebuild(profile, self.plugins, self.device)

    def weights(self, region: str) -> dict[str, float]:
        """Each channel's share of the region's similarity between two photos. The shares sum to 1."""
        if region not in REGIONS:
            raise ProfileError(f"There is no region '{region}'.{suggestion(region, REGIONS)}")
        declared = {key.channel: weight for key, weight in self._weights.items() if key.region == region and weight}
        return {name: weight / sum(declared.values()) for name, weight in declared.items()}

    def regions_of(self, channel: str) -> list[str]:
        return [key.region for key in self.keys if key.channel == channel]

    def judges(self, attribute: Attribute, region: str) -> dict[Key, float]:
        """The channels that answer what a description says of a region, with their weights there."""
        found = {}
        for key in self.keys:
            if key.region == region:
                with blame(f"The {(channel := self.channels[key.channel])}"):
                    if channel.vector_for(attribute, region) is not None:
                        found[key] = self.weights(region).get(key.channel, 0.0)
        return found

    def can_judge(self, attribute: Attribute, region: str) -> bool:
        if not (found := self.judges(attribute, region)) and isinstance(attribute, Colour | Pattern):
            self.require_all_channels()  # the one that is missing may be the one that could
        return bool(found)

    def require_all_channels(self) -> None:
        for name, error in self.unavailable.items():
            raise PluginError(f"Profile {self.profile.name} needs channel '{name}'. {error}")

    @cached_property
    def embeddings(self) -> dict[Key, int]:
        """The keys that a gallery calibrates, with the dimensions to keep of each."""
        sizes = {}
        for key in self.photo_weights:
            if isinstance(channel := self.channels[key.channel], EmbeddingChannel):
                size = channel.calibrated_size
                sizes[key] = size if isinstance(size, int) else size[key.region]
        return sizes

    @cached_property
    def describing(self) -> set[str]:
        """The channels that can put a vector in words."""
        return {name for name, channel in self.channels.items() if writes(channel, "describe")}

    @cached_property
    def parser_fingerprint(self) -> str:
        return digest(f"{self.parser.fingerprint()} {CROP_SIZE}".encode())

    @cached_property
    def fingerprints(self) -> dict[str, str]:
        """Per channel, a digest of all that shapes its vectors."""
        fingerprints = {}
        for name, channel in self.channels.items():
            edits = channel.source_digest() if self.tracks_source_edits else ""
            fingerprints[name] = digest(
                f"{channel.fingerprint()} {np.dtype(channel.dtype)} {self.parser_fingerprint}{edits}".encode()
            )
        return fingerprints

    def column(self, key: Key) -> str:
        """The name under which vectors are stored. It holds the fingerprint, so unlike vectors never meet."""
        return f"{key.channel}__{key.region}__{self.fingerprints[key.channel]}"

    @property
    def labels_column(self) -> str:
        return f"labels__{self.parser_fingerprint}"

    @property
    def columns(self) -> list[str]:
        """All that is stored of a person under this profile."""
        return [self.labels_column, *map(self.column, self.keys)]

    @cached_property
    def detector(self) -> Detector:
        choice = self.profile.detector
        return self.catalogue.find(Detector, choice.name).configured(choice.options, self.device)

    @cached_property
    def has_detector(self) -> bool:
        """Whether the profile's detector is installed, and can run with no download."""
        try:
            detector = self.detector
        except PluginError:
            return False
        with blame(f"The {detector}"):
            return detector.is_ready()

    @cached_property
    def language(self) -> Language:
        from reid_sdk.text.language import Language

        return Language(self.channels.values(), self.catalogue, self.regions, self.parser.name, self.can_judge)


def _rebuild(profile: ProfileLike, plugins: list[object], device: Device) -> Registry:
    return Registry(profile, plugins=plugins, device=device)
