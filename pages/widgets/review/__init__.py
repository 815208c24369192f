"""The tabs of the Design page."""
