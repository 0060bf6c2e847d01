"""The regions of a person, and their numbers in a label map."""

LABELS = (
    "background", "hat", "hair", "face", "sunglasses", "scarf", "upper_clothes",
    "gloves", "arms", "pants", "legs", "socks", "shoes", "bag",
)  # fmt: skip
LABEL_IDS = {name: index for index, name in enumerate(LABELS)}

BODY = "body"
REGIONS = (*LABELS[1:], BODY)
SKIN_REGIONS = frozenset({"face", "arms", "legs"})

CROP_WIDTH, CROP_HEIGHT = CROP_SIZE = (64, 128)
