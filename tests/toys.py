"""Small plugins for the tests, and a way to install more."""

import os
import signal
import textwrap

import cv2
import numpy as np

import reid_sdk
from reid_sdk import LABEL_IDS, People

BLOBS = reid_sdk.Profile.load("default").updated({"detector": {"name": "blobs"}})
TOP = LABEL_IDS["upper_clothes"]


class Brightness(reid_sdk.Channel):
    name = "brightness"
    weight = 0.1
    regions = {"upper_clothes"}

    def extract(self, region):
        return np.array([region.pixels.mean() / 255], np.float32)

    def similarity(self, query, gallery):
        return 1 - np.abs(gallery[:, 0] - query[0])


class Mortal(Brightness):
    """Kills the worker that first runs it."""

    version = "1"

    def __init__(self, marker):
        self.marker, self.driver = marker, os.getpid()

    def extract(self, region):
        if os.getpid() != self.driver and not self.marker.exists():
            self.marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return super().extract(region)


class Blobs(reid_sdk.Detector):
    """Finds figures pasted on a black scene."""

    name = "blobs"

    def detect(self, frame):
        lit = cv2.morphologyEx((frame.max(axis=2) > 60).astype(np.uint8), cv2.MORPH_CLOSE, np.ones((9, 9)))
        boxes = cv2.connectedComponentsWithStats(lit)[2][1:]
        return [(x, y, x + width, y + height, 0.9) for x, y, width, height, area in boxes if area > 5000]


class Elsewhere(Blobs):
    """Refuses to run in the process that made it."""

    def __init__(self):
        self.maker = os.getpid()

    def detect(self, frame):
        assert os.getpid() != self.maker
        return super().detect(frame)


def region_of(pixels, mask=None):
    pixels = np.broadcast_to(np.asarray(pixels, np.uint8), (128, 64, 3))
    labels = np.full((128, 64), TOP, np.uint8) if mask is None else mask.astype(np.uint8) * TOP
    return People(pixels[None], labels[None]).region(0, "upper_clothes")


def vector_of(channel, region):
    vectors = channel.extract_batch(region.people, [region.name])[region.name]
    return vectors.values[region.index] if vectors.present[region.index] else None


def similarity_of(channel, query, gallery):
    return channel.similarity_matrix(channel.prepare(query[None]), channel.prepare(gallery))[0]


def scene(*placed, size=(320, 640)):
    """Pictures on black, each given with its left edge."""
    frame = np.zeros((*size, 3), np.uint8)
    for picture, left in placed:
        frame[32 : 32 + len(picture), left : left + picture.shape[1]] = picture
    return frame


def install(site, name, source):
    """Lay out a distribution as pip would. `site` must be on the path."""
    (site / f"{name}.py").write_text("import numpy as np\nimport reid_sdk\n" + textwrap.dedent(source))
    record = site / f"{name}-1.0.dist-info"
    record.mkdir(exist_ok=True)
    (record / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text(f"[reid_sdk]\n{name} = {name}\n")
