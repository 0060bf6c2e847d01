"""Trains the shared network on all of its jobs at once, and writes it as the files that ship."""

from collections.abc import Iterator

import numpy as np
import torch
from torch.nn import functional

from reid_sdk_plugins import trunk
from reid_sdk_plugins.trunk import COLOURS, HEADCOUNTS, KINDS, PATTERNS
from training import backbone, region_head
from training.export import export
from training.fitting import DEVICE, as_batch, centred, fit
from training.lessons.batches import LESSONS_PER_STEP, Batch, Lessons
from training.lessons.pairs import PAIRS
from training.lessons.people import People
from training.network import UNIT, Network, by_square
from training.segmentation import segmentation_loss

STEPS = 14_000
_TEMPERATURE = 0.06
_WEIGHTS = {"regions": 4, "appearance": 1, "kinds": 2, "patterns": 0.8, "colours": 0.4, "headcount": 0.3, "excess": 3}


def _contrast(people: torch.Tensor) -> torch.Tensor:
    """Each of the paired shots must pick out its partner from all the others."""
    rows = torch.arange(len(people), device=DEVICE)
    paired = rows.view(LESSONS_PER_STEP, -1)[:, : 2 * PAIRS]
    own, partners = paired.flatten(), paired.roll(PAIRS, 1).flatten()
    with torch.autocast(DEVICE.type, enabled=False):
        logits = people[own] @ people.T / _TEMPERATURE - 1e4 * (own[:, None] == rows)
        return functional.cross_entropy(logits, partners)


def _regions(logits: torch.Tensor, classes: torch.Tensor) -> torch.Tensor:
    """The paired shots are the most, but their clothes are painted on, so they count for less."""
    logits, classes = (one.unflatten(0, (LESSONS_PER_STEP, -1)) for one in (logits, classes))
    paired, others = (segmentation_loss(logits[:, rows], classes[:, rows]) for rows in np.s_[: 2 * PAIRS, 2 * PAIRS :])
    return 0.35 * paired + 0.65 * others


def _one_of(logits: torch.Tensor, chances: torch.Tensor, is_shown: torch.Tensor) -> torch.Tensor:
    """Cross-entropy over the last axis, where the chances are known."""
    chances = chances.nan_to_num() * is_shown[..., None]
    return -(chances * logits.float().log_softmax(-1)).sum() / chances.sum().clamp(min=1)


def _any_of(logits: torch.Tensor, chances: torch.Tensor) -> torch.Tensor:
    return functional.binary_cross_entropy_with_logits(logits.float(), chances.nan_to_num(), chances.isfinite().float())


def _losses(network: Network, batch: Batch) -> torch.Tensor:
    patches, classes, bands, garments, kinds, patterns, colours, headcounts = batch
    outputs, excess = network(centred(patches, UNIT))
    cloth, is_shown = garments @ outputs.cloth.flatten(1, 2), garments.sum(2) > 0.5
    terms = {
        "regions": _regions(*by_square(outputs.regions, classes[..., ::2])),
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
        pictures = np.concatenate([lessons.filmed(number)[1] for number in range(10)])
        patches, wanted = centred(trunk.network_input(pictures), UNIT), replaced(as_batch(pictures))
        for step in range(first, 600):
            chosen = np.random.default_rng(step).integers(len(pictures), size=32).tolist()
            yield functional.mse_loss(network.stem(patches[chosen]), wanted[chosen])

    fit(network.stem, losses, steps=600, rate=2e-2, name="stem")


def train(lessons: Lessons) -> Network:
    torch.manual_seed(0)
    network = Network()
    graded = torch.compile(_losses, disable=DEVICE.type == "cuda")  # a GPU waits for its lessons anyway
    _imitate_first_stage(network, lessons)

    def losses(first: int) -> Iterator[torch.Tensor]:
        return (graded(network, batch) for batch in lessons.stream(first, STEPS))

    fit(network, losses, steps=STEPS, rate=2e-3, name="trunk", orthogonal=True)
    return network


def ship(network: Network, lessons: Lessons) -> None:
    examples = np.concatenate([lessons[STEPS * LESSONS_PER_STEP + number].patches.numpy() for number in range(6)])
    steps = export(network, trunk.MODEL, examples, UNIT, trunk.Heads._fields, as_bytes=3)
    np.savez(trunk.TABLES, allow_pickle=False, **steps, **network.bands.projection())


def build() -> None:
    lessons = Lessons(People())
    network = train(lessons)
    region_head.train(network, lessons)
    ship(network, lessons)
