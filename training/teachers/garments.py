"""Labels each whole person's kinds of garment, patterns, colours, and the side from which they are seen.

SigLIP weighs each answer against its rivals. Where CCP's own tags or the shape of the label map say more, they
overrule it or join it. No prompt concerns sex, age or skin.
"""

from collections.abc import Sequence

import numpy as np

from reid_sdk_plugins.channels.siglip import picture_vectors, text_vectors
from reid_sdk_plugins.trunk import COLOURS, KINDS, PATTERNS, softmax
from training import ccp, photos
from training.fitting import DEVICE
from training.parsed import Parsed
from training.paths import GARMENTS
from training.saving import Arrays, in_parts, save_arrays
from training.teachers.outline import chances_by_shape

VIEWS = ("front", "side", "back")
_SHARPNESS = 110  # SigLIP's own scale from cosines to logits
Rivals = dict[str, tuple[str, ...]]
_LEGWEAR: Rivals = {
    "trousers": ("wearing long trousers", "wearing long pants", "wearing leggings", "wearing slacks"),
    "jeans": ("wearing long jeans", "wearing long denim jeans"),
    "shorts": ("wearing shorts", "wearing short pants", "wearing denim shorts", "wearing sports shorts"),
    "skirt": ("wearing a skirt", "wearing a short skirt and a top", "wearing a long skirt"),
    "dress": ("wearing a dress", "wearing a summer dress", "wearing a long dress"),
}
_TOPS: Rivals = {
    "coat": ("wearing a coat", "wearing a jacket", "wearing a blazer", "wearing a parka"),
    "long": ("wearing a long-sleeved shirt", "wearing a sweater", "wearing a sweatshirt"),
    "short": ("wearing a short-sleeved t-shirt", "wearing a short-sleeved shirt", "wearing a sleeveless top"),
}
_HAIR: Rivals = {
    "long": ("with long hair", "with hair down to the shoulders", "with a ponytail"),
    "short": ("with short hair", "with very short hair", "with a short haircut"),
    "covered": ("wearing a helmet", "wearing a baseball cap", "wearing a hood"),
}
_BAGS: Rivals = {
    "backpack": ("wearing a backpack", "with a rucksack on their back", "with backpack straps on both shoulders"),
    "shoulder bag": ("with a shoulder bag", "with a crossbody bag", "with a bag hanging from the shoulder"),
    "handbag": ("holding a handbag in their hand", "holding a clutch bag", "carrying a shopping bag"),
    "none": ("with empty hands", "standing", "walking"),
}
_VIEWS: Rivals = {
    "front": ("facing the camera", "seen from the front", "looking at the camera"),
    "side": ("seen from the side", "in profile", "walking past, side view"),
    "back": ("seen from behind", "with their back to the camera", "walking away, rear view"),
}
_PATTERNS = {
    "uniform": ("plain", "solid colour"),
    "horizontal": ("horizontally striped", "striped"),
    "checkered": ("checkered", "plaid"),
    "vertical": ("vertically striped", "pinstriped"),
    "dots": ("polka dot", "dotted"),
    "print": ("floral", "graphic print"),
}
_CCP_KINDS = {
    "long trousers": (25, 27, 31), "jeans": (25,), "shorts": (35, 40), "skirt": (42,), "dress": (14,),
    "coat": (4, 10, 13, 24, 46), "hat": (20,),
}  # fmt: skip


def _photo_vectors(names: Sequence[str]) -> np.ndarray:
    def look(some: Sequence[str]) -> Arrays:
        return {"vectors": picture_vectors([photos.picture(name) for name in some], DEVICE.type).astype(np.float16)}

    return in_parts("siglip", names, look)["vectors"].astype(np.float32)


def _shares(vectors: np.ndarray, rivals: Rivals, usual: tuple[float, ...] = ()) -> np.ndarray:
    """(photos, rivals). SigLIP favours some wordings, which is undone where the `usual` share of each is known."""
    prompts = [text_vectors([f"a person {text}" for text in texts], DEVICE.type).mean(0) for texts in rivals.values()]
    logits = _SHARPNESS * vectors @ np.array([prompt / np.linalg.norm(prompt) for prompt in prompts]).T
    for _ in range(20 if usual else 0):
        logits += np.log(usual / softmax(logits).mean(axis=0))
    return softmax(logits)


def _chances(vectors: np.ndarray, rivals: Rivals, usual: tuple[float, ...] = ()) -> dict[str, np.ndarray]:
    return dict(zip(rivals, _shares(vectors, rivals, usual).T, strict=True))


def _agreed(*opinions: np.ndarray) -> np.ndarray:
    """The chance that follows from the opinions' log odds, if they are not quite independent."""
    log_odds = sum(np.log((opinion + 0.02) / (1.02 - opinion)) for opinion in opinions) / len(opinions) ** 0.4
    return np.asarray(1 / (1 + np.exp(-log_odds)))


def _kinds(people: Parsed, rows: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    legs, tops = _chances(vectors, _LEGWEAR), _chances(vectors, _TOPS)
    hair, bags = _chances(vectors, _HAIR, (0.35, 0.5, 0.15)), _chances(vectors, _BAGS, (0.06, 0.17, 0.17, 0.6))
    shape = chances_by_shape(people.labels[rows])
    trousers = _agreed(legs["trousers"] + legs["jeans"], shape["long trousers"])
    long_hair = _agreed(hair["long"], shape["long hair"])
    has_bag = (people.area("bag")[rows] / 0.008).clip(0, 1)
    found = {
        "long trousers": trousers,
        "jeans": trousers * legs["jeans"] / (legs["trousers"] + legs["jeans"]),
        **{
            kind: (1 - trousers) * legs[kind] / (legs["shorts"] + legs["skirt"] + legs["dress"])
            for kind in ("shorts", "skirt", "dress")
        },
        "coat": tops["coat"],
        "short sleeves": _agreed(tops["short"], shape["short sleeves"]),
        "long hair": np.where(people.from_lip[rows], long_hair * hair["long"], long_hair),  # helmets pass for hair
        "hat": (people.area("hat")[rows] / 0.004).clip(0, 1),
        "backpack": bags["backpack"] * (0.25 + 0.75 * has_bag),
        **{kind: has_bag * bags[kind] / (1 - bags["none"] + 1e-3) for kind in ("shoulder bag", "handbag")},
    }
    for row, name in enumerate(people.names[rows]):
        if number := photos.ccp_number(name):
            tags = ccp.tags(number)
            for kind, labels in _CCP_KINDS.items():
                found[kind][row] = not tags.isdisjoint(labels)
    return np.stack([found[kind] for kind in KINDS], axis=1)


def label_garments() -> None:
    people = Parsed()
    rows = np.flatnonzero(people.whole | ~people.from_lip)
    vectors = _photo_vectors(people.names[rows].tolist())
    patterns = {name: tuple(f"wearing a {word} top" for word in _PATTERNS[name]) for name in PATTERNS}
    colours = [
        {name: tuple(f"wearing {garment.format(name)}" for garment in garments) for name in COLOURS}
        for garments in (("a {} top", "a {} shirt", "a {} jacket"), ("{} pants", "{} shorts", "a {} skirt"))
    ]
    labels = {
        "kinds": _kinds(people, rows, vectors),
        "views": _shares(vectors, _VIEWS, (0.68, 0.2, 0.12)),
        "patterns": _shares(vectors, patterns),
        "colours": np.stack([_shares(vectors, rivals) for rivals in colours], axis=1),
    }
    save_arrays(GARMENTS, names=people.names[rows], **{key: one.astype(np.float16) for key, one in labels.items()})
