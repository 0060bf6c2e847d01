"""Pictures that go through the pipeline together, and the work on them that plugins share."""

from collections.abc import Callable, Hashable
from typing import Any, Concatenate

import numpy as np

from reid_sdk.core.monochrome import is_monochrome


def read_only(array: np.ndarray) -> np.ndarray:
    """Plugins share these arrays, so none may change them."""
    array.flags.writeable = False
    return array


class Batch:
    """`pixels` is (n, 128, 64, 3) RGB uint8."""

    def __init__(self, pixels: np.ndarray) -> None:
        self.pixels = read_only(np.ascontiguousarray(pixels).view())
        self._results: dict[Hashable, Any] = {}

    def __len__(self) -> int:
        return len(self.pixels)

    @property
    def monochrome(self) -> np.ndarray:
        """Per person, whether the picture is grey, as night-time infrared is, even if a cast tints it."""
        return read_only(self.shared(is_monochrome))

    def shared[Result](self, compute: Callable[Concatenate[np.ndarray, ...], Result], *arguments: Hashable) -> Result:
        """`compute(pixels, *arguments)`, run once for this batch however many channels and parsers ask for it."""
        if (call := (compute, *arguments)) not in self._results:
            self._results[call] = compute(self.pixels, *arguments)
        result: Result = self._results[call]
        return result
