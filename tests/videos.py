"""Writes the videos that tests read."""

from fractions import Fraction

import numpy as np
import pytest
from toys import scene


def write_video(path, timed_frames, rotation=0, *, mirrored=False, codec="mpeg4", kind=None, rate=25, **settings):
    """`settings` are attributes of the encoder, such as its `options`."""
    av = pytest.importorskip("av")
    with av.open(str(path), "w", format=kind) as container:
        stream = container.add_stream(codec, rate=rate)
        stream.cctx.height, stream.cctx.width = timed_frames[0][1].shape[:2]
        plain = {"options": {"qmin": "2", "qmax": "2", "g": "5"}, "time_base": Fraction(1, 1000)}
        for name, value in ((plain if codec == "mpeg4" else {}) | settings).items():
            setattr(stream.cctx, name, value)
        if rotation or mirrored:
            stream.set_display_rotation(rotation, hflip=mirrored)
        for seconds, pixels in timed_frames:
            frame = pixels_to_frame(pixels, stream.cctx)
            frame.pts, frame.time_base = round(seconds * 1000), Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def pixels_to_frame(pixels, encoder):
    import av

    layout = "rgb48le" if pixels.dtype == np.uint16 else "rgb24"
    frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), format=layout)
    is_hd = frame.width >= 1280 or frame.height > 576
    matrix = {1: "ITU709", 2: "ITU709" if is_hd else "ITU601", 6: "ITU601", 9: "BT2020"}[encoder.colorspace]
    return frame.reformat(format=encoder.pix_fmt, dst_colorspace=matrix, dst_color_range=encoder.color_range or 1)


def restamp(source, path, change, kind=None):
    """Copies a video's packets. `change(place, dts, pts)` gives each its new stamps, in seconds."""
    import av

    with av.open(str(source)) as old, av.open(str(path), "w", format=kind) as new:
        stream = new.add_stream_from_template(old.streams.video[0])
        for place, packet in enumerate(packet for packet in old.demux(video=0) if packet.size):
            stamps = change(place, packet.dts * packet.time_base, packet.pts * packet.time_base)
            packet.dts, packet.pts = (round(seconds / packet.time_base) for seconds in stamps)
            packet.stream = stream
            new.mux(packet)
    return path


def counting(count, size=(64, 96), first=0):
    """Five frames a second, each of which shows its own number in stripes."""
    bits = (np.arange(first, first + count)[:, None] >> np.arange(size[1]) * 12 // size[1]) & 1
    rows = (40 + 160 * bits).astype(np.uint8)
    return [(place / 5, np.broadcast_to(row[:, None], (*size, 3))) for place, row in enumerate(rows)]


def number_shown(pixels):
    stripes = pixels[len(pixels) // 2, pixels.shape[1] // 24 :: pixels.shape[1] // 12, 1]
    return int((stripes > 120) @ (1 << np.arange(12)))


def walk(people):
    """Red crosses in the first 4 s. Yellow appears where red vanished, from 4 s to 8 s."""
    return [(step / 5, scene((people[step // 20], 20 * min(step, 39 - step)))) for step in range(40)]
