"""Baking a change of an object's axes into its data and settings, so that its look is kept."""
