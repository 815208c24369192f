"""Solving flames, and learning a manifold from them."""
