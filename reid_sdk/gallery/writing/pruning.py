"""Settles the stored files that were not found in the folders given."""

import os

from reid_sdk.gallery.storage.snapshot import Snapshot
from reid_sdk.gallery.writing import caches
from reid_sdk.gallery.writing.report import AddReport
from reid_sdk.gallery.writing.survey import Survey
from reid_sdk.gallery.writing.volumes import Volumes


def settle_absent(snapshot: Snapshot, survey: Survey, prune: bool, report: AddReport) -> None:
    """Name them in the report. With `prune`, erase those that have provably been deleted."""
    found = [path for path, file in survey.files.items() if file.stamp]
    volumes, doomed = Volumes(snapshot.sources), []
    for source in snapshot.sources.under(survey.roots, besides=found):
        path = str(source.path)
        if source.stamp is None and not source.people:
            if path not in survey.files:  # it was only ever skipped, and that is no longer news
                doomed.append(source)
        elif volumes.proves_deleted(source):
            if source.people:
                report.missing.append(path)
            if prune:
                doomed.append(source)
        elif source.people and not os.path.exists(path):
            report.spared.append(path)
    report.missing, report.spared = sorted(set(report.missing)), sorted(set(report.spared))
    if doomed:
        caches.drop_those_holding(doomed, snapshot.store.folder)
        with snapshot.store.transaction() as transaction:
            transaction.delete_sources(doomed)
        report.pruned = sum(source.people for source in doomed)
