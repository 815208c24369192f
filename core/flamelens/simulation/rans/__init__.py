"""Steady axisymmetric RANS with tabulated chemistry, in SI units."""
