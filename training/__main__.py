"""Builds every shipped weight from public data. Run it again after an interruption, and it goes on from there."""

import argparse
from collections.abc import Callable

import cv2

from training import banded, latent_space, sae, shared
from training.paths import CCP, GARMENTS, LIP, REGIONS
from training.teachers.garments import label_garments
from training.teachers.regions import label_photos

_TEACHERS = {REGIONS: label_photos, GARMENTS: label_garments}
_PARTS: dict[str, Callable[[], None]] = {
    "trunk": shared.build,
    "sae": sae.build,
    "banded": banded.build,
    "figure": latent_space.draw,
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m training", description=__doc__)
    parser.add_argument("parts", nargs="*", choices=_PARTS, help="build only these")
    parser.add_argument("--teach", action="store_true", help="label the photos again, in place of the committed labels")
    arguments = parser.parse_args()
    if missing := [str(folder) for folder in (CCP / "photos", CCP / "annotations", LIP) if not folder.is_dir()]:
        parser.error(f"There is no {' or '.join(missing)}. docs/method/training.md says where to get the data.")

    cv2.setNumThreads(1)
    for labels, teach in _TEACHERS.items():
        if arguments.teach or not labels.exists():
            teach()
    for part in arguments.parts or _PARTS:
        _PARTS[part]()


if __name__ == "__main__":
    main()
