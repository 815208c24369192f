"""Thin commands. Each imports its workflow when it runs, so that `--help` stays quick."""
