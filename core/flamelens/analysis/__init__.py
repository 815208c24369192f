"""Errors, calibration and profiles."""
