"""Give Norfair's tracker `embed`, so that two people keep their numbers when they swap places out of view.

Needs the `video` extra, which brings Norfair.
"""

from collections import defaultdict

import numpy as np
from norfair import Detection, Tracker

from reid_sdk import Extractor
from reid_sdk.figures import Outfit, draw_figure

OUTFITS = {"red": Outfit((200, 35, 40), (30, 30, 34)), "yellow": Outfit((235, 205, 50), (30, 40, 90))}
BOXES = np.array([[0, 0, 128, 256], [128, 0, 256, 256]], float)


def appearance_distance(detection: Detection, track) -> float:
    return 1 - float(detection.embedding @ track.last_detection.embedding)


extractor = Extractor()
tracker = Tracker(appearance_distance, distance_threshold=0.4, initialization_delay=0)
numbers = defaultdict(set)
for step in range(6):
    # Stand-ins for a frame, and for your detector's boxes.
    names = ["red", "yellow"] if step < 3 else ["yellow", "red"]
    frame = np.hstack([draw_figure(OUTFITS[name], step)[0] for name in names])

    vectors = extractor.embed(frame, BOXES)
    detections = [
        Detection(box.reshape(2, 2), embedding=vector, data=name)
        for box, vector, name in zip(BOXES, vectors, names, strict=True)
    ]
    for track in tracker.update(detections):
        numbers[track.last_detection.data].add(track.id)

for name, tracks in numbers.items():
    print(f"{name}: tracks {sorted(tracks)}")
