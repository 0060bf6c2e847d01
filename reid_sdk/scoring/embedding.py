"""One vector for each person, joined from the embeddings of all regions and channels."""

import numpy as np

from reid_sdk.core.vectors import Features, Key, Vectors, joined, unit
from reid_sdk.errors import ProfileError
from reid_sdk.profiles.registry import Registry
from reid_sdk.scoring.candidates import prepared

PLAIN_SIZE = 512


def embedding_keys(registry: Registry) -> list[Key]:
    registry.require_all_channels()
    if not registry.embeddings:
        raise ProfileError(
            f"Profile {registry.profile.name} gives no embeddings, since none of the channels that it uses for photos "
            "is compared by cosine. Use the default profile, or add such a channel."
        )
    return list(registry.embeddings)


def plain(registry: Registry, features: Features) -> np.ndarray:
    """(people, PLAIN_SIZE) unit vectors that need no gallery. Each key has a share of the columns by its size."""
    sizes = np.cumsum([0, *registry.embeddings.values()])
    widths = np.diff(sizes * PLAIN_SIZE // sizes[-1]).tolist()
    parts = {
        key: _folded(prepared(registry, key, features[key]), width)
        for key, width in zip(registry.embeddings, widths, strict=True)
        if width
    }
    return joined(parts, registry.photo_weights)


def _folded(vectors: Vectors, width: int) -> Vectors:
    """Cut into pieces of that width, which are summed. It keeps cosines as a random projection does, with no matrix."""
    sums = np.zeros((len(vectors), width), np.float32)
    for start in range(0, vectors.values.shape[1], width):
        piece = vectors.values[:, start : start + width]
        sums[:, : piece.shape[1]] += piece
    return Vectors(unit(sums), vectors.present)
