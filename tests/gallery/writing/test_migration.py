"""Galleries of every released format open whole, and stay whole when they are brought up to date."""

import io
import json
import os
import shutil
from datetime import datetime

import lance
import numpy as np
import pyarrow as pa
import pytest
from PIL import ExifTags, Image
from support import ROOT, contents
from toys import Blobs
from videos import walk, write_video

from reid_sdk import Gallery, Query
from reid_sdk.gallery.storage import rows
from reid_sdk.gallery.storage.manifest import FORMAT
from reid_sdk.gallery.storage.sources import Reading
from reid_sdk.gallery.storage.store import Store


def everything(gallery, red):
    people = [
        (gallery.person(one), gallery.thumbnail(one), gallery.parsing(one).labels.tolist()) for one in gallery.ids
    ]
    return people, gallery.score_matrix([Query("white checkered top"), Query(images=[red])]).tolist()


def opened(name, tmp_path):
    return Gallery.open(shutil.copytree(ROOT / "tests" / "fixtures" / f"{name}.reid", tmp_path / "old"))


@pytest.mark.parametrize("name", ["format-1", "format-1-bd54b3c", "format-2"])
def test_every_released_format_still_opens_whole(name, red, tmp_path):
    gallery = opened(name, tmp_path)
    assert gallery.ids == ["red", "checkered", "yellow", "purple"]
    assert (gallery.person("yellow").camera, gallery.person("yellow").metadata) == ("2", {"floor": 3})
    gallery.refresh()
    assert gallery.search("white checkered top")[0].id == "checkered"
    assert gallery.search(images=[red])[0].id == "red"
    assert (len(set(gallery.groups())), gallery.info()["format"]) == (4, FORMAT)


@pytest.mark.parametrize("name", ["format-1-bd54b3c", "format-2"])
def test_with_todays_weights_it_is_searched_as_it_is_and_a_write_changes_no_result(name, red, tmp_path):
    gallery = opened(name, tmp_path)
    files, before = contents(gallery.path), everything(gallery, red)
    assert contents(gallery.path) == files
    gallery.refresh()
    assert everything(Gallery.open(gallery.path), red) == before


def test_format_2_keeps_its_clocks_and_decisions(tmp_path):
    gallery = opened("format-2", tmp_path)
    assert gallery.person("yellow").when.isoformat() == "2026-03-01T14:02:00+00:00"
    assert [(one.first, one.second, one.same) for one in gallery.decisions()] == [("red", "yellow", False)]


def as_format_1(gallery, target, thumbnails=None):
    """Format 1 put how a source was read at the end of its stamp, and stamped only the last rows of a video."""
    table = Store(gallery.path).dataset().to_table()
    people = table.to_pylist()
    for person, following in zip(people, [*people[1:], {"source": None}], strict=True):
        reading = Reading.parse(person["reading"])
        settings = [reading.detector or "0123456789abcdef"] if person["box"] else []
        settings += [f"{reading.fps:g}"] if reading.fps else []
        is_stamped = not reading.fps or following["source"] != person["source"]
        person["stamp"] = " ".join([person["stamp"], *settings]) if is_stamped else None
        person["thumbnail"] = (thumbnails or {}).get(os.fsdecode(person["path"]), person["thumbnail"])
    table = pa.Table.from_pylist(people, table.schema).drop_columns(list(rows.NEW_IN_FORMAT_2))
    lance.write_dataset(table, target, data_storage_version="2.1")
    (target / "manifest.json").write_text(
        json.dumps(json.loads((gallery.path / "manifest.json").read_text()) | {"format": 1})
    )
    return Gallery.open(target, plugins=[Blobs()])


def test_sources_keep_their_settings_and_gain_their_times(watching, street, people, red, tmp_path):
    exif = Image.Exif()
    exif[0x010E] = "a secret place"
    exif.get_ifd(ExifTags.IFD.Exif)[0x9003] = "2026:03:01 09:00:00"
    Image.open(red).resize((64, 128)).save(tagged := tmp_path / "tagged.jpg", exif=exif)
    video, own = (
        write_video(tmp_path / "hall_20260301_140000.mp4", walk(people)),
        shutil.copy(street, tmp_path / "own.png"),
    )
    watching.add([tagged, video], fps=5)
    watching.add(street, detect=True)
    watching.add([own], boxes=[[(40, 32, 168, 288)]], ids=["my-own"])
    old = as_format_1(watching, tmp_path / "old", {str(tagged): tagged.read_bytes()})
    assert old.frame(old.search("red shirt", after=0)[0].id).shape == (320, 640, 3)
    report = old.add([tagged, video, street, own])
    assert (report.unchanged, report.read, old.ids) == (4, 0, watching.ids)
    assert [one.first_seen or one.when for one in old.search(after="2026-01-01")] == [
        datetime(2026, 3, 1, 9),
        datetime(2026, 3, 1, 14),
        datetime(2026, 3, 1, 14, 0, 4),
    ]
    assert b"secret" not in b"".join(contents(old.path).values())
    Image.open(own).point(lambda level: level + 1).save(own)
    assert (old.add(own).added, old.person("my-own-1").box) == (1, (40, 32, 168, 288))


def test_a_tinted_infrared_picture_stops_answering_colours(empty, figures, red, tmp_path):
    purple = shutil.copy(figures / "purple-plain-top_white-pants_c1.png", tmp_path)
    empty.add(purple)
    tinted = io.BytesIO()
    Image.fromarray((np.asarray(Image.open(red).convert("L"))[..., None] * (1, 0.6, 1)).astype(np.uint8)).save(
        tinted, "PNG"
    )
    old = as_format_1(empty, tmp_path / "old", {purple: tinted.getvalue()})
    os.remove(purple)
    assert old.search("purple shirt")[0].score > 0.5
    old.refresh()
    assert (old.search("purple shirt")[0].score < 0.1, old.search("shirt")[0].grey) == (True, True)
