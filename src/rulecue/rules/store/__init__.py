"""Keeps parsed rules between events: the index, and the bodies."""
