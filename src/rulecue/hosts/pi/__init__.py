"""Supports Pi 0 and 1, through a plugin."""
