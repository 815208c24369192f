"""Truth: the RANS solver, chemistry tables and Cantera flames."""
