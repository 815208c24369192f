"""Plotly figures and PyVista scenes."""
