"""Chemistry tables: gas properties against mixture fraction, its variance and heat loss."""
