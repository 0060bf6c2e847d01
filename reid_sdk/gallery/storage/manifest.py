"""A gallery's manifest: its format, and the profile that its rows were made with."""

import json
from pathlib import Path

from pydantic import BaseModel, ValidationError

from reid_sdk._support.durable import replace_file
from reid_sdk.errors import GalleryError, summarise
from reid_sdk.profiles.profile import Profile
from reid_sdk.profiles.registry import Registry

FORMAT = 2
FILE = "manifest.json"


class Manifest(BaseModel):
    format: int = FORMAT
    profile: Profile
    fingerprints: dict[str, str]

    @classmethod
    def of(cls, registry: Registry) -> Manifest:
        return cls(profile=registry.profile, fingerprints=registry.fingerprints)

    @classmethod
    def read(cls, folder: Path) -> Manifest:
        if not folder.exists():
            raise GalleryError(
                f"There is no gallery at {folder}. Make one with: reid-sdk index FOLDER --gallery {folder}"
            )
        if not (folder / FILE).exists() and not (folder / "_versions").exists():
            raise GalleryError(f"{folder} is not a gallery, and was left as it is. Choose another path with --gallery.")
        try:
            fields = json.loads((folder / FILE).read_bytes())
            if (version := fields["format"]) > FORMAT:
                raise GalleryError(
                    f"Gallery {folder} was made by a newer version of reid-sdk (format {version}; this one reads "
                    f"{FORMAT}). Upgrade reid-sdk to open it."
                )
            return cls.model_validate(fields)
        except ValidationError as error:
            raise damaged(folder, f"{FILE}: {summarise(error)}") from error
        except (FileNotFoundError, ValueError, KeyError, TypeError) as error:
            raise damaged(folder, f"{FILE} is missing or unreadable") from error

    def write(self, folder: Path) -> None:
        replace_file(folder / FILE, self.model_dump_json(indent=2).encode())


def damaged(folder: Path, cause: str) -> GalleryError:
    return GalleryError(
        f"Gallery {folder} is damaged ({cause}). It was left as it is: restore it, or index into a new path."
    )
