"""The hot loop that all networks share."""

import numpy as np

from reid_sdk import compiled


@compiled
def standardise(pixels: np.ndarray, scale: np.ndarray, offset: np.ndarray) -> np.ndarray:
    count, height, width, _ = pixels.shape
    planes = np.empty((count, 3, height * width), np.float32)
    for person in range(count):
        flat = pixels[person].ravel()
        for colour in range(3):
            plane, gain, shift = planes[person, colour], scale[colour], offset[colour]
            for position in range(height * width):
                plane[position] = np.float32(flat[3 * position + colour]) * gain - shift
    return planes.reshape(count, 3, height, width)
