"""The changes that a writer can make to a gallery's rows and ledger."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Final

import lance
import pyarrow as pa

from reid_sdk.gallery.storage import rows
from reid_sdk.gallery.storage.ledger import Ledger
from reid_sdk.gallery.storage.sources import Source
from reid_sdk.gallery.storage.versions import ROWS_PER_FILE

FILE_FORMAT: Final = "2.1"


def rows_of(sources: Collection[str]) -> str:
    """A filter. Keys are digests, so none can break out of its quotes."""
    return f"source IN ({', '.join(map(repr, sources))})"


class Transaction:
    def __init__(self, dataset: lance.LanceDataset, ledger: Ledger) -> None:
        self.dataset, self.ledger = dataset, ledger

    def append(self, table: pa.Table) -> None:
        if len(table):
            self.dataset.insert(table.select(self.dataset.schema.names))

    def delete_rows(self, ids: pa.Array) -> None:
        # Matched against a table, since Lance would keep the text of a filter, and ids are the user's own words.
        if len(ids):
            self.dataset.merge_insert("id").when_matched_delete().execute(pa.table({"id": ids}))

    def delete_sources(self, sources: Collection[Source]) -> None:
        if stored := [source.source for source in sources if source.people]:
            self.dataset.delete(rows_of(stored))
        self.ledger.delete("sources", (source.source for source in sources))

    def delete_tracks_from(self, source: Source, seconds: float) -> None:
        self.dataset.delete(f"{rows_of([source.source])} AND `start` >= {seconds:f}")

    def log(self, sources: Collection[Source]) -> None:
        """Record what their rows do not say."""
        self.ledger.write("sources", {one.source: one.record() for one in sources if one.is_in_ledger})
        self.ledger.delete("sources", (one.source for one in sources if not one.is_in_ledger))

    def relabel(self, sources: Sequence[Source]) -> None:
        """Give stored sources other places or labels. Their people are kept as they are."""
        if fields := {source.source: source.row() for source in sources if source.people}:
            table = self.dataset.to_table(filter=rows_of(fields))
            self.delete_sources(sources)
            self.append(rows.with_values(table, [fields[key] for key in table["source"].to_pylist()]))
        self.log(sources)

    def add_columns(
        self, names: list[str], inputs: list[str], compute: Callable[[pa.RecordBatch], pa.RecordBatch]
    ) -> None:
        schema = pa.schema(dict.fromkeys(names, pa.binary()))
        if not self.dataset.count_rows():
            self.dataset.add_columns(schema)
            return
        failures: list[BaseException] = []

        @lance.batch_udf(output_schema=schema)
        def guarded(batch: pa.RecordBatch) -> pa.RecordBatch:
            try:
                return compute(batch)
            except BaseException as error:  # Lance would turn it into a string
                failures.append(error)
                raise

        try:
            self.dataset.add_columns(guarded, read_columns=inputs, batch_size=ROWS_PER_FILE)
        except Exception as error:
            raise (failures[0] if failures else error) from None

    def overwrite(self, schema: pa.Schema, tables: Iterable[pa.Table]) -> None:
        """Replace all rows, a table at a time."""
        fragments = [
            fragment
            for table in tables
            for fragment in lance.fragment.write_fragments(
                table.select(schema.names), self.dataset.uri, schema, mode="overwrite", data_storage_version=FILE_FORMAT
            )
        ]
        operation = lance.LanceOperation.Overwrite(schema, fragments)
        self.dataset = lance.LanceDataset.commit(self.dataset, operation, self.dataset.version)

    def compact(self) -> None:
        """Join small files, and rewrite every file that holds a deleted row."""
        self.dataset.optimize.compact_files(
            target_rows_per_fragment=ROWS_PER_FILE,
            materialize_deletions=True,
            materialize_deletions_threshold=0.0,
            num_threads=1,
        )
