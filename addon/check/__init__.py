"""The check of the open scene: its results, Live, and the fixes."""
