"""Photo search on Market-1501 and on two unlike cameras, beside OSNet x0.25."""

import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import cv2
import numpy as np

import reid_sdk
from benchmarks.shared import DATA, MARKET, OSNET, split_argument, table
from reid_sdk import Evaluation, Profile
from reid_sdk.evaluation.datasets import Dataset, Split

DEFAULT = Profile.load("default")
PEER = Profile.model_validate({"channels": {"onnx": {"options": {"path": str(OSNET), "size": [256, 128]}}}})
RAW = {"scoring": {"calibrate": False}}
SYSTEMS = {
    "`default`": DEFAULT,
    "`default`, no calibration": DEFAULT.updated(RAW),
    "OSNet, as shipped": PEER.updated(RAW),
    "OSNet with our calibration": PEER,
}
# A colour filter, its strength, gamma, and a blur's width and height. Training draws neither filters nor such blurs.
CAMERAS = {
    "1": ((255, 150, 40), 0.55, 0.65, (3, 3)),
    "2": ((50, 120, 255), 0.5, 1.5, (1, 5)),
    "3": ((90, 255, 110), 0.45, 1.25, (2, 2)),
    "4": ((255, 80, 220), 0.45, 0.8, (5, 1)),
    "5": ((255, 240, 60), 0.55, 1.7, (4, 4)),
    "6": ((60, 240, 255), 0.5, 0.55, (2, 4)),
}


def refilm(picture: np.ndarray, camera: str) -> np.ndarray:
    colour, strength, gamma, blur = CAMERAS[camera]
    filtered = np.diag(np.full(3, 1 - strength)) + strength * np.outer(np.divide(colour, 255), (0.3, 0.59, 0.11))
    curve = np.rint(np.linspace(0, 1, 256) ** gamma * 255).astype(np.uint8)
    return cv2.LUT(cv2.transform(cv2.blur(picture, blur), filtered), curve)


def write_refilmed(target: Path, split: Split) -> None:
    data = Dataset.load(MARKET, split)
    for path, camera in zip(map(Path, data.paths), data.labels.cameras, strict=True):
        (target / path.parent.name).mkdir(parents=True, exist_ok=True)
        picture = refilm(np.asarray(cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)), camera)
        cv2.imwrite(str(target / path.parent.name / path.name), picture[..., ::-1])


def two_cameras() -> Iterator[list[object]]:
    for system, profile in SYSTEMS.items():
        standard = reid_sdk.evaluate(DATA / "two-cameras.csv", profile).protocols["standard"]
        yield [system, standard.rank1, standard.rank10, standard.map]


def main() -> None:
    split = split_argument(__doc__)

    @cache
    def result(system: str, rerank: bool = False, cameras_known: bool = True) -> Evaluation:
        return reid_sdk.evaluate(MARKET, SYSTEMS[system], split=split, rerank=rerank, cameras_known=cameras_known)

    def accuracy() -> Iterator[list[object]]:
        for system, profile in SYSTEMS.items():
            runs = {system: result(system)}
            if profile.scoring.calibrate:
                runs[f"{system}, re-ranked"] = result(system, rerank=True)
                runs[f"{system}, cameras unknown"] = result(system, cameras_known=False)
            for name, run in runs.items():
                standard, everything = run.protocols["standard"], run.protocols["all-gallery"]
                yield [name, standard.rank1, standard.rank10, standard.map, everything.rank1, everything.map]

    def robustness(refilmed: Path) -> Iterator[list[object]]:
        for system, profile in SYSTEMS.items():
            before = result(system).protocols["standard"]
            after = reid_sdk.evaluate(refilmed, profile, split=split, cache=False).protocols["standard"]
            yield [system, after.rank1, after.map, f"{1 - after.map / before.map:.0%}"]

    headings = ("System", "Rank-1", "Rank-10", "mAP", "All-gallery rank-1", "All-gallery mAP")
    table("Accuracy, standard protocol unless named", headings, accuracy())
    table("Two unlike cameras, standard protocol", headings[:4], two_cameras())
    with_edges = DEFAULT.updated({"channels": {"edges": {"regions": ["body"]}}})
    ablation = reid_sdk.evaluate(MARKET, with_edges, split=split, ablate=True).ablation
    table(
        "What each channel adds to `default` with `edges`, standard protocol",
        ("Without", "Rank-1", "mAP", "Rank-1 gain", "mAP gain"),
        ([f"`{one.channel}`", one.without.rank1, one.without.map, one.rank1_gain, one.map_gain] for one in ablation),
    )
    thresholds = (
        reid_sdk.evaluate(MARKET, split=split, false_match_rate=rate).threshold for rate in (1e-2, 1e-3, 1e-4)
    )
    table(
        "Thresholds for `compare`",
        ("Score", "Different people accepted", "True cross-camera pairs accepted"),
        (
            [f"{one.score:.3f}", f"{one.false_match_rate:.2%}", f"{one.true_match_rate:.0%}"]
            for one in thresholds
            if one
        ),
    )
    with tempfile.TemporaryDirectory() as scratch:
        write_refilmed(Path(scratch), split)
        table("Refilmed, standard protocol", ("System", "Rank-1", "mAP", "mAP lost"), robustness(Path(scratch)))


if __name__ == "__main__":
    main()
