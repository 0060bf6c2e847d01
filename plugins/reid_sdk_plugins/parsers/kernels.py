"""The parser's hot loop."""

import numpy as np

from reid_sdk import compiled


@compiled
def winning_labels(logits: np.ndarray, label_of: np.ndarray) -> np.ndarray:
    """Enlarge (n, h, w, classes) logits twofold, bilinearly, and take each pixel's best class.

    Only the winners of the surrounding cells can win, so most pixels need no arithmetic.
    """
    count, height, width, classes = logits.shape
    labels = np.empty((count, 2 * height, 2 * width), np.uint8)
    best = np.empty((height, width), np.uint8)
    for person in range(count):
        cells = logits[person]
        for row in range(height):
            for column in range(width):
                winner, highest = 0, cells[row, column, 0]
                for candidate in range(1, classes):
                    if cells[row, column, candidate] > highest:
                        winner, highest = candidate, cells[row, column, candidate]
                best[row, column] = winner
        for y in range(2 * height):
            row, other_row = y // 2, min(max(y // 2 + 2 * (y & 1) - 1, 0), height - 1)
            for x in range(2 * width):
                column, other_column = x // 2, min(max(x // 2 + 2 * (x & 1) - 1, 0), width - 1)
                rivals = (best[row, column], best[other_row, column], best[row, other_column])
                chosen = rivals[0]
                if rivals[1] != chosen or rivals[2] != chosen:
                    top = -np.inf
                    for rival in rivals:
                        sides = cells[other_row, column, rival] + cells[row, other_column, rival]
                        value = 9.0 * cells[row, column, rival] + 3.0 * sides + cells[other_row, other_column, rival]
                        if value > top:
                            chosen, top = rival, value
                labels[person, y, x] = label_of[chosen]
    return labels
