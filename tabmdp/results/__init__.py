"""Results: the interface in `base`, a file for each kind, and their answers by name."""
