"""Each channel of the papers against values worked out another way."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from skimage.color import rgb2lab
from toys import region_of, similarity_of, vector_of

import reid_sdk
from reid_sdk import LABEL_IDS, Colour, Pattern
from reid_sdk_plugins.channels import sae
from reid_sdk_plugins.channels.paper import colour
from reid_sdk_plugins.channels.paper.lbp import Lbp

TOP = LABEL_IDS["upper_clothes"]


def bits(word):
    return {bit for bit in range(64) if int(word[0]) >> bit & 1}


def word(*set_bits):
    return np.array([sum(1 << bit for bit in set_bits)], np.uint64)


@pytest.mark.parametrize("rgb", [(200, 30, 30), (20, 60, 180), (128, 128, 128), (240, 220, 40)])
def test_mean_colour_is_lab_on_the_8_bit_scale(rgb):
    expected = rgb2lab(np.array([[rgb]]) / 255)[0, 0] * (2.55, 1, 1) + (0, 128, 128)
    assert vector_of(colour.MeanColour(), region_of(rgb)) == pytest.approx(expected, abs=1)


def test_mean_colour_similarity_falls_to_zero_at_35():
    gallery = np.array([[100, 128, 128], [103, 132, 128], [100, 128, 163], [0, 0, 0]], np.float32)
    assert similarity_of(colour.MeanColour(), gallery[0], gallery) == pytest.approx([1, 1 - 5 / 35, 0, 0])


def test_only_prominent_bins_are_set():
    pixels = np.zeros((128, 64, 3))
    pixels[:64], pixels[64:126], pixels[126:] = (200, 30, 30), (30, 160, 30), (128, 128, 128)
    red, green = (int(rgb2lab(np.array([[rgb]]) / 255)[0, 0, 1] + 128.5) // 4 for rgb in (pixels[0, 0], pixels[70, 0]))
    # The grey rows are 1/64 of the pixels: the mean of a bin, and so under 1.5 times it.
    assert bits(vector_of(colour.BinaryHistogram("a"), region_of(pixels))) == {red, green}


def test_words_are_compared_by_and_over_or():
    gallery = np.stack([word(1, 2, 63), word(2, 63, 5, 6), word(9), word()])
    assert similarity_of(colour.BinaryHistogram("b"), word(1, 2, 63), gallery) == pytest.approx([1, 2 / 5, 0, 0])
    assert similarity_of(colour.BinaryHistogram("b"), word(), gallery)[3] == 0


def test_stretching_worked_by_hand():
    bins = np.zeros(64)
    bins[[30, 31, 50]] = 86, 42, 1
    # Bin 50 is under the mean and goes; the new mean is 2. Bin 31 gives 20 away, 5 to each of the next four.
    # Bin 32 (5) gives 1.5, bin 33 (5.375) 1.6875, bin 34 (5.796875) 1.8984375, bin 35 (6.271484375) 2.1357421875.
    expected = np.zeros(64)
    expected[31:39] = 22, 3.5, 3.6875, 3.8984375, 4.1357421875, 1.805419921875, 1.430419921875, 1.008544921875
    assert colour.stretch(bins[None])[0] == pytest.approx(expected)  # the ends, 30 and 39, are zeroed
    assert colour.stretch(bins[None, ::-1].copy())[0] == pytest.approx(expected[::-1])


def test_a_flat_region_keeps_its_one_lightness_bin():
    assert bits(vector_of(colour.Lightness(), region_of((119, 119, 119)))) <= {31, 32}
    assert vector_of(colour.Lightness(), region_of((119, 119, 119)))[0]


def test_smoothing_is_a_uniform_filter():
    counts = np.random.default_rng(0).integers(100, size=(3, 256))
    assert colour.smooth(counts, 11) == pytest.approx(ndimage.uniform_filter1d(counts.astype(float), 11))


@pytest.mark.parametrize(("white_pixels", "is_kept"), [(81, True), (82, False)])
def test_over_illumination_starts_above_one_percent(white_pixels, is_kept):
    pixels = np.full((128 * 64, 3), 200)
    pixels[:white_pixels] = 255
    assert (vector_of(colour.Exposure(), region_of(pixels.reshape(128, 64, 3))) is not None) == is_kept


@pytest.mark.parametrize("part", ["inner", "contour"])
def test_lbp_against_a_plain_reference(part):
    rng = np.random.default_rng(1)
    grey, mask = rng.integers(5, size=(128, 64)) * 50, np.zeros((128, 64), bool)
    mask[10:40, 5:30] = mask[35:60, 20:50] = True
    classes = sorted({min(int((f"{code:08b}" * 2)[turn : turn + 8], 2) for turn in range(8)) for code in range(256)})
    ring = [(0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)]
    expected = np.zeros(36)
    for y, x in np.argwhere(mask):
        if all(mask[y + dy, x + dx] for dy, dx in ring) == (part == "inner"):
            code = "".join(str(int(grey[y + dy, x + dx] > grey[y, x])) for dy, dx in ring)
            expected[classes.index(min(int((code * 2)[turn : turn + 8], 2) for turn in range(8)))] += 1
    region = region_of(grey[..., None], mask)
    assert vector_of(Lbp(part), region) == pytest.approx(expected / expected.sum())
    assert expected.sum() == (region.contour if part == "contour" else mask & ~region.contour).sum()


@given(st.integers(0, 2**32))
def test_lbp_similarity_is_histogram_intersection(seed):
    gallery = np.random.default_rng(seed).dirichlet(np.ones(36), 600).astype(np.float32)
    assert similarity_of(Lbp("inner"), gallery[0], gallery) == pytest.approx(
        np.minimum(gallery[0], gallery).sum(1), abs=1e-5
    )


def test_sae_membership_worked_by_hand():
    assert sae.membership(sae.CENTRES) == pytest.approx(np.eye(6), abs=1e-4)
    # Half-way to the first centre on the ring, the squared distances are 1, 1, and 5 - 4 cos(72 or 144 degrees) twice.
    closeness = 1 / np.array([1, 1, 3.7639, 8.2361, 8.2361, 3.7639])
    assert sae.membership(np.array([[1.0, 0]]))[0] == pytest.approx(closeness / closeness.sum(), abs=1e-4)
    assert similarity_of(sae.Sae(), np.float32([1, 0]), sae.CENTRES[:1]) == pytest.approx(1 / closeness.sum(), abs=1e-4)


@pytest.mark.parametrize(
    ("figure", "pattern"),
    [("red-plain", "uniform"), ("white-striped", "horizontal"), ("blue-pinstriped", "vertical"),
     ("red-checkered", "checkered"), ("pink-dotted", "dots")],
)  # fmt: skip
def test_the_encoder_puts_each_pattern_nearest_its_centre(figures, figure, pattern):
    assert str(Pattern(pattern)) == next(
        term.found
        for term in reid_sdk.compare(*[next(figures.glob(f"{figure}*"))] * 2, profile="paper-sae").explanation.terms
        if term.channel == "sae"
    )


def test_a_colour_word_sets_bits_around_its_level():
    # CSS red has a* = 80.1, so 208 on the 8-bit scale, in bin 52.
    assert bits(colour.BinaryHistogram("a").synthesise(Colour("red", (255, 0, 0)), "pants")) == {51, 52, 53}
