"""Objects as shapes and solids."""
