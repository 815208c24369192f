"""The parts of the Transfer page: its controls, and one module for each question that it answers."""
