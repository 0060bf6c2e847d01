"""Find people in images by what they wear, from a description or a photo."""

import logging

import lazy_loader

# The public names are listed in __init__.pyi. They load on first use, so importing costs a host next to nothing.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

logging.getLogger(__name__).addHandler(logging.NullHandler())
