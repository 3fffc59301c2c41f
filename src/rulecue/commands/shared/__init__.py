"""Holds what several commands use: the project as a whole, its conversations, and the terminal."""
