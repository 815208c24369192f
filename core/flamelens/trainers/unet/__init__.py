"""Pre-training, fine-tuning, cross-validation and search for the U-Net."""

from flamelens.trainers.unet.pipeline import Choices, fit

__all__ = ["Choices", "fit"]
