"""Plotly figures of manifold transfer."""
