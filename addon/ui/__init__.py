"""Panels, menus and the overlay."""
