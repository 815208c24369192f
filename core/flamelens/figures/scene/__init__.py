"""The axisymmetric study in three dimensions."""
