"""Finds rules, reads each format, matches patterns, splits long rules and keeps the index."""
