"""Supports Codex CLI."""
