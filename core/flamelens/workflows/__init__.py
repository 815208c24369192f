"""The public API: whole jobs."""
