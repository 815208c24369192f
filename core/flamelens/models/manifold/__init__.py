"""The tied linear Bayesian autoencoder."""
