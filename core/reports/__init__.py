"""Findings as text, JSON, JUnit XML and SVG, in a stable order. Names stay text in each."""
