"""What a call of `Gallery.add` did."""

from collections.abc import Callable
from dataclasses import dataclass, field

Progress = Callable[[int, int], None]
"""Called with the number of sources done, and their total."""
FootageProgress = Callable[[float, float], None]
"""Called with the seconds of video done, and their total."""


@dataclass
class AddReport:
    added: int = 0
    """People stored, new or read again."""
    read: int = 0
    unchanged: int = 0
    skipped: list[tuple[str, str]] = field(default_factory=list)
    """The name of each source that could not be used, and why."""
    moved: int = 0
    missing: list[str] = field(default_factory=list)
    """Stored files that have provably been deleted from the folders given. `prune` erases their people."""
    spared: list[str] = field(default_factory=list)
    """Stored files that were not found, but may be on a drive that is not mounted. `prune` leaves their people."""
    pruned: int = 0
    """People erased because their files were deleted."""
    relabelled: int = 0
    """Unchanged sources that were given a new camera, metadata or start time."""
    forgotten: int = 0
    """Files that were passed over because their people had been forgotten."""
    empty: list[str] = field(default_factory=list)
    """Sources that were read, and in which nobody was found."""
    notes: list[tuple[str, str]] = field(default_factory=list)
    """The name of each source of which a part was passed over, and which part."""

    @property
    def met_anything(self) -> bool:
        """Whether any source that the gallery can use, or already holds, was among the items."""
        counts = (self.read, self.unchanged, self.moved, self.relabelled, self.forgotten)
        return any((*counts, self.missing, self.spared))
