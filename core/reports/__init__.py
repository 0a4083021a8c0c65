"""Findings as reports, maps and baselines, in a stable order. Names stay text in each."""
