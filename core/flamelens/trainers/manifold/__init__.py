"""Fitting the autoencoder, transferring it, and choosing how much to transfer."""
