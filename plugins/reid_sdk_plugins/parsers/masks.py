"""Masks that another parser has already written, as PNG files."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

import reid_sdk
from reid_sdk_plugins.parsers.label_sets import REGIONS_OF, LabelSet, to_our_labels

_UNLABELLED = 255


class MaskFiles(reid_sdk.Parser):
    name = "masks"
    version = "1"

    class Options(reid_sdk.Options):
        folder: Path
        labels: LabelSet = "lip"

    @property
    def regions(self) -> set[str]:
        return set(REGIONS_OF[self.options.labels][1:])

    def side_files(self, path: str) -> list[str]:
        """For a/b/c.jpg, the first that exists of FOLDER/a/b/c.png, FOLDER/b/c.png and FOLDER/c.png."""
        parts = Path(path).absolute().with_suffix(".png").parts[1:]
        candidates = (self.options.folder.joinpath(*parts[start:]) for start in range(len(parts)))
        return [str(mask) for mask in candidates if mask.is_file()][:1]

    def parse(self, crops: Sequence[reid_sdk.Crop]) -> list[np.ndarray]:
        return [self._read(crop) for crop in crops]

    def _read(self, crop: reid_sdk.Crop) -> np.ndarray:
        if crop.path is None:
            raise reid_sdk.ImageError("the masks parser finds a mask by file name, and this picture has none")
        if not (found := self.side_files(crop.path)):
            raise reid_sdk.ImageError(f"there is no mask {Path(crop.path).stem}.png in {self.options.folder}")
        try:
            with Image.open(found[0]) as mask:
                labels = np.array(mask)  # for a palette image, these are its indices
        except (OSError, Image.DecompressionBombError) as error:
            raise reid_sdk.ImageError(f"cannot read the mask {found[0]}: {error}") from error
        if labels.ndim == 3:
            if labels.shape[2] > 2 and (labels[..., :3] != labels[..., :1]).any():
                raise reid_sdk.ImageError(
                    f"the mask {found[0]} holds colours; save it as a palette or grey PNG of labels"
                )
            labels = labels[..., 0]
        labels = np.where(labels == _UNLABELLED, 0, labels)
        if labels.max() >= len(REGIONS_OF[self.options.labels]):
            raise reid_sdk.ImageError(
                f"the mask {found[0]} has label {labels.max()}, which {self.options.labels} lacks"
            )
        if crop.box:
            left, top, right, bottom = crop.box
            if right > labels.shape[1] or bottom > labels.shape[0]:
                raise reid_sdk.ImageError(f"the mask {found[0]} is smaller than its picture")
            labels = labels[top:bottom, left:right]
        return to_our_labels(labels, self.options.labels)
