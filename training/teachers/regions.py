"""Trains a large parser on CCP, and labels the regions of the other photos with it.

The DINOv2 backbone stays frozen: tuning it on 903 frontal fashion photos would cost the
knowledge of other poses that we want it for.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import batched, count

import cv2
import numpy as np
import torch
from torch import nn
from torch.nn import functional
from transformers import AutoModel

from reid_sdk.core.labels import LABEL_IDS, LABELS
from training import ccp, photos
from training.fitting import DEVICE, PRECISION, as_batch, as_tensor, fit
from training.paths import REGIONS
from training.photos import STORED_SIZE, resized, stacked
from training.saving import in_parts, save_arrays
from training.segmentation import iou_per_class, segmentation_loss

PATCH, ROWS, COLUMNS = 14, 18, 9
LAYERS = (6, 9, 12)
_TAGGED = ("hat", "scarf", "bag")  # CCP says which photos have none, even where it has no label map
Sample = tuple[np.ndarray, np.ndarray]


class Backbone:
    @cached_property
    def model(self) -> nn.Module:
        return AutoModel.from_pretrained("facebook/dinov2-base").eval().to(DEVICE, PRECISION)  # type: ignore[no-any-return]

    @torch.no_grad()
    def __call__(self, images: list[np.ndarray]) -> torch.Tensor:
        features = []
        for some in batched(images, 8):
            batch = as_batch(stacked(list(some), (COLUMNS * PATCH, ROWS * PATCH))).to(PRECISION)
            states = self.model(batch, output_hidden_states=True).hidden_states
            tokens = [functional.layer_norm(states[layer][:, 1:], (768,)) for layer in LAYERS]
            features.append(torch.cat(tokens, dim=2))
        return torch.cat(features)


def _conv(inputs: int, outputs: int, stride: int = 1) -> nn.Module:
    return nn.Sequential(nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU())


class Decoder(nn.Module):
    """Turns patch tokens into labels, taking the exact edges from the picture."""

    def __init__(self) -> None:
        super().__init__()
        self.project = nn.Sequential(nn.Dropout(0.1), nn.Linear(768 * len(LAYERS), 192), nn.LayerNorm(192), nn.GELU())
        self.context = _conv(192, 192)
        self.expand = nn.Sequential(nn.Conv2d(192, 48 * 4, 1), nn.PixelShuffle(2))
        self.fine = _conv(3, 16, 2)
        self.middle = _conv(16, 32, 2)
        self.merge_middle = _conv(48 + 32, 32)
        self.merge_fine = _conv(32 + 16, 16)
        self.classify = nn.Conv2d(32 + 16, len(LABELS), 1)

    def forward(self, tokens: torch.Tensor, images: torch.Tensor) -> torch.Tensor:
        grid = self.project(tokens).view(-1, ROWS, COLUMNS, 192).permute(0, 3, 1, 2)
        fine = self.fine(images)
        middle = self.middle(fine)
        coarse = functional.interpolate(self.expand(grid + self.context(grid)), middle.shape[2:], mode="bilinear")
        merged = self.merge_middle(torch.cat([coarse, middle], 1))
        merged = functional.interpolate(merged, fine.shape[2:], mode="bilinear")
        return self.classify(torch.cat([merged, self.merge_fine(torch.cat([merged, fine], 1))], 1))


def _labelled(number: int) -> Sample:
    picture, labels = ccp.person(number)
    return resized(picture, (192, 384)), resized(labels, (192, 384))


def _rough_view(sample: Sample, rng: np.random.Generator) -> Sample:
    """Mirrored, tilted, blurred and often cut off at the waist or knees, as LIP's crops are."""
    image, labels = (array[: int(len(array) * min(rng.uniform(0.4, 1.3), 1)), ::-1] for array in sample)
    height, width = labels.shape
    tilt = cv2.getRotationMatrix2D((width / 2, height / 2), rng.normal(0, 9), rng.uniform(0.95, 1.2))
    image = cv2.warpAffine(image, tilt, (width, height), borderMode=cv2.BORDER_REFLECT)
    labels = cv2.warpAffine(labels, tilt, (width, height), flags=cv2.INTER_NEAREST, borderMode=cv2.BORDER_REFLECT)
    shrink = rng.uniform(0.25, 0.8)
    return resized(image, (int(width * shrink), int(height * shrink))), labels


def _train(backbone: Backbone) -> Decoder:
    decoder = Decoder()

    def losses(first: int) -> Iterator[torch.Tensor]:
        rng, samples = np.random.default_rng(0), [_labelled(number) for number in ccp.TRAINING]
        samples += [_rough_view(sample, rng) for sample in samples]
        tokens, images = backbone([image for image, _ in samples]), stacked([image for image, _ in samples])
        labels = as_tensor(stacked([labels for _, labels in samples], (STORED_SIZE[0] // 2, STORED_SIZE[1] // 2)))
        for step in count(first):
            chosen = np.random.default_rng(step).choice(len(samples), 16, replace=False).tolist()
            logits = decoder(tokens[chosen], as_batch(images[chosen]))
            yield segmentation_loss(logits.permute(0, 2, 3, 1), labels[chosen])

    fit(decoder, losses, steps=1200, rate=3e-3, name="teacher")
    return decoder


@torch.no_grad()
def _logits(backbone: Backbone, decoder: Decoder, images: list[np.ndarray]) -> torch.Tensor:
    logits = decoder(backbone(images).float(), as_batch(stacked(images)))
    return functional.interpolate(logits, scale_factor=2, mode="bilinear").cpu()


def _sound(names: np.ndarray, labels: np.ndarray, confidences: np.ndarray) -> np.ndarray:
    """Which label maps to keep. The teacher's failures are its least confident and most ragged ones."""
    ragged = (labels[:, 1:] != labels[:, :-1]).mean((1, 2)) / np.sqrt((labels > 0).mean((1, 2)) + 0.001)
    confident = confidences > np.quantile(confidences[np.char.startswith(names, "lip")], 0.25)
    return np.asarray(confident & (ragged < np.quantile(ragged, 0.9)))


def label_photos() -> None:
    torch.manual_seed(0)
    backbone = Backbone()
    decoder = _train(backbone)
    pictures, truth = zip(*(_labelled(number) for number in ccp.VALIDATION), strict=True)
    found = _logits(backbone, decoder, list(pictures)).argmax(1).numpy()
    print("The teacher's IoU on held-out photos:", iou_per_class(found, stacked(list(truth)), LABELS), flush=True)

    def label(names: Sequence[str]) -> dict[str, np.ndarray]:
        logits = _logits(backbone, decoder, [photos.picture(name) for name in names])
        for row, name in enumerate(names):
            if number := photos.ccp_number(name):
                logits[row, [LABEL_IDS[region] for region in _TAGGED if ccp.lacks(number, region)]] = -torch.inf
        confidence, labels = logits.softmax(1).max(1)
        person = labels > 0
        mean_confidence = (confidence * person).sum((1, 2)) / person.sum((1, 2)).clamp(min=1)
        return {"labels": labels.byte().numpy(), "confidences": mean_confidence.numpy()}

    names = np.array(photos.unlabelled())
    taught = in_parts("regions", names.tolist(), label)
    kept = _sound(names, taught["labels"], taught["confidences"])
    save_arrays(REGIONS, names=names[kept], labels=taught["labels"][kept])
