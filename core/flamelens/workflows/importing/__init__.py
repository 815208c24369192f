"""Studies from a user's own files. docs/own-data.md is the manual."""
