"""Reading scenes: true matrices, evaluated geometry, and who refers to whom."""
