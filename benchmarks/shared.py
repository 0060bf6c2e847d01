"""Where the benchmarks find their data, and how they print."""

import argparse
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal

DATA = Path(os.environ.get("REID_DATA", "~/.cache/reid-data")).expanduser()
MARKET = DATA / "Market-1501-v15.09.15"
OSNET = DATA / "osnet_x0_25_msmt17.onnx"
YOLOX_NANO = DATA / "yolox_nano.onnx"


def split_argument(description: str | None) -> Literal["test", "train"]:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--split", choices=("test", "train"), default="test", help="choose settings on train")
    return "train" if parser.parse_args().split == "train" else "test"


def table(title: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Markdown, a row at a time, since rows are slow to come."""
    print(f"\n### {title}\n\n| {' | '.join(headings)} |\n|{' --- |' * len(headings)}", flush=True)
    for row in rows:
        cells = (f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
