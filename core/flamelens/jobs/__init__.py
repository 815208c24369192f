"""The executor, progress and cancelling."""
