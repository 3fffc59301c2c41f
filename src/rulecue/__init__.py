"""Gives a coding agent a project's rules before it writes the files they govern.

The public surface is the command line. No Python name in this package is public.
"""

__version__ = "0.3.0"
