"""Plain data that every other folder shares."""

HOST_NAMES = ("claude", "codex", "opencode", "gemini", "copilot", "pi", "cursor")
