"""Store the people in supervision's Detections, and search them. Needs: pip install supervision."""

import tempfile

import numpy as np
import supervision as sv

from reid_sdk import Gallery
from reid_sdk.figures import Outfit, draw_figure

# Stand-ins for a BGR frame from OpenCV, and for what your detector and tracker make of it.
outfits = [Outfit((200, 35, 40), (30, 30, 34)), Outfit((40, 85, 190), (214, 192, 152))]
frame = np.hstack([draw_figure(outfit, seed)[0] for seed, outfit in enumerate(outfits)])[..., ::-1]
detections = sv.Detections(
    xyxy=np.array([[0, 0, 128, 256], [128, 0, 256, 256]], float),
    class_id=np.array([0, 0]),
    tracker_id=np.array([17, 42]),
)

with tempfile.TemporaryDirectory() as scratch:
    gallery = Gallery.create(f"{scratch}/people.reid")
    people = detections[detections.class_id == 0]
    gallery.add(
        gallery.extractor.extract(frame, people.xyxy, color_order="bgr"),
        ids=[f"lobby-{track}" for track in people.tracker_id],
        camera="lobby",
        metadata=[{"track": track} for track in people.tracker_id],
    )
    best = gallery.search("blue shirt", cameras=["lobby"])[0]
    print(f"blue shirt: track {best.metadata['track']} at {best.box}, score {best.score:.2f}")
