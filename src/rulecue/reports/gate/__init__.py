"""Finds stale rules for `rulecue check`, by comparing them with the project's files, its history, and each other.

A warning can fail a build, so each one needs evidence and comes with a fix. `reports.findings` gathers them.
"""
