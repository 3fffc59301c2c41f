"""Decides what an agent gets, and composes it. Nothing here reads or writes a file, or looks at the clock."""
