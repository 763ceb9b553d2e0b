"""Cross-checking the lab's C code."""
