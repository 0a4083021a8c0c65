"""Reflect and Repair: plan, apply, verify, and step down a ladder of fallbacks."""
