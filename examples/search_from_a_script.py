"""Index a folder and search it.

Usage: python search_from_a_script.py [FOLDER [DESCRIPTION]]. With no folder, it draws one.
"""

import sys
import tempfile
from pathlib import Path

from reid_sdk import Gallery
from reid_sdk.demo import write_figures

with tempfile.TemporaryDirectory() as scratch:
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else f"{scratch}/figures")
    if len(sys.argv) == 1:
        write_figures(folder)
    gallery = Gallery.create(f"{scratch}/people.reid")
    gallery.add(folder)

    matches = gallery.search(sys.argv[2] if len(sys.argv) > 2 else "red shirt, black pants", top=3)
    for match in matches:
        print(f"{match.score:.2f} {match.path}")
    print(matches[0].explanation)

    print("More like the first:")
    for match in gallery.search(like=matches[0].id, top=3):
        print(f"{match.score:.2f} {match.path}")
