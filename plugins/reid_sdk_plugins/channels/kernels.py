"""The hot loops of the default channels."""

import numpy as np

from reid_sdk import compiled
from reid_sdk_plugins.networks import MIDDLE

_AXIS_WEIGHTS = np.array([3, 10, 10])  # lightness is played down: shading changes it more than it changes hue


@compiled
def with_evened_copy(pixels: np.ndarray, variance_floors: np.ndarray, unit: int) -> np.ndarray:
    """(n, 2, h, w, 3). A row is one run of bytes, with a gain and an offset for each, so that it vectorises."""
    count, height, width, _ = pixels.shape
    copies = np.empty((count, 2, height, 3 * width), np.uint8)
    gains, offsets = np.empty(3 * width, np.float32), np.empty(3 * width, np.float32)
    for person in range(count):
        rows = pixels[person].reshape(height, 3 * width)
        sums, squares = np.zeros(3 * width, np.uint32), np.zeros(3 * width, np.uint32)
        for y in range(height):
            for index in range(3 * width):
                sums[index] += rows[y, index]
                squares[index] += np.uint32(rows[y, index]) * np.uint32(rows[y, index])
        for colour in range(3):
            mean = sums[colour::3].sum() / (height * width)
            gain = unit / np.sqrt(squares[colour::3].sum() / (height * width) - mean * mean + variance_floors[colour])
            gains[colour::3], offsets[colour::3] = gain, MIDDLE + 0.5 - mean * gain
        for y in range(height):
            row, plain, evened = rows[y], copies[person, 0, y], copies[person, 1, y]
            for index in range(3 * width):
                plain[index] = row[index]
            for index in range(3 * width):
                level = np.int32(np.float32(row[index]) * gains[index] + offsets[index])
                evened[index] = min(max(level, np.int32(0)), np.int32(255))
    return copies.reshape(count, 2, height, width, 3)


@compiled
def cloth_windows(pixels: np.ndarray, labels: np.ndarray, label: int, size: int, unit: int) -> np.ndarray:
    count, height, width = labels.shape
    windows, tables = np.empty((count, size, size), np.uint32), np.empty((3, 256), np.uint32)
    for person in range(count):
        area = sum_x = sum_y = red = green = blue = 0
        for y in range(height):
            in_row = 0
            for x in range(width):
                in_row += labels[person, y, x] == label
            for x in range(width if in_row else 0):
                inside = labels[person, y, x] == label
                sum_x += x * inside
                red += pixels[person, y, x, 0] * inside
                green += pixels[person, y, x, 1] * inside
                blue += pixels[person, y, x, 2] * inside
            area, sum_y = area + in_row, sum_y + y * in_row
        area = max(area, 1)
        top = min(max(sum_y // area - size // 2, 0), height - size)
        left = min(max(sum_x // area - size // 2, 0), width - size)
        means = (red / area, green / area, blue / area)
        gain = unit * 4 / (sum(means) / 3 + 80)  # dark cloth shows its pattern more faintly
        for colour in range(3):
            for level in range(256):
                shown = int(min(max((level - means[colour]) * gain + MIDDLE + 0.5, 0), 255))
                tables[colour, level] = (shown << 8 * colour) | (MIDDLE + unit << 24)
        for y in range(size):
            line, marks = pixels[person, top + y, left:], labels[person, top + y, left:]
            for x in range(size):
                cloth = tables[0, line[x, 0]] | tables[1, line[x, 1]] | tables[2, line[x, 2]]
                windows[person, y, x] = cloth if marks[x] == label else MIDDLE * 0x01010101
    return windows.view(np.uint8).reshape(count, size, size, 4)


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
def band_weights(labels: np.ndarray, lowest: int, highest: int, bands: int) -> np.ndarray:
    """(people, bands, cells): each cell's share of each band of the region with these labels. Cells are 8 x 8."""
    count, height, width = labels.shape
    columns = width // 8
    weights = np.zeros((count, bands + 1, height // 8 * columns), np.float32)
    inside, areas = np.empty(height * width, np.uint8), np.empty(height, np.float32)
    words = inside.view(np.uint64).reshape(height, columns)
    for person in range(count):
        marks, own = labels[person].ravel(), weights[person]
        for index in range(len(marks)):
            inside[index] = (marks[index] >= np.uint8(lowest)) & (marks[index] <= np.uint8(highest))
        for y in range(height):
            total = np.uint64(0)
            for column in range(columns):
                total += words[y, column]
            areas[y] = _byte_sum(total)
        positions, sums = _band_positions(areas, bands), np.full(bands + 1, 8, np.float32)
        for y in range(height):
            if areas[y]:
                band, lower = np.uint64(positions[y]), positions[y] - np.float32(int(positions[y]))
                sums[band] += areas[y] * (1 - lower)
                sums[band + np.uint64(1)] += areas[y] * lower
                for column in range(columns):
                    cell, pixels = np.uint64(y // 8 * columns + column), _byte_sum(words[y, column])
                    own[band, cell] += pixels - pixels * lower
                    own[band + np.uint64(1), cell] += pixels * lower
        for kept in range(bands):
            row, total_area = own[kept], sums[kept]
            for index in range(len(row)):
                row[index] /= total_area
    return weights[:, :bands]


@compiled
def _byte_sum(word: np.uint64) -> np.float32:
    """The product gathers all eight bytes in the top one."""
    return np.float32(np.int32(word * np.uint64(0x0101010101010101) >> np.uint64(56)))


@compiled
def pooled(weights: np.ndarray, grids: np.ndarray) -> np.ndarray:
    """(people, bands, cells) times (people, cells, features) bytes. Most weights are 0."""
    count, bands, cells = weights.shape
    result = np.zeros((count, bands, grids.shape[2]), np.float32)
    for person in range(count):
        for band in range(bands):
            total = result[person, band]
            for cell in range(cells):
                weight = weights[person, band, cell]
                if weight:
                    features = grids[person, cell]
                    for index in range(len(total)):
                        total[index] += weight * np.float32(features[index])
    return result


@compiled
def _sum_in_bands(rows: np.ndarray, areas: np.ndarray, result: np.ndarray) -> None:
    """One person's (rows, bins) histograms into a (bands, bins) `result`, as square roots of shares."""
    bands = len(result)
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
            result[band, index] = np.sqrt(counts[band, index] / totals[band])


@compiled
def palettes(
    lab: np.ndarray, labels: np.ndarray, member: np.ndarray, bands: int, scales: np.ndarray, sizes: np.ndarray
) -> np.ndarray:
    """Joint histograms of sparse Lab, binned trilinearly. `scales` (people, 3, 256) places levels among the bins."""
    count, height, width, _ = lab.shape
    across, plane = sizes[2], sizes[1] * sizes[2]
    result = np.empty((count, bands, sizes[0] * plane), np.float32)
    for person in range(count):
        rows, areas = np.zeros((height // 2, sizes[0] * plane), np.float32), np.zeros(height // 2, np.float32)
        for y in range(height):
            for x in range(width):
                if member[labels[person, 2 * y, 2 * x]]:
                    areas[y // 2] += 1
                    light = scales[person, 0, lab[person, y, x, 0]]
                    red, yellow = scales[person, 1, lab[person, y, x, 1]], scales[person, 2, lab[person, y, x, 2]]
                    corner = int(light) * plane + int(red) * across + int(yellow)
                    light, red, yellow = light - np.floor(light), red - np.floor(red), yellow - np.floor(yellow)
                    for first, share in ((corner, np.float32(1) - light), (corner + plane, light)):
                        for second, part in ((first, share - share * red), (first + across, share * red)):
                            rows[y // 2, np.uint64(second)] += part - part * yellow
                            rows[y // 2, np.uint64(second + 1)] += part * yellow
        _sum_in_bands(rows, areas, result[person])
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
        _sum_in_bands(rows, areas, result[person])
    return result


@compiled
def dominant_colours(
    lab: np.ndarray, labels: np.ndarray, label: int, areas: np.ndarray, tops: np.ndarray, colours: int
) -> np.ndarray:
    """(people, colours, 4) rows of L, a, b and share, by k-means on a region's sparse Lab from row `tops` down."""
    count, height, width, _ = lab.shape
    result, points = np.zeros((count, colours, 4), np.float32), np.empty((3, height * width), np.int32)
    for person in range(count):
        if not areas[person]:
            continue
        size, marks, step = 0, labels[person], 2 if areas[person] > 500 else 1
        for inner in (True, False):  # edge pixels are part background, so they are a last resort
            for row in range(max(tops[person] // 2, 1), height):
                for column in range(1 + row % step, width, step):
                    y, x = 2 * row, 2 * column
                    if marks[y, x] == label and (
                        not inner or marks[y - 1, x] == marks[y + 1, x] == marks[y, x - 1] == marks[y, x + 1] == label
                    ):
                        for axis in range(3):
                            points[axis, size] = _AXIS_WEIGHTS[axis] * lab[person, row, column, axis]
                        size += 1
            if size >= 6:
                break
        if size:
            centres = _k_means(points[0, :size], points[1, :size], points[2, :size], colours)
            for colour in range(colours):
                for axis in range(4):
                    result[person, colour, axis] = centres[colour, axis] / (_AXIS_WEIGHTS[axis] if axis < 3 else size)
    return result


@compiled
def _k_means(light: np.ndarray, red: np.ndarray, yellow: np.ndarray, colours: int) -> np.ndarray:
    """Rows of a centre and its count. It starts from the mean, then from the points farthest from any centre."""
    centres, nearest = np.zeros((colours, 4), np.int32), np.empty(len(light), np.int32)
    centres[0, 0], centres[0, 1], centres[0, 2] = light.mean(), red.mean(), yellow.mean()
    for turn in range(4):
        nearest[:] = 2**31 - 1
        for centre in range(colours):
            if centre and not turn:
                farthest = nearest.argmax()
                centres[centre, 0], centres[centre, 1], centres[centre, 2] = (
                    light[farthest],
                    red[farthest],
                    yellow[farthest],
                )
            x, y, z = centres[centre, 0], centres[centre, 1], centres[centre, 2]
            for point in range(len(light)):  # the centre rides in the low bits, so this is a plain minimum
                distance = (light[point] - x) ** 2 + (red[point] - y) ** 2 + (yellow[point] - z) ** 2
                nearest[point] = min(nearest[point], np.int32(distance << 4 | centre))
        for centre in range(colours):
            members = x = y = z = 0
            for point in range(len(light)):
                inside = nearest[point] & 15 == centre
                members, x = members + inside, x + light[point] * inside
                y, z = y + red[point] * inside, z + yellow[point] * inside
            centres[centre, 3] = members
            if members:
                centres[centre, 0], centres[centre, 1] = round(x / members), round(y / members)
                centres[centre, 2] = round(z / members)
    return centres
