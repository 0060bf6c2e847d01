"""Why words are ignored. Each reason completes a sentence that starts with the words."""

PERSONAL = "describes the person. Sex, age, build, skin and ethnicity are never searched by"
UNKNOWN = "is not a known word"
NOT_WORN = "is not clothing, hair or a bag"
STYLE = "is a material, size or cut that no channel in this profile measures"
DETAIL = "is too small a detail to search by"
NO_GARMENT = "needs a garment, as in 'red shirt' or 'red clothes'"
NOT_SEEN = "was not seen for certain, so it is neither asked for nor ruled out"
CARRIED = "is carried, not worn"
SOMEONE_ELSE = "describes someone else"
COVERED = "is covered by another garment"
NOT_RULED_OUT = "cannot be ruled out, since no channel tells it from other things worn there"
OUT_OF_PLACE = "is out of place"
BAD_COLOUR = "is not a colour like #1e90ff or rgb(30, 144, 255)"

WITHHELD = frozenset({PERSONAL, NO_GARMENT, NOT_SEEN, SOMEONE_ELSE, NOT_RULED_OUT, OUT_OF_PLACE, BAD_COLOUR})
"""Words that are ignored for these reasons do not reach a channel that reads free text either."""


def cannot_find(parser: str) -> str:
    return f"is a region that parser '{parser}' cannot find"


def cannot_judge(region: str) -> str:
    return f"is something that no channel in this profile can judge for {region}"
