"""Parameters, cases, grids, regions and the on-disk format."""
