"""The figures and tables of a design review, shared by the Design page and the report."""
