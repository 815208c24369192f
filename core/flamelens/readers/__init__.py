"""CFD and flame files as named arrays."""
