"""The hot loops of the default channels."""

import numpy as np

from reid_sdk import compiled


@compiled
def cloth_windows(pixels: np.ndarray, labels: np.ndarray, label: int, size: int) -> np.ndarray:
    count, height, width = labels.shape
    windows = np.zeros((count, 4, size, size), np.float32)
    for person in range(count):
        area = sum_x = sum_y = red = green = blue = 0
        for y in range(height):
            for x in range(width):
                if labels[person, y, x] == label:
                    area, sum_x, sum_y = area + 1, sum_x + x, sum_y + y
                    red += pixels[person, y, x, 0]
                    green += pixels[person, y, x, 1]
                    blue += pixels[person, y, x, 2]
        if not area:
            continue
        top = min(max(sum_y // area - size // 2, 0), height - size)
        left = min(max(sum_x // area - size // 2, 0), width - size)
        means = (np.float32(red / area), np.float32(green / area), np.float32(blue / area))
        gain = np.float32(4 / (sum(means) / 3 + 80))  # dark cloth shows its pattern more faintly
        for y in range(size):
            for x in range(size):
                if labels[person, top + y, left + x] == label:
                    for colour in range(3):
                        windows[person, colour, y, x] = (
                            np.float32(pixels[person, top + y, left + x, colour]) - means[colour]
                        ) * gain
                    windows[person, 3, y, x] = 1
    return windows


@compiled
def label_strips(labels: np.ndarray, classes: int, cell: int) -> np.ndarray:
    """(people, classes, rows, strips): the pixels of each label in each row of each vertical strip."""
    count, height, width = labels.shape
    strips = np.zeros((count, classes, height, width // cell), np.uint8)
    for person in range(count):
        for y in range(height):
            for offset in range(cell):
                for strip in range(width // cell):
                    strips[person, labels[person, y, strip * cell + offset], y, strip] += 1
    return strips


@compiled
def _band_positions(row_areas: np.ndarray, bands: int) -> np.ndarray:
    """Where each row falls among a region's horizontal bands, from 0 to `bands` - 1.

    Bands hold equal shares of a softened area, so a stray pixel or an outstretched arm barely moves them.
    A row between two whole numbers is split between those bands.
    """
    widths = np.sqrt(row_areas)
    positions, total, above = np.empty_like(widths), widths.sum() + 1e-6, 0.0
    for y in range(len(widths)):
        positions[y] = min(max((above + widths[y] / 2) / total * bands - 0.5, 0), bands - 1)
        above += widths[y]
    return positions


@compiled
def band_weights(strips: np.ndarray, member: np.ndarray, bands: int, cell: int) -> np.ndarray:
    """(people, bands, cells): each grid cell's share of each band of a region."""
    count, classes, height, columns = strips.shape
    weights = np.zeros((count, bands + 1, height // cell * columns), np.float32)
    for person in range(count):
        pixels, areas = np.zeros(height * columns, np.uint8), np.zeros(height, np.float32)
        for label in range(classes):
            if member[label]:
                plane = strips[person, label].ravel()
                for index in range(len(pixels)):
                    pixels[index] += plane[index]
        for y in range(height):
            for column in range(columns):
                areas[y] += pixels[y * columns + column]
        positions, sums = _band_positions(areas, bands), np.full(bands + 1, cell, np.float32)
        for y in range(height):
            if areas[y]:
                band, lower = int(positions[y]), positions[y] - np.float32(int(positions[y]))
                sums[band] += areas[y] * (1 - lower)
                sums[band + 1] += areas[y] * lower
                for column in range(columns):
                    weights[person, band, y // cell * columns + column] += pixels[y * columns + column] * (1 - lower)
                    weights[person, band + 1, y // cell * columns + column] += pixels[y * columns + column] * lower
        for band in range(bands):
            for index in range(weights.shape[2]):
                weights[person, band, index] /= sums[band]
    return weights[:, :bands]


@compiled
def banded(rows: np.ndarray, areas: np.ndarray, bands: int) -> np.ndarray:
    """One person's (rows, bins) histograms to (bands, bins), as square roots of shares."""
    counts, totals = np.zeros((bands + 1, rows.shape[1]), np.float32), np.full(bands + 1, 4, np.float32)
    positions = _band_positions(areas, bands)
    for y in range(len(rows)):
        if areas[y]:
            band, lower = int(positions[y]), positions[y] - np.float32(int(positions[y]))
            for target, share in ((band, np.float32(1) - lower), (band + 1, lower)):
                totals[target] += areas[y] * share
                for index in range(rows.shape[1]):
                    counts[target, index] += rows[y, index] * share
    for band in range(bands):
        for index in range(rows.shape[1]):
            counts[band, index] = np.sqrt(counts[band, index] / totals[band])
    return counts[:bands]


@compiled
def palettes(
    lab: np.ndarray, labels: np.ndarray, member: np.ndarray, bands: int, scales: np.ndarray, sizes: np.ndarray
) -> np.ndarray:
    """Joint Lab histograms with trilinear binning. `scales` (people, 3, 256) places each level among its axis's bins."""
    count, height, width = labels.shape
    across, plane = sizes[2], sizes[1] * sizes[2]
    result = np.empty((count, bands, sizes[0] * plane), np.float32)
    rows, areas = np.empty((height // 2, sizes[0] * plane), np.float32), np.empty(height // 2, np.float32)
    for person in range(count):
        rows[:], areas[:] = 0, 0
        for y in range(height):
            for x in range(y & 1, width, 2):  # every other pixel is plenty
                if member[labels[person, y, x]]:
                    areas[y // 2] += 1
                    light = scales[person, 0, lab[person, y, x, 0]]
                    red, yellow = scales[person, 1, lab[person, y, x, 1]], scales[person, 2, lab[person, y, x, 2]]
                    corner = int(light) * plane + int(red) * across + int(yellow)
                    light, red, yellow = light - np.floor(light), red - np.floor(red), yellow - np.floor(yellow)
                    for first, share in ((corner, np.float32(1) - light), (corner + plane, light)):
                        for second, part in ((first, share - share * red), (first + across, share * red)):
                            rows[y // 2, np.uint64(second)] += part - part * yellow
                            rows[y // 2, np.uint64(second + 1)] += part * yellow
        result[person] = banded(rows, areas, bands)
    return result


@compiled
def edge_histograms(
    grey: np.ndarray, labels: np.ndarray, member: np.ndarray, bands: int, level_of: np.ndarray
) -> np.ndarray:
    """Histograms of gradient strength, by `level_of`, times three directions: upright, level and slanting."""
    count, height, width = labels.shape
    result = np.empty((count, bands, 3 * (level_of[-1] + 1)), np.float32)
    for person in range(count):
        rows, areas = np.zeros((height // 2, result.shape[2]), np.float32), np.zeros(height // 2, np.float32)
        for y in range(1, height - 1):
            for x in range(1, width - 1):
                if member[labels[person, y, x]]:
                    across = abs(np.int32(grey[person, y, x + 1]) - np.int32(grey[person, y, x - 1]))
                    down = abs(np.int32(grey[person, y + 1, x]) - np.int32(grey[person, y - 1, x]))
                    rows[
                        y // 2, np.uint64(3 * level_of[across + down] + (across > 2 * down) + 2 * (down > 2 * across))
                    ] += 1
            areas[y // 2] = rows[y // 2].sum()
        result[person] = banded(rows, areas, bands)
    return result


@compiled
def dominant_colours(lab: np.ndarray, labels: np.ndarray, label: int, tops: np.ndarray, colours: int) -> np.ndarray:
    """(people, colours, 4) rows of L, a, b and share, by k-means on a region's pixels from row `tops` down."""
    count, height, width = labels.shape
    result = np.zeros((count, colours, 4), np.float32)
    points = np.empty((height * width, 3), np.float32)
    for person in range(count):
        size = 0
        for inner in (True, False):  # edge pixels are part background, so they are a last resort
            for y in range(max(tops[person], 1), height - 1):
                for x in range(1 + y % 3, width - 1, 3):
                    if labels[person, y, x] == label and (
                        not inner
                        or labels[person, y - 1, x]
                        == labels[person, y + 1, x]
                        == labels[person, y, x - 1]
                        == labels[person, y, x + 1]
                        == label
                    ):
                        for axis in range(3):
                            points[size, axis] = lab[person, y, x, axis]
                        size += 1
            if size >= 8:
                break
        if not size:
            continue
        centres, sums = result[person], np.empty((colours, 4), np.float32)
        nearest = np.full(size, np.inf, np.float32)
        # Start from the mean, then from whichever point is farthest from the centres so far.
        for axis in range(3):
            centres[0, axis] = points[:size, axis].mean()
        for centre in range(1, colours):
            farthest = 0
            for point in range(size):
                nearest[point] = min(nearest[point], _colour_distance(points, point, centres, centre - 1))
                farthest = point if nearest[point] > nearest[farthest] else farthest
            for axis in range(3):
                centres[centre, axis] = points[farthest, axis]
        for _ in range(4):
            sums[:] = 0
            for point in range(size):
                best, least = 0, np.float32(np.inf)
                for centre in range(colours):
                    distance = _colour_distance(points, point, centres, centre)
                    best, least = (centre, distance) if distance < least else (best, least)
                for axis in range(3):
                    sums[best, axis] += points[point, axis]
                sums[best, 3] += 1
            for centre in range(colours):
                centres[centre, 3] = sums[centre, 3] / size
                for axis in range(3):
                    centres[centre, axis] = (
                        sums[centre, axis] / sums[centre, 3] if sums[centre, 3] else centres[centre, axis]
                    )
    return result


@compiled
def _colour_distance(points: np.ndarray, point: int, centres: np.ndarray, centre: int) -> np.float32:
    """Squared, with lightness played down: shading changes it more than it changes hue."""
    light = (points[point, 0] - centres[centre, 0]) * np.float32(0.3)
    red, yellow = points[point, 1] - centres[centre, 1], points[point, 2] - centres[centre, 2]
    return np.float32(light * light + red * red + yellow * yellow)
