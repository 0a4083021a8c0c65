"""One file for each rule, and their registry."""
