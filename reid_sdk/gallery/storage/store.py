"""The Lance dataset beneath a gallery: atomic writes by one writer at a time, and real erasure."""

import logging
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Final

import filelock
import lance
import pyarrow as pa

from reid_sdk.errors import GalleryError, ReidError
from reid_sdk.gallery.storage import rows
from reid_sdk.gallery.storage.manifest import Manifest, damaged

_log = logging.getLogger(__name__)
_FILE_FORMAT: Final = "2.1"
_MOST_SMALL_FILES = 64
_READERS_GRACE = timedelta(minutes=10)


def is_vacant(folder: Path) -> bool:
    return not folder.exists() or (folder.is_dir() and not any(folder.iterdir()))


def one_of(column: str, digests: Collection[str]) -> str:
    return f"`{column}` IN ({', '.join(map(repr, digests))})"


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = filelock.FileLock(folder / "writer.lock", mode=0o600)

    def create(self, manifest: Manifest, columns: Sequence[str]) -> bool:
        """Built aside and moved into place, so that a half-made gallery is never seen. False if the place is taken."""
        with self._failures("create"):
            self.folder.parent.mkdir(parents=True, exist_ok=True)
            draft = Path(tempfile.mkdtemp(prefix=f".{self.folder.name}.", dir=self.folder.parent))
            try:
                lance.write_dataset(rows.schema_with(columns).empty_table(), draft, data_storage_version=_FILE_FORMAT)
                manifest.write(draft)
                _make_private(draft)
                draft.rename(self.folder)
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
        except (OSError, ValueError, pa.ArrowException) as error:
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

    def dataset(self) -> lance.LanceDataset:
        """The latest version, whose files are all there and whole."""
        with self.reading():
            dataset = lance.dataset(self.folder, index_cache_size_bytes=0, metadata_cache_size_bytes=2**25)
            if missing := set(rows.FIXED.names) - set(dataset.schema.names):
                raise damaged(self.folder, f"it lacks the columns {sorted(missing)}")
            return dataset

    def check_files(self) -> None:
        with self.reading():
            for fragment in self.dataset().get_fragments():
                for file in fragment.data_files():
                    if (self.folder / "data" / file.path).stat().st_size != file.file_size_bytes:
                        raise damaged(self.folder, f"data/{file.path} has the wrong size")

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

    def commit(self, table: pa.Table, replacing: Collection[str] = ()) -> None:
        """Add rows and drop the old rows of the `replacing` sources, in one step."""
        dataset = self.dataset()
        table = table.select(dataset.schema.names)
        if replacing:
            merge = dataset.merge_insert("id").when_matched_update_all().when_not_matched_insert_all()
            merge.when_not_matched_by_source_delete(one_of("source", replacing)).execute(table)
        elif len(table):
            dataset.insert(table)

    def add_columns(
        self, names: list[str], inputs: list[str], compute: Callable[[pa.RecordBatch], pa.RecordBatch]
    ) -> None:
        dataset, schema = self.dataset(), pa.schema(dict.fromkeys(names, pa.binary()))
        if not dataset.count_rows():
            dataset.add_columns(schema)
            return
        failures: list[BaseException] = []

        @lance.batch_udf(output_schema=schema)
        def guarded(batch: pa.RecordBatch) -> pa.RecordBatch:
            try:
                return compute(batch)
            except (ReidError, KeyboardInterrupt) as error:  # Lance would turn it into a string
                failures.append(error)
                raise

        try:
            dataset.add_columns(guarded, read_columns=inputs, batch_size=1024)
        except Exception as error:
            raise (failures[0] if failures else error) from None

    def tidy(self) -> None:
        """Keep many small additions from slowing searches or filling the disk."""
        dataset = self.dataset()
        if sum(fragment.physical_rows < 512 for fragment in dataset.get_fragments()) > _MOST_SMALL_FILES:
            dataset.optimize.compact_files(target_rows_per_fragment=1024, num_threads=1)
            dataset.cleanup_old_versions(_READERS_GRACE)

    def erase(self, ids: pa.Array) -> None:
        """Delete rows, rewrite every file that ever held a deleted row, and remove all older versions."""
        dataset = self.dataset()
        if len(ids):
            dataset.merge_insert("id").when_matched_delete().execute(pa.table({"id": ids}))
        self.dataset().optimize.compact_files(
            target_rows_per_fragment=1024,
            materialize_deletions=True,
            materialize_deletions_threshold=0.0,
            num_threads=1,
        )
        self.drop_old_versions()

    def drop_old_versions(self) -> None:
        self.dataset().cleanup_old_versions(timedelta(0), delete_unverified=True)
        # Lance leaves the files of a writer that was killed in mid-write.
        live = {file.path for fragment in self.dataset().get_fragments() for file in fragment.data_files()}
        for file in self.folder.glob("data/*"):
            if file.name not in live:
                file.unlink()


def _make_private(folder: Path) -> None:
    folder.chmod(0o700)
    for entry in os.scandir(folder):
        if entry.is_dir():
            _make_private(Path(entry.path))
        elif entry.stat().st_mode & 0o077:
            os.chmod(entry.path, 0o600)
