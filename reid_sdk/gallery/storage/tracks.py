"""Which rows show one stay in view: the crops of a track, and of those that continue it in a recorder's next files."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from reid_sdk.gallery.storage.sources import Source

COLUMNS = ("source", "track")


class Tracks:
    """`numbers` has a number for each row, which is below 0 for a still picture."""

    def __init__(self, people: pa.Table, videos: Iterable[Source]) -> None:
        encoded = people["source"].combine_chunks().dictionary_encode()
        in_video = people["track"].fill_null(-1).to_numpy()
        own = (encoded.indices.to_numpy().astype(np.int64) << 32) + in_video
        self.numbers = np.where(in_video < 0, -1 - np.arange(len(people)), own)
        self.ends: dict[int, tuple[int, int]] = {}
        """For each stay that crosses files, a row of its first track and a row of its last."""
        if joins := [(video.source, join) for video in videos for join in video.log.joins]:
            places = {key: place << 32 for place, key in enumerate(encoded.dictionary.to_pylist())}
            self._join({
                places[join.source] + join.earlier_track: places[source] + join.track
                for source, join in joins
                if source in places and join.source in places
            })  # fmt: skip

    def _join(self, next_of: dict[int, int]) -> None:
        numbers, firsts, places = np.unique(self.numbers, return_index=True, return_inverse=True)
        place_of = {
            int(numbers[place]): place for place in np.flatnonzero(np.isin(numbers, [*next_of, *next_of.values()]))
        }
        next_of = {old: new for old, new in next_of.items() if old in place_of and new in place_of}
        for first in next_of.keys() - set(next_of.values()):
            last = first
            while last in next_of:
                last = next_of.pop(last)
                numbers[place_of[last]] = first
            self.ends[first] = int(firsts[place_of[first]]), int(firsts[place_of[last]])
        self.numbers = numbers[places]
