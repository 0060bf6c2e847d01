"""Drawn figures, and galleries of them, for trying the product with no pictures of one's own."""

from reid_sdk.demo.case import demo_case
from reid_sdk.demo.gallery import demo_gallery, write_figures

__all__ = ["demo_case", "demo_gallery", "write_figures"]
