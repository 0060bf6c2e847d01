"""All that changes a gallery: indexing, refreshing and erasing."""

import lazy_loader

# A process that only searches never loads these.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
