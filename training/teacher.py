"""Train the teacher parser on CCP, then label CCP's other photos and the LIP crops with it.

The DINOv2 backbone stays frozen: tuning it on 903 frontal fashion photos would cost the
knowledge of other poses that we want it for.
"""

from collections.abc import Iterator
from itertools import islice

import cv2
import numpy as np
import torch
from torch import nn
from torch.nn import functional
from transformers import AutoModel

from reid_sdk.core.labels import LABELS
from training import ccp
from training.fitting import PRECISION, as_batch, fit
from training.paths import LIP, WORK
from training.segmentation import iou_per_class, segmentation_loss

PATCH, ROWS, COLUMNS = 14, 18, 9
STORED_SIZE = (96, 192)
LAYERS = (6, 9, 12)
Sample = tuple[np.ndarray, np.ndarray]


class Backbone:
    def __init__(self) -> None:
        self.model = AutoModel.from_pretrained("facebook/dinov2-base").eval().to(PRECISION)

    @torch.no_grad()
    def __call__(self, images: list[np.ndarray]) -> torch.Tensor:
        size = (COLUMNS * PATCH, ROWS * PATCH)
        features = []
        for start in range(0, len(images), 16):
            batch = np.stack([_resize(image, size) for image in images[start : start + 16]])
            states = self.model(as_batch(batch).to(PRECISION), output_hidden_states=True).hidden_states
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


def _resize(image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    if image.ndim == 2:
        return cv2.resize(image, size, interpolation=cv2.INTER_NEAREST_EXACT)
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if len(image) > size[1] else cv2.INTER_CUBIC)


def _stack(images: list[np.ndarray], size: tuple[int, int] = STORED_SIZE) -> np.ndarray:
    return np.stack([_resize(image, size) for image in images])


def _labelled(number: int) -> Sample:
    picture, labels = ccp.person(number)
    return _resize(picture, (192, 384)), _resize(labels, (192, 384))


def _rough_view(sample: Sample, rng: np.random.Generator) -> Sample:
    """Mirrored, tilted, blurred and often cut off at the waist or knees, as LIP's crops are."""
    image, labels = (array[: int(len(array) * min(rng.uniform(0.4, 1.3), 1)), ::-1] for array in sample)
    height, width = labels.shape
    tilt = cv2.getRotationMatrix2D((width / 2, height / 2), rng.normal(0, 9), rng.uniform(0.95, 1.2))
    image = cv2.warpAffine(image, tilt, (width, height), borderMode=cv2.BORDER_REFLECT)
    labels = cv2.warpAffine(labels, tilt, (width, height), flags=cv2.INTER_NEAREST, borderMode=cv2.BORDER_REFLECT)
    shrink = rng.uniform(0.25, 0.8)
    return _resize(image, (int(width * shrink), int(height * shrink))), labels


def _train(backbone: Backbone, samples: list[Sample]) -> Decoder:
    rng = np.random.default_rng(0)
    samples = samples + [_rough_view(sample, rng) for sample in samples]
    tokens = backbone([image for image, _ in samples])
    images = _stack([image for image, _ in samples])
    labels = torch.from_numpy(_stack([labels for _, labels in samples], (STORED_SIZE[0] // 2, STORED_SIZE[1] // 2)))
    decoder = Decoder()

    def loss() -> torch.Tensor:
        chosen = rng.choice(len(samples), 16, replace=False).tolist()
        return segmentation_loss(decoder(tokens[chosen], as_batch(images[chosen])), labels[chosen].long())

    fit(decoder, loss, steps=1600, rate=3e-3, name="teacher")
    return decoder


@torch.no_grad()
def _predict(backbone: Backbone, decoder: Decoder, images: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Labels, and the mean confidence over the person."""
    logits = decoder(backbone(images).float(), as_batch(_stack(images)))
    confidence, labels = functional.interpolate(logits, scale_factor=2, mode="bilinear").softmax(1).max(1)
    person = labels > 0
    return labels.byte().numpy(), ((confidence * person).sum((1, 2)) / person.sum((1, 2)).clamp(min=1)).numpy()


def _unlabelled() -> Iterator[tuple[str, np.ndarray]]:
    for number in ccp.UNLABELLED:
        photo = ccp.photo(number)
        trim = max(photo.shape[1] - len(photo) // 2, 0) // 2
        yield "ccp-unlabelled", photo[:, trim : photo.shape[1] - trim]
    for path in sorted(LIP.glob("*.jpg")):
        image = np.asarray(cv2.imread(str(path), cv2.IMREAD_COLOR_RGB))
        if len(image) >= max(1.5 * image.shape[1], 100):  # upright people only
            yield "lip", image


def main() -> None:
    torch.manual_seed(0)
    backbone = Backbone()
    samples = [_labelled(number) for number in ccp.TRAINING]
    decoder = _train(backbone, samples)

    photos, truth = zip(*(_labelled(number) for number in ccp.VALIDATION), strict=True)
    print(iou_per_class(_predict(backbone, decoder, list(photos))[0], _stack(list(truth)), LABELS), flush=True)

    images, labels = [_stack([image for image, _ in samples])], [_stack([labels for _, labels in samples])]
    sources, confidences = ["ccp"] * len(samples), [np.ones(len(samples))]
    unlabelled = _unlabelled()
    while batch := list(islice(unlabelled, 32)):
        pictures = [picture for _, picture in batch]
        predicted, confidence = _predict(backbone, decoder, pictures)
        sources += [source for source, _ in batch]
        images.append(_stack(pictures))
        labels.append(predicted)
        confidences.append(confidence)
    np.savez(
        WORK / "people.npz",
        images=np.concatenate(images),
        labels=np.concatenate(labels),
        sources=sources,
        confidences=np.concatenate(confidences),
    )


if __name__ == "__main__":
    main()
