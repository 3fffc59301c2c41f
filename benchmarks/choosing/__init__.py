"""Measures whether the sections that rulecue chooses are the ones that a change needs."""
