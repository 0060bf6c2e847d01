"""Results in forms that can be passed on: a clip and a report."""

import lazy_loader

# A process that only searches never loads these.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
