"""What `evaluate` finds. Accuracies are in percent."""

from itertools import groupby

from pydantic import BaseModel, ConfigDict, Field


class _Figures(BaseModel):
    model_config = ConfigDict(frozen=True, serialize_by_alias=True)


class Accuracy(_Figures):
    rank1: float
    rank5: float
    rank10: float
    map: float = Field(serialization_alias="mAP")
    queries: int
    """Those with a true match under this protocol; the rest are not counted."""


class TextAccuracy(Accuracy):
    """A description that is refused counts as a miss."""

    accepted: float


class Gain(_Figures):
    """Points gained, with a 95% paired interval."""

    points: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.points:+.1f} ({self.low:+.1f} to {self.high:+.1f})"


class Ablation(_Figures):
    """What one channel adds, under `protocol`, which is "descriptions" for search by description."""

    channel: str
    protocol: str
    without: Accuracy
    rank1_gain: Gain
    map_gain: Gain


class Threshold(_Figures):
    """A `compare` score above `score` says "same person". The rates are fractions, measured on this data set."""

    score: float
    false_match_rate: float
    true_match_rate: float


class Evaluation(_Figures):
    profile: str
    queries: int
    gallery: int
    protocols: dict[str, Accuracy]
    """Under "standard" and "all-gallery". One that leaves no query a true match is absent."""
    descriptions: TextAccuracy | None = None
    threshold: Threshold | None = None
    ablation: list[Ablation] = []

    def __str__(self) -> str:
        lines = [f"Profile {self.profile}: {self.queries:,} queries, {self.gallery:,} gallery images", ""]
        lines.append(f"{'protocol':<14}{'rank-1':>8}{'rank-5':>8}{'rank-10':>9}{'mAP':>7}")
        rows = self.protocols | ({"descriptions": self.descriptions} if self.descriptions else {})
        lines += [f"{name:<14}{a.rank1:8.1f}{a.rank5:8.1f}{a.rank10:9.1f}{a.map:7.1f}" for name, a in rows.items()]
        if text := self.descriptions:
            lines += ["", f"Of {text.queries:,} descriptions, {text.accepted:.1f}% were accepted. The rest are misses."]
        for protocol, ablations in groupby(self.ablation, lambda one: one.protocol):
            lines += ["", f"What each channel adds ({protocol} protocol, 95% intervals)"]
            lines.append(f"{'without':<14}{'rank-1':>8}{'mAP':>7}   {'rank-1 gain':<24}mAP gain")
            lines += [
                f"{a.channel:<14}{a.without.rank1:8.1f}{a.without.map:7.1f}   {a.rank1_gain!s:<24}{a.map_gain}"
                for a in ablations
            ]
        if threshold := self.threshold:
            lines += [
                "",
                (
                    f"Same-person threshold for compare: {threshold.score:.3f} "
                    f"accepts {threshold.false_match_rate:.2%} "
                    f"of different people and {threshold.true_match_rate:.0%} of true pairs."
                ),
            ]
        return "\n".join(lines)
