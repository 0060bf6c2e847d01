"""A small case for the browser page: the drawn people, as three cameras saw them one afternoon."""

from datetime import datetime, timedelta
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from reid_sdk._support.cache import cache_folder
from reid_sdk.demo.stage import HEADWAY, HEIGHT, WIDTH, FigureFinder, Stage
from reid_sdk.gallery.gallery import Gallery
from reid_sdk.profiles.profile import Profile

_FRAME_RATE, _INDEXED_RATE = 10, 2
_PEOPLE_IN_A_STILL = 2
_FIRST_STILL = 4.0  # seconds, by when the first two are well in view


class Recording(NamedTuple):
    camera: str
    area: str
    began: datetime
    walkers: tuple[int, ...]
    is_video: bool = True


_RECORDINGS = (
    Recording("Entrance", "outdoors", datetime(2026, 3, 1, 14, 0), tuple(range(16))),
    Recording("Hall", "indoors", datetime(2026, 3, 1, 14, 2), (3, 1, 7, 0, 10, 4, 13, 6, 14, 8)),
    Recording("Car park", "outdoors", datetime(2026, 3, 1, 14, 5), (1, 12, 0, 9, 7, 2, 4, 11), is_video=False),
    Recording("Entrance", "outdoors", datetime(2026, 3, 1, 14, 8), (7, 1, 5, 15, 3)),
)


def demo_case(folder: Path | None = None) -> Gallery:
    """Made on first use, in the cache folder. Without the `video` extra, every camera takes stills."""
    can_film = all(map(find_spec, ("av", "norfair")))
    folder = folder or cache_folder() / ("demo-case" if can_film else "demo-case-stills")
    profile = Profile.load("default").updated({"detector": {"name": FigureFinder.name}})
    gallery = Gallery.create(folder / "gallery", profile, plugins=[FigureFinder()], exist_ok=True)
    if len(gallery):
        gallery.refresh()
        return gallery
    files = {
        path: recording
        for seed, recording in enumerate(_RECORDINGS)
        for write in [_write_video if can_film and recording.is_video else _write_stills]
        for path in write(Stage(recording.walkers, seed), recording, folder)
    }
    cameras, areas = [one.camera for one in files.values()], [{"area": one.area} for one in files.values()]
    gallery.add(list(files), camera=cameras, metadata=areas, detect=True, fps=_INDEXED_RATE)
    return gallery


def _file_name(recording: Recording, seconds: float, suffix: str) -> str:
    """As recorders write it, with the time."""
    time = recording.began + timedelta(seconds=seconds)
    return f"{recording.camera.lower().replace(' ', '-')}_{time:%Y-%m-%d_%H-%M-%S}{suffix}"


def _write_stills(stage: Stage, recording: Recording, folder: Path) -> list[Path]:
    paths = []
    for first in range(0, len(recording.walkers), _PEOPLE_IN_A_STILL):
        time = _FIRST_STILL + first * HEADWAY
        paths.append(folder / _file_name(recording, time, ".png"))
        Image.fromarray(stage.frame(time)).save(paths[-1], compress_level=1)
    return paths


def _write_video(stage: Stage, recording: Recording, folder: Path) -> list[Path]:
    import av

    path = folder / _file_name(recording, 0, ".mp4")
    with av.open(path, "w") as container:
        stream = container.add_stream(
            "libx264", rate=_FRAME_RATE, options={"preset": "ultrafast", "crf": "16", "g": "20"}
        )
        stream.cctx.width, stream.cctx.height = WIDTH, HEIGHT
        for number in range(round(stage.seconds * _FRAME_RATE)):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(stage.frame(number / _FRAME_RATE), format="rgb24")))
        container.mux(stream.encode())
    return [path]
