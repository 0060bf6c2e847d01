"""The hooks that a plugin may implement. The entry-point group is `reid_sdk`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from reid_sdk.plugin.channel import Channel
    from reid_sdk.plugin.detector import Detector
    from reid_sdk.plugin.parser import Parser

GROUP = "reid_sdk"
hookimpl = pluggy.HookimplMarker(GROUP)
_hookspec = pluggy.HookspecMarker(GROUP)


@_hookspec
def register_channels() -> Iterable[Channel] | None:
    """Return instances of the plugin's channels."""


@_hookspec
def register_parsers() -> Iterable[Parser] | None:
    """Return instances of the plugin's parsers."""


@_hookspec
def register_detectors() -> Iterable[Detector] | None:
    """Return instances of the plugin's detectors."""
