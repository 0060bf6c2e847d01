"""Runs ONNX models, for plugins."""

import os
import threading
from functools import lru_cache
from pathlib import Path
from types import ModuleType

import numpy as np

from reid_sdk._support.parallel import slices
from reid_sdk.errors import ModelError
from reid_sdk.plugin.component import Device

_BATCH_BYTES, _LEAST_BATCH = 2**21, 8  # of input: larger batches fall out of the processor's cache
_NO_TELEMETRY = "ORT_DISABLE_TELEMETRY"
_FLOATS = {"float16": np.float16, "float": np.float32, "double": np.float64}
_loading = threading.Lock()


def _runtime() -> ModuleType:
    """onnxruntime reports usage to its maker unless this variable is set while it starts."""
    chosen_by_host = _NO_TELEMETRY in os.environ
    os.environ.setdefault(_NO_TELEMETRY, "1")
    try:
        import onnxruntime

        if not chosen_by_host:
            onnxruntime.disable_telemetry_events()
    finally:
        if not chosen_by_host:
            del os.environ[_NO_TELEMETRY]
    return onnxruntime


def check_device(device: Device) -> None:
    if device == "cuda" and "CUDAExecutionProvider" not in _runtime().get_available_providers():
        raise ModelError(
            "Device 'cuda' is not available: this onnxruntime has no CUDA provider. Install onnxruntime-gpu."
        )


class OnnxModel:
    """A model with one input. It runs on the calling thread, and may be shared between threads."""

    def __init__(self, path: str | Path, device: Device = "cpu") -> None:
        check_device(device)
        runtime = _runtime()
        options = runtime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        provider = "CUDAExecutionProvider" if device == "cuda" else "CPUExecutionProvider"
        self.path = path
        try:
            self._session = runtime.InferenceSession(os.fspath(path), options, [provider], enable_fallback=False)
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise ModelError(f"Cannot load the ONNX model {path}: {error}") from error
        if provider not in self._session.get_providers():
            raise ModelError(
                "Device 'cuda' is not available: onnxruntime could not start CUDA. Check the driver and cuDNN."
            )
        (self._input, *_) = self._session.get_inputs()
        self.input_shape: list[int | None] = [size if isinstance(size, int) else None for size in self._input.shape]
        self.input_type: str = self._input.type.removeprefix("tensor(").removesuffix(")")
        """As ONNX names it: "float", "float16", "uint8" and so on."""

    @staticmethod
    def cached(path: str | Path, device: Device = "cpu") -> OnnxModel:
        """The model, loaded once for as long as its file does not change."""
        try:
            status = os.stat(path)
        except OSError as error:
            raise ModelError(f"Cannot read the model {path}: {error.strerror}.") from error
        with _loading:
            return _load(os.fspath(path), status.st_mtime_ns, status.st_size, device)

    def __call__(self, batch: np.ndarray, output: str | None = None) -> np.ndarray:
        """The first output, or the named one, for any number of inputs. Floats are given the model's precision."""
        if batch.dtype.kind == "f" and self.input_type in _FLOATS:
            batch = batch.astype(_FLOATS[self.input_type], copy=False)
        fixed = self.input_shape[0]
        size, results = fixed or max(_BATCH_BYTES // max(batch[:1].nbytes, 1), _LEAST_BATCH), []
        for rows in slices(len(batch), size):
            part = batch[rows]
            padded = np.resize(part, (size, *part.shape[1:])) if fixed and len(part) < size else part
            try:
                results.append(self._session.run(output and [output], {self._input.name: padded})[0][: len(part)])
            except Exception as error:
                raise ModelError(f"The ONNX model {self.path} failed: {error}") from error
        return results[0] if len(results) == 1 else np.concatenate(results)


@lru_cache(maxsize=16)
def _load(path: str, _modified: int, _size: int, device: Device) -> OnnxModel:
    return OnnxModel(path, device)


def _release_in_child() -> None:
    global _loading
    _loading = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_release_in_child)
