"""Settings for a process that is all ours. The library never applies them to a host's."""

import gc

_RECYCLED_BYTES = 30_000_000
"""Once it has freed so large a block, glibc reuses smaller ones instead of asking the kernel for fresh pages."""


def recycle_memory() -> None:
    gc.set_threshold(200_000)  # importing makes many objects and no garbage
    bytes(_RECYCLED_BYTES)
