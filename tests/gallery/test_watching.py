"""A gallery that keeps up with a recorder."""

import shutil
import threading
import time
from contextlib import contextmanager
from datetime import timedelta

import pytest

import reid_sdk


@pytest.fixture(autouse=True)
def brisk(monkeypatch):
    monkeypatch.setattr("reid_sdk.gallery.watching._LOOK_ANYWAY_SECONDS", 0.3)


@contextmanager
def watched(gallery, folder, **options):
    stop, reports = threading.Event(), []

    def run():
        for report in reid_sdk.watch(gallery, folder, stop=stop, **options):
            reports.append(report)

    thread = threading.Thread(target=run)
    thread.start()
    try:
        yield reports
        assert thread.is_alive()
    finally:
        stop.set()
        thread.join()


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_it_waits_for_a_file_to_be_finished(empty, few, red):
    with watched(empty, few, settle=1, camera="gate") as reports:
        eventually(lambda: len(empty) == 6)
        with open(few / "new.png", "wb", buffering=0) as file:
            for start in range(0, len(data := red.read_bytes()), len(data) // 20):
                file.write(data[start : start + len(data) // 20])
                time.sleep(0.1)
        eventually(lambda: sum(report.added for report in reports) == 7)
    assert (empty.info()["cameras"], [report.skipped for report in reports]) == ({"gate": 7}, [[], []])


def test_it_outlasts_a_drive_that_comes_and_goes_and_prunes_on_proof(empty, few, red, caplog):
    with watched(empty, few, settle=0.1, prune=True) as reports:
        eventually(lambda: len(empty) == 6)
        away = few.rename(few.with_name("away"))
        eventually(lambda: reports[-1:] and len(reports[-1].spared) == 6)
        shutil.copy(red, away / "new.png")
        away.rename(few)
        eventually(lambda: len(empty) == 7)
        first, second = sorted(few.iterdir())[:2]
        moved = empty.ids[empty.paths.index(str(second))]
        first.unlink()
        second.rename(few / "moved.png")
        eventually(lambda: len(empty) == 6 and str(few / "moved.png") in empty.paths)
    assert moved in empty.ids
    assert "is back" in caplog.text


def test_it_applies_a_retention_period(empty, few):
    with watched(empty, few, settle=0.1, retention=timedelta(seconds=1)) as reports:
        eventually(lambda: reports)
        eventually(lambda: len(empty) == 0)
    assert (reports[0].added, empty.add(few).forgotten) == (6, 6)
