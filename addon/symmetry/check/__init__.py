"""Check Symmetry, and its fixes."""
