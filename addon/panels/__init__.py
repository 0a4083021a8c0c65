"""The sidebar tab and the menu: layout only."""
