"""Operators poll, call into the layers below, and report."""
