"""Says how a pattern that does not match a path nearly does."""

from __future__ import annotations

import difflib
import re

from rulecue.rules.globs import rank_of
from rulecue.rules.parse.glob_compiler import BadPattern, compile_pattern


def near_miss(written: str, dialect: str, path: str) -> str | None:
    def fits(pattern: str, names: str = path) -> bool:
        try:
            return rank_of(compile_pattern(pattern, 0, dialect), names.split("/")) is not None
        except BadPattern:
            return False

    bare = written.removeprefix("./").lstrip("/")
    folder, slash, name = bare.rpartition("/")
    if fits(written.lower(), path.lower()):
        return "it differs only in letter case"
    if not name.startswith("*") and fits(bare + "/"):
        return f"it names a folder; `{bare}/` would match"
    if slash and "*" in name and fits(deeper := f"{folder}/**/{name}".removesuffix("/*")):
        return f"`*` stays in one folder; `{deeper}` would match"
    if fits(f"**/{bare}"):
        return f"it starts at the root; `**/{bare}` would match"
    stem = re.sub(r"\.(?:\w+|\{[\w,]+\})$", "", bare)
    if stem != bare and re.search(r"\w", stem) and fits(stem + ".*"):
        return "it is for another file type"
    segments = bare.split("/")
    for at, segment in enumerate(segments):
        for close in difflib.get_close_matches(segment, path.split("/"), cutoff=0.8) if "*" not in segment else ():
            if fits("/".join([*segments[:at], close, *segments[at + 1 :]])):
                return f"it has `{segment}` where the path has `{close}`"
    return None
