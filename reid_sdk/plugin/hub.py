"""Fetches models from the Hugging Face hub, and tells it nothing about this machine."""

import hashlib
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from reid_sdk.errors import ModelError

_HEADERS = {"user-agent": "reid-sdk"}  # in place of the versions of Python, torch and the hub's client
_LONGEST_WAIT_SECONDS = 3600  # some proxies advise a wait of years, which overflows the HTTP client's timer
_downloading = threading.Lock()


@contextmanager
def _our_settings() -> Iterator[None]:
    """The client cannot take them for one call, so they are changed for the download and then put back.

    Xet, its other way to download, reports usage by itself and would keep our choice for the rest of the process.
    """
    from huggingface_hub import constants

    with _downloading:
        ours = {
            "HF_HUB_DISABLE_TELEMETRY": True,
            "HF_HUB_DISABLE_XET": True,
            "HF_HUB_ETAG_TIMEOUT": min(constants.HF_HUB_ETAG_TIMEOUT, _LONGEST_WAIT_SECONDS),
            "HF_HUB_DOWNLOAD_TIMEOUT": min(constants.HF_HUB_DOWNLOAD_TIMEOUT, _LONGEST_WAIT_SECONDS),
        }
        chosen_by_host = {name: getattr(constants, name) for name in ours}
        vars(constants).update(ours)
        try:
            yield
        finally:
            vars(constants).update(chosen_by_host)


def _download(repository: str, filename: str, revision: str | None) -> str:
    import huggingface_hub

    try:
        with _our_settings():
            return huggingface_hub.hf_hub_download(repository, filename, revision=revision, headers=_HEADERS)
    except Exception as error:  # whatever the HTTP client of the day raises
        raise ModelError(
            f"Cannot download {filename} from huggingface.co/{repository} ({type(error).__name__}). "
            "If this machine is offline, fetch it elsewhere and give its path."
        ) from error


@lru_cache(maxsize=16)
def hub_file(repository: str, filename: str, revision: str | None = None, sha256: str | None = None) -> Path:
    """A file from the Hugging Face hub, downloaded on first use."""
    from huggingface_hub import try_to_load_from_cache

    cached = try_to_load_from_cache(repository, filename, revision=revision)
    path = Path(cached if isinstance(cached, str) else _download(repository, filename, revision))
    if sha256 and hashlib.sha256(path.read_bytes()).hexdigest() != sha256:
        raise ModelError(f"{path} does not have the expected checksum. Delete it and try again.")
    return path
