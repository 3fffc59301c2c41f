"""Parses rule files and the configuration. An event whose index is up to date seldom needs any of this."""
