"""SigLIP (Zhai et al., 2023), a model of pictures and text. It reads the whole description, and so knows umbrellas."""

import threading
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import batched
from typing import Any

import numpy as np
from PIL import Image

import reid_sdk
from reid_sdk import Attribute, People, Sentence, Vectors

REPOSITORY, REVISION = "google/siglip-base-patch16-224", "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed"
_FILES = ("config.json", "spiece.model", "tokenizer_config.json", "special_tokens_map.json", "model.safetensors")
_SIDE, _TOKENS, _BATCH = 224, 64, 8
_EVEN_ODDS, _SOFTNESS = 0.12, 0.035
"""The cosine with a centred description that scores a half, and how gradually the score rises."""
_PROMPT = "a person wearing {}"
_TYPICAL = (
    "white shirt, a pair of black pants and a pair of black shoes",
    "short black hair, grey jacket and blue jeans",
    "black t shirt and grey shorts and is carrying a backpack",
    "red dress and sandals, long dark hair",
    "brown hair is walking in a green coat, with a bag over their shoulder",
    "yellow top and a black skirt with white sneakers",
    "blue striped shirt, beige trousers and brown shoes",
    "pink blouse and denim shorts, holding a purse in their hand",
    "glasses wearing a dark sweater and dark pants",
    "purple short sleeve shirt, white shorts and grey shoes",
    "orange checkered shirt and a cap",
    "black jacket over a white top, carries a black bag",
)
"""What descriptions of people have in common tells nobody apart, so the mean of these is taken from each."""
_loading = threading.Lock()


def _load(part: str, device: str) -> Any:
    with _loading:
        return _loaded(part, device)


@cache
def _loaded(part: str, device: str) -> Any:
    with reid_sdk.needs_extra("siglip", "The siglip channel"):
        import sentencepiece  # noqa: F401  (transformers would only miss it later)
        import torch
        import transformers
    (folder,) = {reid_sdk.hub_file(REPOSITORY, name, REVISION).parent for name in _FILES}
    transformers.logging.set_verbosity_error()  # each half of the model would list the other half as unused
    transformers.logging.disable_progress_bar()
    if part == "SiglipTokenizer":
        return transformers.SiglipTokenizer.from_pretrained(folder)
    # Without the processor's support, bfloat16 is slower than float32.
    is_native = torch.cuda.is_bf16_supported() if device == "cuda" else _processor_has_bfloat16(torch)
    dtype = torch.bfloat16 if is_native else torch.float32
    return getattr(transformers, part).from_pretrained(folder, dtype=dtype).to(device).eval()


def _processor_has_bfloat16(torch: Any) -> bool:
    capabilities = torch.cpu.get_capabilities()
    return any(capabilities.get(name) for name in ("avx512_bf16", "amx_bf16", "bf16"))


def _unit_outputs(model: Any, inputs: np.ndarray) -> np.ndarray:
    import torch

    tensor = torch.from_numpy(inputs).to(model.device)
    with torch.inference_mode():
        pooled = model(tensor.to(model.dtype) if tensor.is_floating_point() else tensor).pooler_output
    return np.asarray(torch.nn.functional.normalize(pooled.float()).cpu().numpy())


def picture_vectors(pictures: Sequence[np.ndarray], device: str = "cpu") -> np.ndarray:
    model, vectors = _load("SiglipVisionModel", device), []
    for some in batched(pictures, _BATCH):
        squares = np.array([Image.fromarray(one).resize((_SIDE, _SIDE), Image.Resampling.BICUBIC) for one in some])
        vectors.append(_unit_outputs(model, squares.transpose(0, 3, 1, 2).astype(np.float32) / 127.5 - 1))
    return np.concatenate(vectors)


def text_vectors(texts: Sequence[str], device: str = "cpu") -> np.ndarray:
    tokens = _load("SiglipTokenizer", device)(list(texts), padding="max_length", max_length=_TOKENS, truncation=True)
    return _unit_outputs(_load("SiglipTextModel", device), np.array(tokens["input_ids"]))


@cache
def _typical(device: str) -> np.ndarray:
    return np.asarray(text_vectors([_PROMPT.format(text) for text in _TYPICAL], device).mean(axis=0))


@lru_cache(maxsize=4096)
def _centred(text: str, device: str) -> np.ndarray:
    vector = text_vectors([_PROMPT.format(text)], device)[0] - _typical(device)
    return np.asarray(vector / np.linalg.norm(vector))


class Siglip(reid_sdk.EmbeddingChannel):
    name = "siglip"
    version = "1"
    weight = 0.0
    regions = ("body",)
    dtype = np.float16

    def extract_batch(self, people: People, regions: Sequence[str]) -> dict[str, Vectors]:
        return {"body": Vectors(picture_vectors(people.images, self.device).astype(self.dtype), people.has("body"))}

    def synthesise(self, attribute: Attribute, region: str) -> np.ndarray | None:
        return _centred(attribute.text, self.device) if isinstance(attribute, Sentence) else None

    def match(self, attribute: Attribute, region: str, gallery: np.ndarray) -> np.ndarray:
        cosines = gallery @ _centred(str(attribute), self.device)
        return np.asarray(0.5 + 0.5 * np.tanh((cosines - _EVEN_ODDS) / (2 * _SOFTNESS)))
