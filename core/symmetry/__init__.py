"""Orbits, asymmetries and teams."""
