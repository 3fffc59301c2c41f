"""Finds, reads and matches rules. Start at `library.py`, which answers which rules govern a file."""
