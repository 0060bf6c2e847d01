"""The two paper profiles on Market-1501, and paper 2's three ablation tables."""

from collections.abc import Iterator
from typing import Any

import reid_sdk
from benchmarks.shared import MARKET, split_argument, table
from reid_sdk import Profile

Experiment = tuple[str, Profile, str]
"""Its name, its profile, and the published rank-1 / rank-10 / mAP."""

SAE = Profile.load("paper-sae")
BASE_WEIGHTS = (0.13, 0.13, 0.13, 0.31, 0.3)


def _variant(weights: tuple[float, ...] = BASE_WEIGHTS, smoothing: int = 1, smooth_at: int = 256) -> Profile:
    names = ("L", "a", "b", "d", "sae")
    channels: dict[str, Any] = {name: {"weight": float(weight)} for name, weight in zip(names, weights, strict=True)}
    channels["L"]["options"] = {"smoothing": smoothing, "smooth_at": smooth_at}
    return SAE.updated({"channels": channels})


def profiles() -> Iterator[Experiment]:
    yield "`paper-lbp`", Profile.load("paper-lbp"), "91 / 96 / 25.2"
    yield "`paper-sae`", SAE, "92.9 / 96 / 25.4"


def smoothing() -> Iterator[Experiment]:
    yield "none", _variant(), "91 / 96 / 25"
    yield "length 11, on 64 bins", _variant(smoothing=11, smooth_at=64), "78.7 / 91.2 / 21.2"
    for length, published in {
        5: "91.1 / 95.9 / 24.9",
        7: "91 / 96 / 24.7",
        9: "91 / 95.7 / 24.4",
        11: "91.9 / 96 / 25.3",
        17: "89.3 / 95.3 / 23.7",
    }.items():
        yield f"length {length}, on 256 bins", _variant(smoothing=length), published


def channel_weights() -> Iterator[Experiment]:
    for weights, published in {
        BASE_WEIGHTS: "91 / 96 / 25",
        (0.15, 0.15, 0.15, 0.3, 0.25): "90 / 96 / 24.6",
        (0.1, 0.1, 0.1, 0.3, 0.4): "87.6 / 95 / 21.8",
        (0, 0, 0, 1, 0): "76 / 91 / 18",
        (0.24, 0.23, 0.23, 0, 0.3): "84.5 / 95 / 19",
        (0.5, 0, 0, 0.2, 0.3): "82.6 / 94 / 15.2",
        (0.2, 0.1, 0.1, 0.3, 0.3): "92.5 / 96 / 25.1",
        (0.3, 0.1, 0.1, 0.2, 0.3): "93.2 / 96 / 24.3",
        (0.25, 0.15, 0.15, 0.15, 0.3): "93.1 / 96 / 24.2",
        (0.2, 0.05, 0.05, 0.4, 0.3): "92.1 / 96 / 24.7",
    }.items():
        yield ", ".join(map(str, weights)), _variant(weights), published
    yield "0.2, 0.1, 0.1, 0.3, 0.3, smoothed", SAE, "92.9 / 96 / 25.4"


def region_weights() -> Iterator[Experiment]:
    for (upper, pants, hair, boots), published in {
        (8, 6, 3, 2): "91 / 96 / 25",
        (10, 6, 3, 2): "88.3 / 95.2 / 22.1",
        (8, 4, 1, 1): "90.6 / 96 / 24.4",
        (8, 2, 1, 1): "89.5 / 95 / 22.7",
        (6, 2, 1, 1): "88.6 / 94.9 / 22.4",
        (1, 1, 1, 1): "81.8 / 90.8 / 16.4",
    }.items():
        regions = {"upper_clothes": upper, "pants": pants, "hair": hair, "gloves": boots, "shoes": 2 * boots}
        yield f"{upper}, {pants}, {hair}, {boots}", _variant().updated({"regions": regions}), published


def main() -> None:
    split = split_argument(__doc__)

    def row(experiment: Experiment) -> list[str]:
        name, profile, published = experiment
        results = reid_sdk.evaluate(MARKET, profile, split=split).protocols
        ours = (results[protocol] for protocol in ("all-gallery", "standard"))
        return [name, published, *(f"{one.rank1:.1f} / {one.rank10:.1f} / {one.map:.1f}" for one in ours)]

    for title, varied, experiments in (
        ("The paper profiles", "Profile", profiles()),
        ("Smoothing of L", "Filter", smoothing()),
        ("Channel weights", "L, a, b, d, texture", channel_weights()),
        ("Region weights", "Upper clothes, pants, hair, each shoe", region_weights()),
    ):
        table(title, (varied, "Published", "All-gallery", "Standard"), map(row, experiments))


if __name__ == "__main__":
    main()
