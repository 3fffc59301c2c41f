"""Edits other people's files, in a way that can be undone. Nothing here knows a particular host."""
