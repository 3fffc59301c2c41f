"""Turns text into records: frontmatter, patterns, Markdown and the configuration. Never on the warm path."""
