"""One vector for each person, joined from the embeddings of all regions and channels."""

from collections.abc import Mapping

import numpy as np

from reid_sdk.core.vectors import Features, Key, unit
from reid_sdk.errors import ProfileError
from reid_sdk.profiles.registry import Registry


def embedding_keys(registry: Registry) -> list[Key]:
    registry.require_all_channels()
    if not registry.embeddings:
        raise ProfileError(
            f"Profile {registry.profile.name} gives no embeddings, since none of the channels that it uses for photos "
            "is compared by cosine. Use the default profile, or add such a channel."
        )
    return list(registry.embeddings)


def joined(features: Features, weights: Mapping[Key, float]) -> np.ndarray:
    """Unit vectors whose cosine is the weighted mean of their parts' cosines, where both show every part."""
    parts = [one.values * (one.present[:, None] * np.float32(weights[key] ** 0.5)) for key, one in features.items()]
    return unit(np.hstack(parts))
