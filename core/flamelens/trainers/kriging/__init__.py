"""Fitting kriging models to a study."""

from flamelens.trainers.kriging.levels import fit

__all__ = ["fit"]
