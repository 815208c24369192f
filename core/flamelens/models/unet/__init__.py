"""The injector paper's model: one U-Net a field, on the raster."""

from flamelens.models.unet.storage import load

__all__ = ["load"]
