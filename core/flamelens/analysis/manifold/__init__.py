"""Errors of a manifold, sparse samples of flames, and PC transport."""
