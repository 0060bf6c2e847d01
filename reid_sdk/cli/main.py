"""The `reid-sdk` command."""

import atexit
import gc
import logging
import os
import signal
import sys
import warnings
from importlib.metadata import version
from typing import Annotated

import typer

from reid_sdk._support.memory import recycle_memory
from reid_sdk.cli import evaluating, galleries, handover, indexing, people, photos, plugins, searching, serving
from reid_sdk.cli.shared import show, tell
from reid_sdk.errors import ReidError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (
    indexing.index, searching.search, people.follow, people.decide, people.decisions,
    photos.describe, photos.compare,
    evaluating.evaluate, galleries.info, galleries.forget, galleries.clock,
    handover.clip, handover.report, serving.serve,
):  # fmt: skip
    app.command()(command)
app.add_typer(plugins.app, name="plugins")


def _show_version(wanted: bool) -> None:
    if wanted:
        show(f"reid-sdk {version('reid-sdk')}")
        raise typer.Exit


@app.callback()
def _overview(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Find people in images by what they wear, from a description or a photo."""


class _ToStderr(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(record.getMessage())


def run(arguments: list[str] | None = None) -> None:
    logger, handler = logging.getLogger("reid_sdk"), _ToStderr()
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        app(arguments, prog_name="reid-sdk")
    except ReidError as error:
        tell(f"Error: {error}")
        sys.exit(2)
    finally:
        logger.removeHandler(handler)


def main() -> None:
    # The process is ours here. Work is spread over our own threads, which BLAS's would only fight.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("LANCE_LOG", "error")
    recycle_memory()
    atexit.register(gc.freeze)
    warnings.filterwarnings("ignore", module="PIL")
    # Being told to stop unwinds as Ctrl-C does, so that temporary galleries are removed and finished work is committed.
    for stop in set(signal.Signals) & {signal.SIGTERM, getattr(signal, "SIGHUP", None)}:
        if signal.getsignal(stop) == signal.SIG_DFL:  # nohup has SIGHUP ignored
            signal.signal(stop, lambda number, _: sys.exit(128 + number))
    run()
