"""Starts the web server."""

import logging
import re
import secrets
import socket
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress

import uvicorn

from reid_sdk.errors import ReidError
from reid_sdk.gallery.gallery import Gallery
from reid_sdk.web.app import create_app
from reid_sdk.web.guard import is_loopback

_TOKEN = re.compile(r"[A-Za-z0-9._~-]{8,200}")


def run(
    gallery: Gallery, host: str, port: int, token: str | None, hosts: Sequence[str], announce: Callable[[str], None]
) -> None:
    if not token and (not is_loopback(host) or hosts):
        raise ReidError("Serving to other machines needs a secret: give --token, or set REID_SDK_TOKEN.")
    if token and not _TOKEN.fullmatch(token):
        raise ReidError("The token must be 8 to 200 letters, digits, dots, dashes or underscores.")
    # Every account on the machine can reach loopback. A token that the user chose is not shown, as logs may be kept.
    shown = "YOUR_TOKEN" if token else (token := secrets.token_urlsafe(24))
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise ReidError(f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    announce(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/?token={shown}")
    logging.getLogger("reid_sdk.gallery.searching").setLevel(logging.ERROR)  # each answer carries its own notes
    threading.Thread(target=_warm_up, args=[gallery], daemon=True).start()
    app = create_app(gallery, token, [host, *hosts])
    uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False, ws="none")).run([listener])


def _warm_up(gallery: Gallery) -> None:
    """Reads and groups the gallery while the user is still typing. A fault is left for their search to report."""
    with suppress(ReidError):
        gallery.search("red shirt, black pants, no hat, no bag", like=gallery.ids[:1], group=True)
