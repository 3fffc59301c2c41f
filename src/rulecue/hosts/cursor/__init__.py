"""Supports Cursor, from its documentation and others' reports. It has never been run against the real program."""
