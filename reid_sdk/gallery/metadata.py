"""The metadata that a gallery can be filtered by."""

import json
from collections import Counter, defaultdict
from typing import Any

from reid_sdk.gallery.storage.snapshot import Snapshot

MOST_KEYS, MOST_VALUES = 50, 200


def common_values(snapshot: Snapshot) -> dict[str, list[Any]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for mapping in snapshot.metadata[1]:
        for key, value in mapping.items():
            counts[key][json.dumps(value)] += 1  # as text, since a value may be a list
    keys = sorted(counts, key=lambda key: -counts[key].total())[:MOST_KEYS]
    return {key: list(map(json.loads, sorted(dict(counts[key].most_common(MOST_VALUES))))) for key in sorted(keys)}
