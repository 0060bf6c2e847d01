"""The hot loop that feeds our networks."""

import numpy as np

from reid_sdk import compiled
from reid_sdk_plugins.networks import PATCH


@compiled
def patches(copies: np.ndarray) -> np.ndarray:
    """(n, copies, h, w, 3) pictures as (n, h / 4, w / 4, copies * 48): a square of pixels at each position.

    onnxruntime's convolutions cost more by the position than by the channel.
    """
    count, layers, height, width, _ = copies.shape
    words = copies.reshape(count, layers, height, 3 * width).view(np.uint32)  # three hold a row of a patch
    result = np.empty((count, height // PATCH, width // PATCH, layers * PATCH * 3), np.uint32)
    for person, layer, y in np.ndindex(count, layers, height):
        source, target, first = words[person, layer, y], result[person, y // PATCH], 3 * (PATCH * layer + y % PATCH)
        for column in range(width // PATCH):
            for word in range(3):
                target[column, np.uint64(first + word)] = source[np.uint64(3 * column + word)]
    return result.view(np.uint8)
