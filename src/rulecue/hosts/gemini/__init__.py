"""Supports Gemini CLI."""
