"""Re-ranking by shared neighbours, within a query's best candidates only."""

import numpy as np

CANDIDATES = 300
WEIGHT = 0.6
_NEIGHBOURS = 16
_EXPANSION = 4
_SHARPNESS = 4.0


def neighbour_overlap(to_query: np.ndarray, among: np.ndarray) -> np.ndarray:
    """How much each candidate's reciprocal neighbours overlap the query's, in [0, 1].

    `to_query` is (n,) and `among` (n, n), both similarities.
    """
    similarity = np.ones((len(to_query) + 1,) * 2, np.float32)
    similarity[1:, 1:] = (among + among.T) / 2
    similarity[0, 1:] = similarity[1:, 0] = to_query
    ordered = np.sort(similarity, axis=1)

    def nearest(count: int) -> np.ndarray:
        # In a small gallery everyone would be everyone's neighbour.
        return np.asarray(similarity >= ordered[:, [-min(count, len(similarity) // 8 + 1)]])

    near = nearest(_NEIGHBOURS)
    members = (near & near.T) * np.exp(_SHARPNESS * similarity)
    members /= members.sum(axis=1, keepdims=True) + np.float32(1e-12)
    closest = nearest(_EXPANSION).astype(np.float32)
    members = closest @ members / closest.sum(axis=1, keepdims=True)
    support = np.flatnonzero(members[0])
    shared = np.minimum(members[0, support], members[1:, support]).sum(axis=1)
    return np.asarray((shared / (2 - shared)).clip(0, 1), np.float32)
