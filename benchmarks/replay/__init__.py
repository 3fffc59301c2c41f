"""Replays commits as conversations, and measures what the model gets from its text alone."""
