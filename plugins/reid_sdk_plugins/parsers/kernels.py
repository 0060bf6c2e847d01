"""The parser's hot loop."""

import numpy as np

from reid_sdk import compiled


@compiled
def winning_labels(logits: np.ndarray, label_of: np.ndarray) -> np.ndarray:
    """Enlarge logits twofold, bilinearly, and take each pixel's best class.

    `logits` are bytes, (n, 2, 2, classes, h, w): each position holds a square of four cells.
    Only the winners of the surrounding cells can win, so most pixels need no arithmetic.
    """
    count, _, _, classes, rows, columns = logits.shape
    height, width = 2 * rows, 2 * columns
    labels = np.empty((count, 2 * height, 2 * width), np.uint8)
    best, marks = np.empty((height, width), np.uint8), np.empty(rows * columns, np.uint16)
    for person in range(count):
        cells = logits[person]
        for down, across in np.ndindex(2, 2):
            marks[:] = 0
            for candidate in range(classes):
                plane = cells[down, across, candidate].ravel()
                for index in range(len(marks)):  # the class rides in the low byte, so this is a plain maximum
                    marks[index] = max(marks[index], np.uint16(plane[index] << 8 | 255 - candidate))
            for row in range(rows):
                for column in range(columns):
                    best[2 * row + down, 2 * column + across] = 255 - (marks[row * columns + column] & 255)
        for y in range(2 * height):
            row, other_row = y // 2, min(max(y // 2 + 2 * (y & 1) - 1, 0), height - 1)
            own, beside, line = best[row], best[other_row], labels[person, y]
            for column in range(width):
                chosen = own[column]
                left, right = max(column - 1, 0), min(column + 1, width - 1)
                if chosen == beside[column] and chosen == own[left] and chosen == own[right]:
                    line[2 * column] = line[2 * column + 1] = label_of[chosen]
                    continue
                for x, other in ((2 * column, left), (2 * column + 1, right)):
                    top = -1
                    for rival in (own[column], beside[column], own[other]):
                        value = (
                            9 * cells[row & 1, column & 1, rival, row >> 1, column >> 1]
                            + 3 * cells[other_row & 1, column & 1, rival, other_row >> 1, column >> 1]
                            + 3 * cells[row & 1, other & 1, rival, row >> 1, other >> 1]
                            + np.int64(cells[other_row & 1, other & 1, rival, other_row >> 1, other >> 1])
                        )
                        if value > top:
                            chosen, top = rival, value
                    line[x] = label_of[chosen]
    return labels
