"""What channels, parsers and detectors have in common."""

import copy
import inspect
import json
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from reid_sdk._support.digests import digest, file_digest
from reid_sdk.errors import ModelError, ProfileError, summarise

Device = Literal["cpu", "cuda"]


class Options(BaseModel):
    """The base for a component's options, which a profile sets. Unknown names are refused."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Component:
    kind: ClassVar[str]
    name: str
    version: str | None = None
    """Change it when results change. If it is None, any edit to the class's source file counts."""
    Options: ClassVar[Any] = Options
    device: Device = "cpu"

    @cached_property
    def options(self) -> Any:
        """An instance of `Options`: the defaults, until a profile sets others."""
        return self.Options()

    def __str__(self) -> str:
        return f"{self.kind} '{self.name}'"

    def configured(self, options: Mapping[str, Any], device: Device = "cpu") -> Self:
        """A copy with these options."""
        clone = copy.copy(self)
        try:
            current = self.options.model_dump(exclude_unset=True) if "options" in vars(self) else {}
            vars(clone).update(options=self.Options(**current | dict(options)), device=device)
        except ValidationError as error:
            raise ProfileError(f"Bad options for {self}: {summarise(error)}.") from error
        return clone

    def files(self) -> Iterable[Path]:
        """Weights or other files whose content shapes the results."""
        return ()

    def source_digest(self) -> str:
        try:
            return digest(Path(inspect.getfile(type(self))).read_bytes())
        except OSError, TypeError:  # defined in a notebook or at a prompt
            methods = [value.__code__ for value in vars(type(self)).values() if inspect.isfunction(value)]
            plain = [(code.co_code, [item for item in code.co_consts if not inspect.iscode(item)]) for code in methods]
            return digest(repr(plain).encode())

    def fingerprint(self) -> str:
        """Changes whenever results may: with the version, the options or the content of `files`."""
        try:
            contents = [file_digest(path) for path in self.files()]
        except OSError as error:
            raise ModelError(f"The {self} cannot read {error.filename}: {error.strerror}.") from error
        version = self.source_digest() if self.version is None else str(self.version)
        return digest(
            json.dumps([self.name, version, self.options.model_dump(mode="json"), contents], sort_keys=True).encode()
        )
