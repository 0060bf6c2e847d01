"""`serve`."""

from pathlib import Path
from typing import Annotated

import typer

import reid_sdk
from reid_sdk.cli import shared
from reid_sdk.errors import needs_extra


def serve(
    gallery: shared.GalleryOption = shared.DEFAULT_GALLERY,
    demo: shared.DemoOption = False,
    host: Annotated[str, typer.Option(help="The address to listen on. Any but loopback needs a token.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    token: Annotated[
        str | None,
        typer.Option(envvar="REID_SDK_TOKEN", help="The secret that every request must carry. By default, a new one."),
    ] = None,
    allow_hosts: Annotated[
        list[str] | None, typer.Option("--allow-host", help="A host name by which it is reached. Repeatable.")
    ] = None,
    detector: shared.DetectorOption = None,
    detector_model: Annotated[
        Path | None, typer.Option(help="The detector's model on disk, for uploaded scenes.")
    ] = None,
    device: shared.DeviceOption = "cpu",
) -> None:
    """Search a gallery in the browser."""
    with needs_extra("web", "The browser page"):
        from reid_sdk.web.server import run
    from reid_sdk.demo import demo_case

    opened = demo_case() if demo else reid_sdk.Gallery.open(gallery, device=device)
    if detector or detector_model:
        profile = shared.with_detector("default" if demo else opened.registry.profile, detector, detector_model)
        opened = reid_sdk.Gallery.open(opened.path, profile, device=device)
    run(
        opened,
        host,
        port,
        token,
        allow_hosts or [],
        announce=lambda url: shared.tell(f"Serving {len(opened):,} people at {url}"),
    )
