"""Supports Claude Code."""
