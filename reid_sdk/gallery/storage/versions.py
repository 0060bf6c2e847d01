"""The files in which Lance keeps each version of the rows."""

from datetime import timedelta
from pathlib import Path

import lance

from reid_sdk._support import durable

ROWS_PER_FILE = 1024
_MOST_SMALL_FILES = 32
_FOLDERS = ("data", "_deletions", "_transactions", "_versions")
_LAST_NUMBER = 2**64 - 1  # Lance names a version's manifest by counting down from this


def files(folder: Path) -> set[Path]:
    return {file for name in _FOLDERS for file in folder.glob(f"{name}/*")}


def roll_back(folder: Path, version: int) -> None:
    """Remove the versions after this one, which were never committed and may be torn."""
    manifests = folder.glob("_versions/*.manifest")
    if later := [file for file in manifests if _LAST_NUMBER - int(file.stem) > version]:
        durable.remove([*folder.glob("_versions/*hint*"), *later])


def has_deleted_rows(dataset: lance.LanceDataset) -> bool:
    """Deleting only marks rows. They stay in their files until those are rewritten."""
    return any(fragment.metadata.deletion_file for fragment in dataset.get_fragments())


def is_scattered(dataset: lance.LanceDataset) -> bool:
    """Whether its files are so many and so small that they slow searches and waste space."""
    return sum(fragment.physical_rows < ROWS_PER_FILE // 2 for fragment in dataset.get_fragments()) > _MOST_SMALL_FILES


def keep_only(folder: Path, dataset: lance.LanceDataset) -> None:
    """Remove every other version, and whatever a killed writer left. The dataset must have no deleted rows."""
    roll_back(folder, dataset.version)
    dataset.cleanup_old_versions(timedelta(0), delete_unverified=True)
    live = {file.path for fragment in dataset.get_fragments() for file in fragment.data_files()}
    strays = [file for file in folder.glob("data/*") if file.name not in live]
    durable.remove([*strays, *folder.glob("_deletions/*"), *folder.glob("*.draft")])
    durable.sync_folders([path for name in _FOLDERS if (path := folder / name).exists()])
