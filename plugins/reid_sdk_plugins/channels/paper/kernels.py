"""The hot loops of the papers' channels."""

import numpy as np

from reid_sdk import compiled


@compiled
def region_histograms(values: np.ndarray, labels: np.ndarray, members: np.ndarray, bins: int) -> np.ndarray:
    """(regions, people, bins) counts of `values`. `members` is (regions, labels)."""
    counts = np.zeros((len(members), len(values), bins), np.int32)
    for person in range(len(values)):
        by_label = np.zeros((members.shape[1], bins), np.int32)
        for y in range(labels.shape[1]):
            for x in range(labels.shape[2]):
                if labels[person, y, x]:
                    by_label[labels[person, y, x], values[person, y, x]] += 1
        for region in range(len(members)):
            for label in range(members.shape[1]):
                if members[region, label]:
                    for index in range(bins):
                        counts[region, person, index] += by_label[label, index]
    return counts


@compiled
def stretch(histograms: np.ndarray) -> np.ndarray:
    """Paper 1's Algorithm 1, on each row of 64 bins."""
    stretched = histograms.copy()
    for bins in stretched:
        average = bins.mean()
        for index in range(64):
            if bins[index] < average:
                bins[index] = 0
        average, peak = bins.mean(), bins.argmax()
        for step in (1, -1):
            for index in range(peak + step, 64 if step > 0 else -1, step):
                if bins[index] > average:
                    excess = 0.5 * (bins[index] - average)
                    bins[index] -= excess
                    for neighbour in range(index + step, index + 5 * step, step):
                        if 0 <= neighbour < 64:
                            bins[neighbour] += 0.25 * excess
        occupied = np.flatnonzero(bins)
        if len(occupied) > 2:
            bins[occupied[0]] = bins[occupied[-1]] = 0
    return stretched


@compiled
def lbp_histograms(
    grey: np.ndarray, labels: np.ndarray, members: np.ndarray, bin_of: np.ndarray, contour: bool
) -> np.ndarray:
    """(regions, people, 36) counts of LBP codes. Both arrays carry a border of one pixel."""
    counts = np.zeros((len(members), len(grey), bin_of.max() + 1), np.int32)
    regions_of = np.zeros(members.shape[1], np.int64)  # a bit per region
    for region in range(len(members)):
        for label in range(members.shape[1]):
            regions_of[label] |= np.int64(members[region, label]) << region
    for person in range(len(grey)):
        for y in range(1, grey.shape[1] - 1):
            for x in range(1, grey.shape[2] - 1):
                within = regions_of[labels[person, y, x]]
                if not within:
                    continue
                code, surrounded = 0, within
                for dy, dx in ((-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1)):
                    code = 2 * code + (grey[person, y + dy, x + dx] > grey[person, y, x])
                    surrounded &= regions_of[labels[person, y + dy, x + dx]]
                counted, region = within & ~surrounded if contour else surrounded, 0
                while counted:
                    counts[region, person, bin_of[code]] += counted & 1
                    counted, region = counted >> 1, region + 1
    return counts


@compiled
def intersections(queries: np.ndarray, gallery: np.ndarray) -> np.ndarray:
    """Histogram intersection of (q, bins) with (bins, n), in blocks that stay in the cache."""
    totals = np.zeros((len(queries), gallery.shape[1]), np.float32)
    for start in range(0, gallery.shape[1], 512):
        block = np.ascontiguousarray(gallery[:, start : start + 512])
        for query in range(len(queries)):
            total = np.zeros(block.shape[1], np.float32)
            for index in range(len(block)):
                level = queries[query, index]
                for column in range(len(total)):
                    total[column] += min(level, block[index, column])
            for column in range(len(total)):
                totals[query, start + column] = min(total[column], np.float32(1))
    return totals
