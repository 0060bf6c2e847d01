"""Trains the shared network on all of its jobs at once, and writes it as the files that ship."""

from collections.abc import Iterator

import numpy as np
import torch
from torch.nn import functional

from reid_sdk_plugins import trunk
from reid_sdk_plugins.trunk import COLOURS, HEADCOUNTS, KINDS, PATTERNS
from training import backbone, region_head
from training.export import export
from training.fitting import DEVICE, as_batch, as_tensor, centred, fit, spare_cores
from training.lessons.batches import FIRST_LATE_STEP, Lessons
from training.lessons.pairs import PAIRS
from training.lessons.people import People
from training.network import UNIT, Network, by_square
from training.segmentation import segmentation_loss

STEPS = 10_000
_TEMPERATURE = 0.06
_WEIGHTS = {"regions": 2, "appearance": 1, "kinds": 2, "patterns": 0.4, "colours": 0.4, "headcount": 0.3, "excess": 3}
_LATE_EMPHASIS = {"regions": 2.2, "patterns": 0.6}  # regions are the slowest to learn


def _contrast(people: torch.Tensor) -> torch.Tensor:
    """Each of the paired shots must pick out its partner from all the others."""
    with torch.autocast(DEVICE.type, enabled=False):
        logits = people[: 2 * PAIRS] @ people.T / _TEMPERATURE - 1e4 * torch.eye(2 * PAIRS, len(people), device=DEVICE)
        return functional.cross_entropy(logits, torch.arange(2 * PAIRS, device=DEVICE).roll(PAIRS))


def _one_of(logits: torch.Tensor, chances: torch.Tensor, is_shown: torch.Tensor) -> torch.Tensor:
    """Cross-entropy over the last axis, where the chances are known."""
    chances = chances.nan_to_num() * is_shown[..., None]
    return -(chances * logits.float().log_softmax(-1)).sum() / chances.sum().clamp(min=1)


def _any_of(logits: torch.Tensor, chances: torch.Tensor) -> torch.Tensor:
    return functional.binary_cross_entropy_with_logits(logits.float(), chances.nan_to_num(), chances.isfinite().float())


def _losses(network: Network, patches: torch.Tensor, known: list[torch.Tensor]) -> torch.Tensor:
    classes, bands, garments, kinds, patterns, colours, headcounts = known
    outputs, excess = network(patches)
    cloth, is_shown = garments @ outputs.cloth.flatten(1, 2), garments.sum(2) > 0.5
    terms = {
        "regions": segmentation_loss(*by_square(outputs.regions, classes)),
        "appearance": _contrast(network.bands(outputs.appearance, bands)),
        "kinds": _any_of(outputs.person[:, : len(KINDS)], kinds),
        "patterns": _one_of(cloth[:, :2, : len(PATTERNS)], patterns, is_shown[:, :2]),
        "colours": _one_of(cloth[..., len(PATTERNS) :][..., : len(COLOURS)], colours, is_shown),
        "headcount": functional.cross_entropy(outputs.person[:, len(KINDS) :][:, : len(HEADCOUNTS)], headcounts),
        "excess": excess,
    }
    return torch.stack([weight * terms[name].float() for name, weight in _WEIGHTS.items()])


def _imitate_first_stage(network: Network, lessons: Lessons) -> None:
    """The stem starts out giving what MobileNet's later stages were trained to take."""
    replaced = backbone.stages()[0].to(DEVICE).eval().requires_grad_(False)

    def losses(first: int) -> Iterator[torch.Tensor]:
        pictures = np.concatenate([lessons.filmed(number).pictures for number in range(10)])
        patches, wanted = centred(trunk.network_input(pictures), UNIT), replaced(as_batch(pictures))
        for step in range(first, 600):
            chosen = np.random.default_rng(step).integers(len(pictures), size=32).tolist()
            yield functional.mse_loss(network.stem(patches[chosen]), wanted[chosen])

    fit(network.stem, losses, steps=600, rate=2e-2, name="stem")


def train(lessons: Lessons) -> Network:
    torch.manual_seed(0)
    network, graded = Network(), torch.compile(_losses)
    _imitate_first_stage(network, lessons)

    def losses(first: int) -> Iterator[torch.Tensor]:
        late = torch.tensor([_LATE_EMPHASIS.get(name, 1.0) for name in _WEIGHTS], device=DEVICE)
        for step, batch in enumerate(lessons.stream(first, STEPS, spare_cores()), first):
            terms = graded(network, centred(batch.patches, UNIT), [as_tensor(array) for array in batch[1:]])
            yield terms * late if step >= FIRST_LATE_STEP else terms

    fit(network, losses, steps=STEPS, rate=2e-3, name="trunk", orthogonal=True)
    return network


def ship(network: Network, lessons: Lessons) -> None:
    examples = np.concatenate([lessons[STEPS + number][0].patches for number in range(6)])
    steps = export(network, trunk.MODEL, examples, UNIT, trunk.Heads._fields, as_bytes=3)
    np.savez(trunk.TABLES, allow_pickle=False, **steps, **network.bands.projection())


def build() -> None:
    lessons = Lessons(People())
    network = train(lessons)
    region_head.train(network, lessons)
    ship(network, lessons)
