"""Plays a project's commits as conversations, for `rulecue replay` and the benchmark."""
