"""Flows with an answer from outside, posed to the solver that computes the injector."""
