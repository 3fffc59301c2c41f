"""Judges what a call does to a file by the checks in its rules, and finds what a script has changed."""
