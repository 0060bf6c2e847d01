"""The shared network: most of MobileNetV4 as its trunk, and a small head for each job."""

from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from reid_sdk_plugins.channels.appearance import BANDS, FEATURE_FLOOR, WIDTH, by_region
from reid_sdk_plugins.parsers.builtin import CLASSES
from reid_sdk_plugins.trunk import COLOURS, HEADCOUNTS, KINDS, PATTERNS
from training import backbone
from training.backbone import Residual, conv
from training.export import doubled

UNIT = 52
"""The levels of the input that make 1."""
_BAND_SIZE = 40
_REGION_WEIGHTS = {"body": 0.6, "upper_clothes": 0.2, "pants": 0.12, "shoes": 0.04, "hair": 0.04}
_LARGEST_ACTIVATION = 12  # left alone, a few grow a hundred times larger, and take up the whole 8-bit range


def _padded(outputs: int) -> int:
    """onnxruntime's fast convolution wants eight outputs at a time."""
    return -(-outputs // 8) * 8


class Outputs(NamedTuple):
    """As `reid_sdk_plugins.trunk.Heads`."""

    regions: torch.Tensor
    appearance: torch.Tensor
    cloth: torch.Tensor
    person: torch.Tensor


def by_square(logits: torch.Tensor, classes: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """The region head's output and (n, 64, 32) classes, both laid out as the head gives its squares."""
    squares = logits.permute(0, 2, 3, 1).unflatten(3, (2, 2, -1))[..., : len(CLASSES)]
    return squares, classes.view(-1, 32, 2, 16, 2).transpose(2, 3)


class Features(NamedTuple):
    """What the heads read: a vector for every 4, 8 and 16 pixels, and the last two merged."""

    fine: torch.Tensor
    shallow: torch.Tensor
    deep: torch.Tensor
    merged: torch.Tensor


class Deepening(nn.Module):
    """Layers of the region head that no other head reads. They start out changing nothing."""

    def __init__(self) -> None:
        super().__init__()
        self.deep = conv(96 + 128, 96, relu=False)
        self.merged = Residual(conv(96, 64, 3), conv(64, 96, relu=False))
        for gains in ("deep.1.weight", "merged.1.1.weight"):
            nn.init.zeros_(self.get_parameter(gains))

    def forward(self, features: Features) -> torch.Tensor:
        return self.merged(features.merged + doubled(self.deep(features.deep)))  # type: ignore[no-any-return]


class Bands(nn.Module):
    """What the appearance channel does with the grid of features: pool it in bands, and project those."""

    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.BatchNorm1d(sum(BANDS.values()) * WIDTH, affine=False)
        self.matrix = nn.Parameter(torch.randn(sum(BANDS.values()), WIDTH, _BAND_SIZE) / WIDTH**0.5)

    def forward(self, grid: torch.Tensor, pooling: torch.Tensor) -> torch.Tensor:
        """One vector a person, whose dot products are the weighted cosines of the regions."""
        pooled = ((pooling @ grid.flatten(1, 2)).float() + FEATURE_FLOOR).sqrt()
        bands = (self.norm(pooled.flatten(1)).view_as(pooled).transpose(0, 1) @ self.matrix).transpose(0, 1)
        embeddings, shown = by_region(bands.float()), by_region(pooling)
        return torch.cat([
            functional.normalize(embeddings[region]) * (shown[region].sum(1, keepdim=True) > 0.5) * weight**0.5
            for region, weight in _REGION_WEIGHTS.items()
        ], 1)  # fmt: skip

    def projection(self) -> dict[str, np.ndarray]:
        mean, variance = (self.norm.get_buffer(name).view(-1, WIDTH) for name in ("running_mean", "running_var"))
        return {
            "bands mean": mean.cpu().numpy(),
            "bands matrix": (self.matrix.detach() / (variance + 1e-5).sqrt()[..., None]).cpu().numpy(),
        }


class Network(nn.Module):
    """It reads patches of 4 x 4 pixels."""

    def __init__(self) -> None:
        super().__init__()
        _, shallow, middle, deep = backbone.stages(strides=(2, 1))
        # Two layers on patches stand in for MobileNet's first stage, at a fifth of its cost.
        self.stem = nn.Sequential(conv(96, 64), conv(64, 32))
        self.shallow, self.middle, self.deep = shallow, middle, backbone.keeping(deep, (0, 3, 4, 5))
        self._rescale_pretrained()

        self.descend = conv(96 + 128, 96)
        self.lateral = conv(64, 96, relu=False)
        self.refine = Residual(conv(96, 96, 3, groups=96), conv(96, 96, relu=False))
        self.deepening = Deepening()
        self.enlarge = conv(96, 32)
        self.regions = nn.Sequential(conv(32, 32, 3), nn.Conv2d(32, _padded(4 * len(CLASSES)), 1))
        self.appearance_deep = conv(96 + 128, WIDTH, relu=False)
        self.appearance_shallow = conv(64, WIDTH, relu=False)
        self.cloth = nn.Sequential(conv(96, 64), nn.Conv2d(64, _padded(len(PATTERNS) + len(COLOURS)), 1))
        self.person_cells = conv(96 + 128, 192)
        self.person = nn.Conv2d(192, _padded(len(KINDS) + len(HEADCOUNTS)), 1)
        self.bands = Bands()

    def _rescale_pretrained(self) -> None:
        """Neither change alters a result, since whatever they touch is normalised afterwards."""
        for block in (*self.middle, *self.deep):  # the sums of these blocks would be too large for 8 bits
            for parameter in block[-1][1].parameters():
                parameter.data /= 8
        # Larger weights turn more slowly. At the rate that the heads need, ImageNet is forgotten in 1,000 steps.
        for kernel in (*self.shallow.parameters(), *self.middle.parameters(), *self.deep.parameters()):
            if kernel.ndim == 4 and kernel.shape[1] > 1:
                kernel.data *= 4

    def features(self, patches: torch.Tensor) -> Features:
        fine = self.stem(patches)
        shallow = self.shallow(fine)
        middle = self.middle(shallow)
        deep = torch.cat([middle, self.deep(middle)], 1)
        return Features(fine, shallow, deep, self.refine((self.lateral(shallow) + doubled(self.descend(deep))).relu()))

    def parse(self, features: Features) -> torch.Tensor:
        return self.regions(features.fine + doubled(self.enlarge(self.deepening(features))))  # type: ignore[no-any-return]

    def forward(self, patches: torch.Tensor) -> tuple[Outputs, torch.Tensor]:
        """The heads' outputs, and by how much the activations are too large."""
        _, shallow, deep, merged = features = self.features(patches)
        outputs = Outputs(
            self.parse(features),
            (self.appearance_shallow(shallow) + doubled(self.appearance_deep(deep))).relu().permute(0, 2, 3, 1),
            self.cloth(merged).permute(0, 2, 3, 1),
            self.person(functional.adaptive_avg_pool2d(self.person_cells(deep), 1)).flatten(1),
        )
        return outputs, (deep.abs() - _LARGEST_ACTIVATION).relu().mean()

    def shipped(self, patches: torch.Tensor) -> Outputs:
        return self.forward(patches)[0]
