"""Supports GitHub Copilot CLI."""
