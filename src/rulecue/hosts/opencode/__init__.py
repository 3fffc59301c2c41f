"""Supports OpenCode 1 and 2, through a plugin."""
