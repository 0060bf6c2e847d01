"""Train the parser at full size, then cut its costliest layers and train on."""

from collections.abc import Callable

import cv2
import numpy as np
import torch
from torch import nn
from torch.nn import functional

from reid_sdk.core.labels import LABELS
from reid_sdk_plugins.networks import patches
from reid_sdk_plugins.parsers.builtin import CLASSES, TOO_SMALL
from training import backbone
from training.backbone import Residual, conv
from training.export import doubled, export
from training.fitting import as_batch, centred, fit
from training.parser_lessons import Lessons
from training.segmentation import segmentation_loss

FULL_STEPS, SLIM_STEPS = 30_000, 30_000
UNIT = 58
_HAT_HANDICAP = 2  # in logits: hats are rarer in the street than in the lessons
_KEPT_BLOCKS = {2: (0, 4, 5), 3: (0, 3)}
_CLASS_OF = np.array([CLASSES.index(TOO_SMALL.get(label, label)) for label in LABELS])


class Student(nn.Module):
    """Logits at half the crop's size, as (n, 64, 32, classes)."""

    def __init__(self) -> None:
        super().__init__()
        self.stages = nn.ModuleList(backbone.stages())
        self.lateral = nn.ModuleList([conv(32, 32), conv(64, 64), conv(96, 96)])
        self.descend = nn.ModuleList([conv(64, 32), conv(96, 64), conv(128, 96)])
        self.refine = nn.ModuleList(
            Residual(
                conv(width, width * 2),
                conv(width * 2, width * 2, 3, groups=width * 2),
                conv(width * 2, width, relu=False),
            )
            for width in (32, 64, 96)
        )
        self.head = nn.Sequential(conv(32, 16, 3, relu=False), conv(16, 48), nn.Conv2d(48, 4 * len(CLASSES), 1))

    def shipped(self, images: torch.Tensor) -> torch.Tensor:
        features = []
        for stage in self.stages:
            images = stage(images)
            features.append(images)
        merged = features[3]
        for level in (2, 1, 0):
            coarse = doubled(self.descend[level](merged))
            merged = self.refine[level](self.lateral[level](features[level]) + coarse)
        return self.head(merged)  # type: ignore[no-any-return]

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        cells = self.shipped(images).permute(0, 2, 3, 1).reshape(-1, 32, 16, 2, 2 * len(CLASSES))
        return cells.transpose(2, 3).reshape(-1, 64, 32, len(CLASSES))


def _as_patches(pictures: np.ndarray) -> torch.Tensor:
    return centred(patches(pictures), UNIT)


def train(
    student: Student, lessons: Lessons, view: Callable[[np.ndarray], torch.Tensor], steps: int, name: str
) -> None:
    graded = torch.compile(lambda images, labels: segmentation_loss(student(images).permute(0, 3, 1, 2), labels))

    def loss() -> torch.Tensor:
        pictures, labels = lessons.batch()
        # Each output cell covers four pixels, and learns from a different one every step.
        row, column = lessons.rng.integers(2, size=2)
        return graded(view(pictures), torch.from_numpy(_CLASS_OF[labels[:, row::2, column::2]]))

    fit(student, loss, steps=steps, rate=2.5e-3, name=name)


def slim(student: Student, lessons: Lessons) -> None:
    """Two layers on 4 x 4 patches stand in for the first stage, at a fifth of its cost."""
    stem, replaced = nn.Sequential(conv(48, 64), conv(64, 32)), student.stages[0].requires_grad_(False)

    def mismatch() -> torch.Tensor:
        pictures = lessons.batch()[0]
        return functional.mse_loss(stem(_as_patches(pictures)), replaced(as_batch(pictures)))

    fit(stem, mismatch, steps=600, rate=2e-2, name="parser-stem")
    student.stages[0], student.refine[0] = stem, nn.Identity()
    for stage, blocks in _KEPT_BLOCKS.items():
        student.stages[stage] = backbone.keeping(student.stages[stage], blocks)
    train(student, lessons, _as_patches, SLIM_STEPS, "parser")


def ship(student: Student, lessons: Lessons) -> None:
    student.get_parameter("head.2.bias").data[CLASSES.index("hat") :: len(CLASSES)] -= _HAT_HANDICAP
    # onnxruntime's fast convolution wants eight outputs at a time. A copy of the first class never wins.
    for parameter in student.head[2].parameters():
        cells = parameter.data.unflatten(0, (4, len(CLASSES)))
        parameter.data = torch.cat([cells, cells[:, :1]], 1).flatten(0, 1)
    export(student, "parser", [patches(lessons.batch()[0]) for _ in range(16)], UNIT, byte_output=True)


def main() -> None:
    torch.manual_seed(0)
    cv2.setNumThreads(1)
    lessons, student = Lessons(seed=0), Student()
    train(student, lessons, as_batch, FULL_STEPS, "parser-full")
    slim(student, lessons)
    ship(student, lessons)


if __name__ == "__main__":
    main()
