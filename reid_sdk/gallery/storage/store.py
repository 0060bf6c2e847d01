"""A gallery's folder: rows in Lance, a ledger beside them, and one writer at a time who changes both as one."""

import logging
import os
import re
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import filelock
import lance
import pyarrow as pa

from reid_sdk._support import durable
from reid_sdk.errors import GalleryError
from reid_sdk.gallery.storage import rows, versions
from reid_sdk.gallery.storage.ledger import Ledger
from reid_sdk.gallery.storage.manifest import Manifest, damaged
from reid_sdk.gallery.storage.transaction import FILE_FORMAT, Transaction

_log = logging.getLogger(__name__)


def is_vacant(folder: Path) -> bool:
    return not folder.exists() or (folder.is_dir() and not any(folder.iterdir()))


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = filelock.FileLock(folder / "writer.lock", mode=0o600)
        self._has_ledger = False

    def __reduce__(self) -> tuple[type[Store], tuple[Path]]:
        return Store, (self.folder,)

    def create(self, manifest: Manifest, columns: Sequence[str]) -> bool:
        """Built aside and moved into place, so that a half-made gallery is never seen. False if the place is taken."""
        with self._failures("create"):
            new_folders = [folder for folder in (self.folder, *self.folder.parents) if not folder.exists()]
            self.folder.parent.mkdir(parents=True, exist_ok=True)
            draft = Path(tempfile.mkdtemp(prefix=f".{self.folder.name}.", dir=self.folder.parent))
            try:
                empty = rows.schema_with(columns).empty_table()
                dataset = lance.write_dataset(empty, draft, data_storage_version=FILE_FORMAT)
                durable.sync(versions.files(draft))
                Ledger.create(draft, dataset.version)
                manifest.write(draft)
                _make_private(draft)
                draft.rename(self.folder)
                durable.sync_folders({folder.parent for folder in (self.folder, *new_folders)})
            except OSError:
                if is_vacant(self.folder):
                    raise
                return False
            finally:
                shutil.rmtree(draft, ignore_errors=True)
        return True

    @contextmanager
    def _failures(self, verb: str) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, pa.ArrowException, sqlite3.Error) as error:
            # Lance appends the places in its own source that the error passed through.
            cause = re.split(r",? (?:location: )?/\S+\.rs:\d+", str(error))[0]
            if verb == "read" and "denied" not in cause:
                raise damaged(self.folder, cause) from error
            raise GalleryError(
                f"Cannot {verb} gallery {self.folder}: {cause}. All that was saved before is kept."
            ) from error

    def reading(self) -> AbstractContextManager[None]:
        return self._failures("read")

    def manifest(self) -> Manifest:
        with self.reading():
            return Manifest.read(self.folder)

    @contextmanager
    def ledger(self) -> Iterator[Ledger]:
        """For reading. Changes go through `transaction`."""
        self._has_ledger = self._has_ledger or self.manifest().format > 1
        with (
            self.reading(),
            Ledger.open(self.folder) if self._has_ledger else Ledger.blank(self._open().version) as ledger,
        ):
            yield ledger

    def state(self) -> tuple[int, int]:
        """Changes with every commit. The first is the version of the rows."""
        with self.ledger() as ledger:
            return ledger.state()

    def _open(self, version: int | None = None) -> lance.LanceDataset:
        return lance.dataset(self.folder, version, index_cache_size_bytes=0, metadata_cache_size_bytes=2**25)

    def committed(self) -> tuple[lance.LanceDataset, tuple[int, int]]:
        """The committed rows, and the state that they belong to."""
        while True:
            state = self.state()
            try:
                with self.reading():
                    dataset = self._open(state[0])
                break
            except GalleryError:
                if self.state() == state:  # otherwise a writer has just replaced that version
                    raise
        if missing := set(rows.FIXED.names) - rows.NEW_IN_FORMAT_2 - set(dataset.schema.names):
            raise damaged(self.folder, f"it lacks the columns {sorted(missing)}")
        return dataset, state

    def dataset(self) -> lance.LanceDataset:
        return self.committed()[0]

    def check_files(self) -> None:
        dataset, state = self.committed()
        with self.reading():
            for file in (file for fragment in dataset.get_fragments() for file in fragment.data_files()):
                path = self.folder / "data" / file.path
                if not _has_size(path, file.file_size_bytes) and self.state() == state:
                    raise damaged(self.folder, f"data/{file.path} is missing or has the wrong size")

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Other writers wait their turn. The lock dies with its process."""
        with self._failures("write to"):
            try:
                self._lock.acquire(timeout=0.5)
            except filelock.Timeout:
                _log.warning("Waiting for another writer of %s.", self.folder)
                self._lock.acquire()
            try:
                yield
            finally:
                _make_private(self.folder)
                self._lock.release()

    def lock_if_free(self) -> AbstractContextManager[object]:
        """Keeps writers out for a moment. If one is at work, it raises TimeoutError at once."""
        return self._lock.acquire(timeout=0)

    @contextmanager
    def transaction(self) -> Iterator[Transaction]:
        """All of its changes count, or none, even across a power cut. Call it while `writing`.

        Lance does not wait for the disk. So its new files are flushed first, and only then does the ledger name their
        version. A later version that a dead writer left behind is never read.
        """
        with Ledger.open(self.folder) as ledger:
            version = ledger.state()[0]
            versions.roll_back(self.folder, version)
            before = versions.files(self.folder)
            transaction = Transaction(self._open(version), ledger)
            yield transaction
            if written := versions.files(self.folder) - before:
                durable.sync(written)
                durable.sync_folders([self.folder])
            ledger.advance(transaction.dataset.version)

    def purge(self) -> None:
        """Leave nothing on the disk but the committed rows, in few files. Call it while `writing`."""
        dataset = self.dataset()
        if versions.has_deleted_rows(dataset) or versions.is_scattered(dataset):
            with self.transaction() as transaction:
                transaction.compact()
            dataset = self.dataset()
        versions.keep_only(self.folder, dataset)


def _has_size(path: Path, size: int | None) -> bool:
    try:
        return path.stat().st_size == size
    except FileNotFoundError:
        return False


def _make_private(folder: Path) -> None:
    folder.chmod(0o700)
    for entry in os.scandir(folder):
        if entry.is_dir():
            _make_private(Path(entry.path))
        elif entry.stat().st_mode & 0o077:
            os.chmod(entry.path, 0o600)
