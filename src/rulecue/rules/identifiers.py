"""Picks out the words that are names from code, in a rule or in an edit."""

from __future__ import annotations

import re


def identifiers(text: str) -> set[str]:
    """Words in snake_case, camelCase or PascalCase of several parts, or with digits: prose has none of these."""
    words = set(re.findall(r"[A-Za-z_][A-Za-z0-9_]{4,}", text))
    return {word for word in words if not word.strip("_").isalpha() or not (word[1:].islower() or word.isupper())}
