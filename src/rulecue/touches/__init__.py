"""Which files a call reads and writes."""

from __future__ import annotations

import os

from rulecue.core.events import EDIT, PATCH, PROMPT, READ, SHELL, Call

_MAX_PATH = 4096
# Folders that a walk of a project leaves out.
NOT_SOURCE = (".git", "node_modules", "__pycache__", ".venv")


class Touches:
    """Absolute paths, each once and in order."""

    def __init__(self) -> None:
        self.reads: dict[str, None] = {}
        self.writes: dict[str, None] = {}
        # The logical trigger of the writes. That of the reads is always Read.
        self.write_tool = EDIT


def absolute(path: str, cwd: str) -> str | None:
    """None for a text that can name no file here."""
    has_drive = path[1:3] in (":/", ":\\")
    if os.name == "nt" and path[:1] == "/" and path[1:2].isalpha() and path[2:3] in ("/", ":"):
        # Git Bash writes /c/repo, and Cursor /c:/repo.
        path = f"{path[1]}:{path[2:].removeprefix(':')}"
    elif os.name != "nt" and has_drive:
        return None
    path = os.path.join(cwd, path) if path else ""
    if not path or "\0" in path or len(path) > _MAX_PATH:
        return None
    try:
        os.fsencode(path)
    except UnicodeEncodeError:
        return None
    return os.path.abspath(path)


def find(call: Call, cwd: str) -> Touches:
    if call.kind == SHELL:
        from rulecue.touches import shell

        return shell.find(call.target, cwd)
    touches = Touches()
    if call.kind == PATCH:
        from rulecue.touches import patch

        paths = patch.files(call.target)
    elif call.kind == PROMPT:
        from rulecue.touches import mentions

        paths = mentions.files(call.target, cwd)
    else:
        touches.write_tool = call.kind
        # A model that has seen Windows paths may send one anywhere, and means folders by it.
        is_name = "\\" not in call.target or os.path.lexists(absolute(call.target, cwd) or "")
        paths = [call.target if is_name else call.target.replace("\\", "/")]
    found = touches.reads if call.kind in (READ, PROMPT) else touches.writes
    found.update((file, None) for path in paths if (file := absolute(path, cwd)))
    return touches
