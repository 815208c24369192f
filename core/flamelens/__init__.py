"""Learn flames from many cheap simulations and a few good ones."""
