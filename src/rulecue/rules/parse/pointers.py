"""Tells a CLAUDE.md or its like that says nothing but "see AGENTS.md"."""

from __future__ import annotations

import re

_LONGEST = 500
_NAME = r"(?<![\w/.])(?:\./)?((?:AGENTS|CLAUDE|GEMINI)\.md)"
# A title and a comment say nothing, and nor does the line that Claude Code starts such a file with.
_IDLE = r"(?sm)<!--(?!.{0,20}rulecue).*?-->|\A\s*# [^\n@]*|^This file provides guidance to [^\n@]*"
_FILLER = (
    "a agent agents all also and at claude code details directory file folder follow for full gemini guidance "
    "guidelines here in instructions is lives please project read refer rules see source the this to truth of use"
)


def neighbour_named_by(body: str) -> str:
    """The name of the one file that the text only points to. Empty if it says anything else."""
    if len(body) > _LONGEST or ".md" not in body:
        return ""
    rest = re.sub(_IDLE, "", body)
    names = set(re.findall(_NAME, rest))
    words = re.findall(r"\w+", re.sub(_NAME, "", rest).lower())
    return str(names.pop()) if len(names) == 1 and set(words) <= set(_FILLER.split()) else ""
