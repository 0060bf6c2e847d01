"""Cuts a sighting from its video, as an MP4 that browsers play."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from fractions import Fraction
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np

from reid_sdk.core.boxes import grown, sizes
from reid_sdk.errors import ImageError, ReidError, needs_extra
from reid_sdk.extraction import windows
from reid_sdk.extractor import Extractor
from reid_sdk.gallery import pictures
from reid_sdk.gallery.handover.route import Glance, Route
from reid_sdk.gallery.storage.snapshot import Snapshot
from reid_sdk.media import video
from reid_sdk.media.images import PathLike
from reid_sdk.media.video import Frame

MAX_MARGIN = 600
_GLANCES_A_SECOND = 5
_TICK = Fraction(1, 1000)
_BLURRED_MARGIN = 0.15  # of a person's height, around their box
_BLOCKS = 24  # across the shorter side of a frame: so few that nobody can be made out


class Cut:
    """All that a clip needs from the gallery, so that the slow part runs without it."""

    def __init__(self, snapshot: Snapshot, person: str, margin: float) -> None:
        if not 0 <= margin <= MAX_MARGIN:
            raise ReidError(f"The margin must be from 0 to {MAX_MARGIN} seconds, not {margin}.")
        row = snapshot.row_of(person)
        (own,) = snapshot.fields(np.array([row]))
        if snapshot.tracks is None or own["time"] is None:
            raise ImageError(f"{person} comes from a still picture, not from a video, so there is no clip to cut.")
        source = pictures.available_source(snapshot, person)
        crops = snapshot.fields(np.flatnonzero(snapshot.tracks == snapshot.tracks[row]))
        self.stored = {crop["time"]: crop["box"] for crop in crops if crop["path"] == own["path"]}
        self.path, self.rotate, self.registry = str(source.path), source.reading.rotate, snapshot.registry
        self.start, self.end = max(own["start"] - margin, 0), own["end"] + margin

    def write(self, out: PathLike | BinaryIO, box: bool, blur: bool) -> None:
        if isinstance(out, str | os.PathLike) and os.path.exists(out) and os.path.samefile(out, self.path):
            raise ReidError(f"{out} is the recording itself. Write the clip somewhere else.")
        frames = self._marked(box, blur) if box or blur else self._frames()
        with tempfile.TemporaryDirectory() as scratch:  # so that a failure leaves no half-written file
            _encode(frames, draft := Path(scratch) / "clip.mp4")
            try:
                with (
                    open(out, "wb") if isinstance(out, str | os.PathLike) else nullcontext(out) as target,
                    draft.open("rb") as made,
                ):
                    shutil.copyfileobj(made, target)
            except OSError as error:
                raise ReidError(f"Cannot write {out}: {error.strerror}.") from error

    def _frames(self) -> Iterator[Frame]:
        return video.frames_between(self.path, self.start, self.end, self.rotate)

    def _glances(self, must_find_everyone: bool) -> Iterator[Glance]:
        extractor, detector = Extractor(self.registry), self.registry.detector
        times = sorted(self.stored)
        frames = zip(times, video.frames_at(self.path, times, self.rotate), strict=True)
        wanted = [extractor.extract(pixels, [self.stored[time]])[0] for time, pixels in frames]
        due = 0.0
        for frame in self._frames():
            if frame.time >= due:
                due = frame.time + 1 / _GLANCES_A_SECOND - 1e-3
                is_near = windows.are_clear(detector, frame.pixels, np.array([*self.stored.values()])).all()
                find = windows.find_people_whole if is_near and not must_find_everyone else windows.find_people_tiled
                found = find(detector, frame.pixels)
                boxes = found[(sizes(found) >= 2).all(axis=1), :4]
                likeness = extractor.similarity(extractor.extract(frame.pixels, boxes), wanted)
                yield Glance(frame.time, boxes, likeness.max(axis=1))

    def _marked(self, box: bool, blur: bool) -> Iterator[Frame]:
        has_detector = self.registry.has_detector
        route = Route(self.stored, list(self._glances(blur)) if has_detector else [])
        for frame in self._frames():
            pixels, place = np.array(frame.pixels), route.box_at(frame.time, slack=0.5 / _GLANCES_A_SECOND)
            if blur:
                # With no detector to say where others are, anywhere might hold somebody.
                hidden = _others(route, frame) if has_detector else np.ones(pixels.shape[:2], bool)
                if place:
                    hidden[place[1] : place[3], place[0] : place[2]] = False
                cv2.copyTo(_blurred(pixels), hidden.view(np.uint8), pixels)
            if box and place:
                pictures.draw_box(pixels, place)
            yield Frame(frame.number, frame.time, pixels)


def _others(route: Route, frame: Frame) -> np.ndarray:
    """Wherever anybody else was found within a second of this frame, since a detector misses people now and then."""
    mask = np.zeros(frame.pixels.shape[:2], bool)
    for boxes in (boxes for time, boxes in route.others.items() if abs(time - frame.time) <= 1):
        for left, top, right, bottom in grown(boxes, _BLURRED_MARGIN * sizes(boxes)[:, 1]).clip(0).astype(int):
            mask[top:bottom, left:right] = True
    return mask


def _blurred(pixels: np.ndarray) -> np.ndarray:
    scale = _BLOCKS / min(pixels.shape[:2])
    small = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return cv2.resize(small, pixels.shape[1::-1])


def _encode(frames: Iterable[Frame], path: Path) -> None:
    with needs_extra("video", "Cutting a clip"):
        import av
    with av.open(path, "w", options={"movflags": "+faststart"}) as container:
        stream = container.add_stream("libx264", rate=25, options={"preset": "veryfast", "crf": "20"})
        codec, first = stream.cctx, None
        for frame in frames:
            if first is None:
                first = frame.time
                codec.height, codec.width = (side // 2 * 2 for side in frame.pixels.shape[:2])  # as H.264 needs
                codec.pix_fmt, codec.time_base = "yuv420p", _TICK
                codec.colorspace = av.video.reformatter.Colorspace.ITU601  # the matrix that PyAV converts with
            picture = av.VideoFrame.from_ndarray(np.ascontiguousarray(frame.pixels), format="rgb24")
            picture.pts, picture.time_base = round((frame.time - first) / _TICK), _TICK
            container.mux(stream.encode(picture))
        if first is None:
            raise ImageError("The recording has no readable frames at that time.")
        container.mux(stream.encode())
