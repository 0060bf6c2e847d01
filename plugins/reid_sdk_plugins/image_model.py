"""A user's own ONNX model, and how pictures are brought into the form that it takes."""

from functools import lru_cache
from typing import Any, Literal

import cv2
import numpy as np
from pydantic import Field, model_validator

from reid_sdk import OnnxModel, ProfileError
from reid_sdk_plugins.networks import IMAGENET_MEAN, IMAGENET_STD, ModelFile, Triple, to_tensor

_UNCHANGED = {"mean": (0, 0, 0), "std": (1, 1, 1)}
_LEAST_RESPONSE = 0.1


def _is_unset(value: object) -> bool:
    """An option that is not set stays out of the fingerprint, so that adding one outdates no gallery."""
    return value is None


class ImageModel(ModelFile):
    """A model that takes a batch of colour pictures. Its type of number is read from the file."""

    size: tuple[int, int] | None = None
    """Height and width. By default, what the model declares."""
    input_range: Literal["0-1", "0-255"] | None = Field(None, exclude_if=_is_unset)
    """The scale of the pixels, and of `mean` and `std`. Once it is set, those two apply only if they are given."""
    mean: Triple = IMAGENET_MEAN
    std: Triple = IMAGENET_STD
    layout: Literal["nchw", "nhwc"] | None = Field(None, exclude_if=_is_unset)
    """Colour planes first or last. By default, what the model declares."""
    color_order: Literal["rgb", "bgr"] = "rgb"
    output: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _standardise_only_if_asked(cls, given: dict[str, Any]) -> dict[str, Any]:
        return _UNCHANGED | given if given.get("input_range") else given

    def run(self, images: list[np.ndarray], device: Literal["cpu", "cuda"]) -> np.ndarray:
        """The model's output for these RGB pictures, as float32."""
        model = OnnxModel.cached(self.locate(), device)
        _check_scale(self, bool({"mean", "std"} & self.model_fields_set), model)
        return self.infer(model, self.scaled(model, self.batch(model, images)))

    def planes_last(self, model: OnnxModel) -> bool:
        shape = model.input_shape or [None] * 4
        is_last = self.layout == "nhwc" if self.layout else shape[-1] == 3
        if len(shape) != 4 or shape[3 if is_last else 1] not in (3, None):
            raise ProfileError(
                f"{model.path} takes the shape {model.input_shape}, which is not a batch of colour pictures: "
                '(n, 3, height, width) for layout = "nchw", or (n, height, width, 3) for layout = "nhwc".'
            )
        return is_last

    def batch(self, model: OnnxModel, images: list[np.ndarray]) -> np.ndarray:
        shape = model.input_shape or [None] * 4
        height, width = self.size or (shape[1:3] if self.planes_last(model) else shape[2:])
        if not height or not width:
            raise ProfileError(f"{model.path} takes any size; set the option size = [height, width].")
        batch = np.stack([cv2.resize(image, (width, height)) for image in images])
        return batch[..., ::-1] if self.color_order == "bgr" else batch

    def scaled(self, model: OnnxModel, batch: np.ndarray) -> np.ndarray:
        if model.input_type == "uint8":
            return batch.transpose(0, 3, 1, 2)
        return to_tensor(batch, self.mean, self.std, unit=1 if self.input_range == "0-255" else 255)

    def infer(self, model: OnnxModel, tensor: np.ndarray) -> np.ndarray:
        arranged = tensor.transpose(0, 2, 3, 1) if self.planes_last(model) else tensor
        return model(np.ascontiguousarray(arranged), self.output).astype(np.float32, copy=False)


@lru_cache(maxsize=16)
def _check_scale(options: ImageModel, is_stated: bool, model: OnnxModel) -> None:
    """A model runs without complaint on pixels of the wrong scale, and gives useless results.

    `is_stated` says whether the user gave `mean` or `std`.
    """
    is_unchanged = {"mean": options.mean, "std": options.std} == _UNCHANGED
    if model.input_type == "uint8":
        if options.input_range == "0-1" or (is_stated and not is_unchanged):
            raise ProfileError(f"{model.path} takes bytes from 0 to 255. Remove the options input_range, mean and std.")
    elif model.input_type not in ("float16", "float", "double"):
        raise ProfileError(f"{model.path} takes {model.input_type}. Export it with a float or uint8 input.")
    elif min(options.std) <= 0:
        raise ProfileError(f"The option std of {model.path} must be above 0.")
    elif options.input_range == "0-255":
        if min(options.std) < 1:
            raise ProfileError(f'With input_range = "0-255", give mean and std for {model.path} on that scale too.')
    elif max(*options.mean, *options.std) > 1:
        raise ProfileError(
            f'The mean and std for {model.path} are on the scale of 0 to 255. Add the option input_range = "0-255".'
        )
    elif not is_stated and _seems_to_take_levels(options, model):
        raise ProfileError(
            f'{model.path} seems to take pixels from 0 to 255. If so, set the option input_range = "0-255". If it '
            f"takes standardised ones, say so with mean = {list(IMAGENET_MEAN)} and std = {list(IMAGENET_STD)}."
        )


def _seems_to_take_levels(options: ImageModel, model: OnnxModel) -> bool:
    """No file declares its scale, so try both on two patchwork pictures.

    Adding 1 to a standardised picture brightens it plainly, but a model of 0 to 255 hardly notices. That model is
    upset by levels four times too high, whereas to the other kind all such levels are far too high already.
    """
    batch = options.batch(model, list(np.random.default_rng(0).integers(256, size=(2, 4, 2, 3), dtype=np.uint8)))
    standardised, levels = to_tensor(batch), batch.transpose(0, 3, 1, 2).astype(np.float32)

    def change(*tensors: np.ndarray) -> float:
        outputs = np.array([options.infer(model, tensor).reshape(len(batch), -1) for tensor in tensors], float)
        if not np.isfinite(outputs).all():  # float16 overflows on levels that it was not made for
            return 0
        first, second = (rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-12) for rows in outputs)
        return float(np.linalg.norm(first - second, axis=1).mean())

    return change(standardised, standardised + 1) + 1e-3 < _LEAST_RESPONSE * change(levels, 4 * levels)
