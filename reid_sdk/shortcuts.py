"""One-line forms of the `Extractor` methods. For many calls, keep an `Extractor`."""

from reid_sdk.extraction.descriptor import Descriptor
from reid_sdk.extraction.parsing import Parsing
from reid_sdk.extractor import Extractor
from reid_sdk.media.images import ImageLike
from reid_sdk.profiles.profile import ProfileLike
from reid_sdk.scoring.comparison import Comparison
from reid_sdk.scoring.description import Description


def parse(image: ImageLike, profile: ProfileLike = "default") -> Parsing:
    """Split one person's crop into regions."""
    return Extractor(profile).parse(image)


def describe(image: ImageLike | Descriptor, profile: ProfileLike = "default") -> Description:
    """Say what a person wears. `str()` of the result is a valid query."""
    return Extractor(profile).describe(image)


def compare(a: ImageLike | Descriptor, b: ImageLike | Descriptor, profile: ProfileLike = "default") -> Comparison:
    """Score two photos against each other, with no gallery."""
    return Extractor(profile).compare(a, b)
