"""Holds what every other folder uses: records, events, settings, text, git and the state folder."""

HOST_NAMES = ("claude", "codex", "opencode", "gemini", "copilot", "pi", "cursor")
