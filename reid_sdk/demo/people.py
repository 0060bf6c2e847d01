"""The sixteen people of the demo, and what each wears."""

from reid_sdk.figures import Outfit, Rgb

_CLOTH: dict[str, Rgb] = {
    "white": (244, 244, 242), "black": (26, 26, 30), "grey": (128, 128, 130), "red": (245, 22, 22),
    "blue": (40, 85, 190), "navy": (28, 40, 92), "green": (40, 145, 70), "yellow": (240, 210, 45),
    "orange": (240, 128, 30), "purple": (122, 54, 165), "pink": (244, 150, 185), "brown": (112, 72, 42),
    "beige": (214, 192, 152),
}  # fmt: skip
_PATTERN_NAMES = {
    "plain": "plain",
    "checkered": "checkered",
    "horizontal": "striped",
    "vertical": "pinstriped",
    "dots": "dotted",
}
_PEOPLE = (
    # top, pattern, bottom, other features
    ("white", "checkered", "navy", ""),
    ("red", "plain", "black", ""),
    ("white", "plain", "black", "sleeves"),
    ("red", "checkered", "grey", "sleeves"),
    ("red", "plain", "blue", "hat"),
    ("blue", "plain", "beige", "shorts"),
    ("white", "horizontal", "red", ""),
    ("green", "plain", "brown", "bag sleeves"),
    ("yellow", "plain", "navy", "shorts hat"),
    ("black", "plain", "grey", "sleeves"),
    ("purple", "plain", "white", "bag"),
    ("pink", "dots", "black", "shorts"),
    ("blue", "vertical", "black", "sleeves"),
    ("orange", "plain", "green", ""),
    ("green", "checkered", "beige", ""),
    ("grey", "plain", "blue", "bag"),
)


def _outfit(top: str, pattern: str, bottom: str, features: str) -> Outfit:
    return Outfit(
        _CLOTH[top], _CLOTH[bottom], pattern,
        accent=_CLOTH["white" if pattern == "vertical" else "black"],
        hat=_CLOTH["blue"] if "hat" in features else None,
        bag=_CLOTH["brown" if top != "green" else "black"] if "bag" in features else None,
        long_sleeves="sleeves" in features, shorts="shorts" in features,
    )  # fmt: skip


OUTFITS = {
    f"{top}-{_PATTERN_NAMES[pattern]}-top_{bottom}-pants": _outfit(top, pattern, bottom, features)
    for top, pattern, bottom, features in _PEOPLE
}
"""By a name that says what each is."""
