"""Finds the installed plugins. One that is broken is noted, and stops nothing else."""

from collections.abc import Iterable
from dataclasses import dataclass
from importlib.metadata import entry_points
from typing import Any, cast

import pluggy

from reid_sdk.errors import PluginError, suggestion
from reid_sdk.plugin import hooks
from reid_sdk.plugin.channel import Channel
from reid_sdk.plugin.component import Component
from reid_sdk.plugin.detector import Detector
from reid_sdk.plugin.parser import Parser
from reid_sdk.plugin.presence import Presence
from reid_sdk.plugin.validation import validate

OURS = "reid-sdk"
_KINDS: tuple[type[Component], ...] = (Channel, Parser, Detector)


@dataclass(frozen=True)
class Entry:
    plugin: str
    component: Component


class Catalogue:
    """All that installed plugins offer, and `plugins`: extra components, or modules with hooks."""

    def __init__(self, plugins: Iterable[object] = ()) -> None:
        self.entries = [Entry(OURS, Presence())]
        self.problems: list[str] = []
        installed = [
            (point.dist.name if point.dist else point.name, point) for point in entry_points(group=hooks.GROUP)
        ]
        for name, point in sorted(installed, key=lambda item: (item[0] != OURS, item[0], item[1].name)):
            try:
                self._add(name, _offered_by(point.load()))
            except (Exception, SystemExit) as error:
                self.problems.append(f"Plugin '{name}' ({point.value}) failed to load: {type(error).__name__}: {error}")
        for plugin in plugins:
            offered = [plugin] if isinstance(plugin, Component) else _offered_by(plugin)
            # What the caller hands over replaces an installed copy, as when a plugin tests itself.
            names = {(component.kind, getattr(component, "name", None)) for component in offered}
            self.entries = [
                entry for entry in self.entries if (entry.component.kind, entry.component.name) not in names
            ]
            self._add(getattr(plugin, "__name__", type(plugin).__name__), offered)

    def _add(self, plugin: str, components: list[Component]) -> None:
        for component in components:
            validate(component)
        for component in components:
            if rivals := self._named(type(component), component.name):
                outcome = "the built-in one is used" if rivals[0].plugin == OURS else "neither can be used"
                self.problems.append(f"Plugins '{rivals[0].plugin}' and '{plugin}' clash on {component}: {outcome}.")
            self.entries.append(Entry(plugin, component))

    def _named(self, kind: type[Component], name: str) -> list[Entry]:
        return [entry for entry in self.entries if entry.component.kind == kind.kind and entry.component.name == name]

    def find[Kind: Component](self, kind: type[Kind], name: str) -> Kind:
        found = self._named(kind, name)
        if not found:
            known = [entry.component.name for entry in self.entries if isinstance(entry.component, kind)]
            hint = suggestion(name, known) or f" Installed: {', '.join(known)}."
            raise PluginError(
                " ".join([f"No installed plugin has a {kind.kind} named '{name}'.{hint}", *self.problems])
            )
        if len(found) > 1 and found[0].plugin != OURS:
            plugins = " and ".join(f"'{entry.plugin}'" for entry in found)
            raise PluginError(f"Plugins {plugins} clash on {kind.kind} '{name}'. Uninstall one of them.")
        return cast(Kind, found[0].component)


def _offered_by(plugin: object) -> list[Component]:
    manager = pluggy.PluginManager(hooks.GROUP)
    manager.add_hookspecs(hooks)
    try:
        manager.register(plugin)
        manager.check_pending()  # a misspelt hook is otherwise silent
    except pluggy.PluginValidationError as error:
        raise PluginError(str(error)) from error
    offered = []
    for kind in _KINDS:
        hook: Any = getattr(manager.hook, f"register_{kind.kind}s")
        for component in (item for result in hook() for item in result):
            if not isinstance(component, kind):
                raise PluginError(f"{hook.name} must return instances of reid_sdk.{kind.__name__}, not {component!r}")
            offered.append(component)
    if not offered:
        raise PluginError("it registers nothing; is @reid_sdk.hookimpl missing?")
    return offered
