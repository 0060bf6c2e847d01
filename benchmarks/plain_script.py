"""What footage is compared with: decode everything, and run YOLOX three times a second. Arguments: MODEL VIDEO."""

import sys

import av
import cv2
import numpy as np
import onnxruntime


def main(model: str, path: str) -> None:
    session = onnxruntime.InferenceSession(model)
    (images,) = session.get_inputs()
    side, due, frames_with_people = images.shape[-1], 0.0, 0
    with av.open(path) as container:
        container.streams.video[0].cctx.thread_type = "AUTO"
        for frame in container.decode(video=0):
            if (frame.time or 0) < due:
                continue
            due += 1 / 3
            scale = side / max(frame.width, frame.height)
            small = cv2.resize(frame.to_ndarray(format="bgr24"), None, fx=scale, fy=scale)
            canvas = np.full((1, 3, side, side), 114, np.float32)
            canvas[0, :, : small.shape[0], : small.shape[1]] = small.transpose(2, 0, 1)
            rows = session.run(None, {images.name: canvas})[0][0]
            frames_with_people += bool((rows[:, 4] * rows[:, 5] > 0.45).any())
    print(frames_with_people)


if __name__ == "__main__":
    main(*sys.argv[1:])
