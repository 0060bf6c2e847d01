"""Makes the videos that the footage benchmark needs, once, in the system's folder for temporary files."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import cache
from pathlib import Path

import av
import cv2
import numpy as np
from PIL import Image

from benchmarks.shared import DATA
from reid_sdk.media.video import frames_between, frames_of

FOLDER = Path(tempfile.gettempdir()) / "reid-sdk-footage"
ROOM, SQUARE = DATA / "one-by-one-person-detection.mp4", DATA / "vtest.avi"
FULL_HD, STAGE_SIZE, STAGE_RATE, STAGE_SECONDS = (1920, 1080), (1280, 720), 15, 72
# Each actor's height and the top of their head, then the seconds at which they are at each left edge.
ACTORS = {
    "between keyframes": (90, 200, {13.0: 300, 15.0: 560}),
    "standing": (200, 400, {24.0: 100, 27.0: 500, 42.0: 500, 45.0: 100}),
    "slow and far": (56, 300, {53.0: 700, 71.0: 754}),
}
CONSTANT_BIT_RATE = "bitrate=2000:vbv-maxrate=2000:vbv-bufsize=2000"


def encoded(name: str, frames: Iterable[np.ndarray], rate: int, settings: str) -> Path:
    """H.264. `frames` is not read if the file is there already."""
    if not (path := FOLDER / f"{name}.mp4").exists():
        FOLDER.mkdir(exist_ok=True)
        with av.open(unfinished := path.with_suffix(".part"), "w", "mp4") as container:
            options = {"preset": "veryfast", "x264-params": f"scenecut=0:{settings}"}
            stream = container.add_stream("libx264", rate, options)
            stream.cctx.colorspace = 6  # BT.601, to which PyAV converts
            for number, pixels in enumerate(frames):
                if number == 0:
                    stream.cctx.height, stream.cctx.width = pixels.shape[:2]
                container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, format="rgb24")))
            container.mux(stream.encode())
        unfinished.rename(path)
    return path


def joined(name: str, parts: list[Path]) -> Path:
    """One after another, by copying their packets."""
    if not (path := FOLDER / f"{name}.mp4").exists():
        with av.open(unfinished := path.with_suffix(".part"), "w", "mp4") as container, av.open(parts[0]) as first:
            stream, seconds = container.add_stream_from_template(first.streams.video[0]), Fraction(0)
            for part in parts:
                with av.open(part) as source:
                    for packet in source.demux(video=0):
                        if packet.dts is not None and packet.pts is not None and packet.time_base:
                            shift = round(seconds / packet.time_base)
                            packet.dts, packet.pts, packet.stream = packet.dts + shift, packet.pts + shift, stream
                            container.mux(packet)
                    seconds += Fraction(source.duration or 0, av.time_base)
        unfinished.rename(path)
    return path


def _room(start: float, seconds: int, *, frozen: bool = False) -> Iterator[np.ndarray]:
    """At 25 frames a second, from the 10 of the recording."""
    frames = [one.pixels for one in frames_between(str(ROOM), start, start + (0 if frozen else seconds))]
    for number in range(25 * seconds):
        yield cv2.resize(frames[min(number * 10 // 25, len(frames) - 1)], FULL_HD)


def quiet(minutes: int) -> Path:
    """1080p of an empty room, through which someone walks for 14 seconds in every two minutes."""
    empty = encoded("empty room", _room(6, 2, frozen=True), 25, "keyint=50")
    visit = encoded("visit", _room(6, 14), 25, "keyint=50")
    return joined(f"quiet {minutes}", [*[empty] * 26, visit, *[empty] * 27] * (minutes // 2))


def quiet_with_noise() -> Path:
    """The same, but with a sensor's noise in the empty room, so that no packet is empty."""
    empty = encoded("noisy room", (_noise(pixels, 0) for pixels in _room(6, 4, frozen=True)), 25, "keyint=50")
    visit = encoded("visit", _room(6, 14), 25, "keyint=50")
    return joined("quiet with noise", [*[empty] * 13, visit, *[empty] * 26, visit, *[empty] * 14])


def square(seconds: int, change: Callable[[np.ndarray], np.ndarray], name: str) -> Path:
    frames = (change(frame.pixels) for frame in frames_between(str(SQUARE), 0, seconds - 0.05))
    return encoded(f"square {name} {seconds}", frames, 10, "keyint=20:crf=18")


def in_4k(pixels: np.ndarray) -> np.ndarray:
    frame = np.full((2160, 3840, 3), 110, np.uint8)
    frame[700 : 700 + len(pixels), 2200 : 2200 + pixels.shape[1]] = pixels
    return frame


@cache
def _backdrop() -> np.ndarray:
    """The square with nobody in it."""
    middle = np.median([frame.pixels for frame in frames_of(str(SQUARE), 0.5)], axis=0).astype(np.uint8)
    return cv2.resize(middle[144:], STAGE_SIZE)


@cache
def _actor(height: int) -> Image.Image:
    folder = DATA / "PennFudanPed"
    photo = Image.open(folder / "PNGImages/FudanPed00001.png")
    photo.putalpha(Image.fromarray(np.asarray(Image.open(folder / "PedMasks/FudanPed00001_mask.png")) == 2))
    person = photo.crop(photo.getbbox())
    return person.resize((person.width * height // person.height, height))


def _staged(seconds: float, poster: bool) -> np.ndarray:
    frame = Image.fromarray(_backdrop())
    if poster:
        frame.paste(_actor(170), (280, 410), _actor(170))
    for height, top, path in ACTORS.values():
        if min(path) <= seconds <= max(path):
            left = round(float(np.interp(seconds, list(path), list(path.values()))))
            frame.paste(_actor(height), (left, top), _actor(height))
    return np.array(frame)


_random = np.random.default_rng(0)


@cache
def _grain() -> np.ndarray:
    return _random.normal(0, 6, (1200, 2000, 1)).repeat(3, axis=2).astype(np.int8)


def _noise(pixels: np.ndarray, _: float) -> np.ndarray:
    top, left = _random.integers(0, 80, 2)
    return cv2.add(pixels, _grain()[top : top + len(pixels), left : left + pixels.shape[1]], dtype=cv2.CV_8U)


def _rain(pixels: np.ndarray, _: float) -> np.ndarray:
    for x, y in _random.integers(0, STAGE_SIZE, (300, 2)).tolist():
        cv2.line(pixels, (x, y), (x + 4, y + 24), (200, 200, 205), 1, cv2.LINE_AA)
    return pixels


def _light(pixels: np.ndarray, seconds: float) -> np.ndarray:
    """Clouds pass, and the sun goes in at once while someone stands still."""
    return cv2.convertScaleAbs(pixels, alpha=(0.9 + 0.15 * np.sin(seconds / 4)) * (0.65 if seconds > 34 else 1))


def _clock(pixels: np.ndarray, seconds: float) -> np.ndarray:
    text = f"2026-03-01 10:{int(seconds) // 60:02}:{int(seconds) % 60:02}"
    return cv2.putText(pixels, text, (30, 50), cv2.FONT_HERSHEY_SIMPLEX, 1.2, (255, 255, 255), 3)


EFFECTS = {"noise": _noise, "rain": _rain, "changing light": _light, "burnt-in clock": _clock}
CONDITIONS = ("clean", *EFFECTS, "constant bit rate", "poster")


def stage(condition: str) -> Path:
    """The three actors in turn, with a keyframe every four seconds."""
    effect = EFFECTS.get(condition, lambda pixels, _: pixels)
    times = np.arange(STAGE_SECONDS * STAGE_RATE) / STAGE_RATE
    frames = (effect(_staged(seconds, condition == "poster"), seconds) for seconds in times)
    quality = f"{CONSTANT_BIT_RATE}:nal-hrd=cbr" if condition == "constant bit rate" else "crf=26"
    return encoded(f"stage {condition}", frames, STAGE_RATE, f"keyint={4 * STAGE_RATE}:{quality}")
