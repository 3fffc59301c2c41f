"""Finds rule files and brings the store up to date. Never on the warm path."""
