"""Reads calls to the file tools of MCP servers.

People name their servers as they like, so a tool is known by its own name and by its arguments.
"""

import os

from rulecue.core.events import EDIT, READ, SHELL, WRITE, Call, Replacement
from rulecue.core.records import Record
from rulecue.hosts.host import Json
from rulecue.hosts.payloads import string, texts, tool_call

# Kinds of tool that name several files.
_READ_MANY, _MOVE = "ReadMany", "Move"


class FileServer(Record):
    """An MCP server that has tools for files."""

    # The argument that names the file.
    path_key: str
    tools: dict[str, str]
    # All other arguments of these tools, if their names are so common that servers for remote files use them too. A
    # call with any further argument, such as `bucket` or `host`, is taken to be for such a server.
    other_keys: tuple[str, ...] | None = None
    # The names that mark the folder from which a relative path starts. Without any, it is the host's start folder.
    root_signs: tuple[str, ...] = ()


_FILESYSTEM = FileServer(
    "path",
    {
        "read_file": READ,
        "read_text_file": READ,
        "read_media_file": READ,
        "read_multiple_files": _READ_MANY,
        "write_file": WRITE,
        "edit_file": EDIT,
        "move_file": _MOVE,
    },
    other_keys=("head", "tail", "paths", "content", "edits", "dryRun", "source", "destination"),
)
_SERENA = FileServer(
    "relative_path",
    {
        "read_file": READ,
        "get_symbols_overview": READ,
        "find_symbol": READ,
        "create_text_file": WRITE,
        "replace_content": EDIT,
        "replace_regex": EDIT,
        "replace_symbol_body": EDIT,
        "insert_after_symbol": EDIT,
        "insert_before_symbol": EDIT,
        "rename_symbol": EDIT,
        "safe_delete_symbol": EDIT,
        "replace_lines": EDIT,
        "delete_lines": EDIT,
        "insert_at_line": EDIT,
    },
    root_signs=(".serena", ".git"),
)
_SERVERS = (_FILESYSTEM, _SERENA)


def names(*, reads: bool) -> list[str]:
    """Return the names of the tools that write and, with `reads`, of those that read too."""
    tools = [(name, kind) for server in _SERVERS for name, kind in server.tools.items()]
    return list(dict.fromkeys(name for name, kind in tools if reads or kind not in (READ, _READ_MANY)))


def read_call(name: str, arguments: object, started_in: str) -> Call | None:
    """Return the call, if this is a file tool. `name` is the server's name, a separator and the tool's name."""
    if not isinstance(arguments, dict):
        return None
    for server in _SERVERS:
        for tool, kind in server.tools.items():
            is_named = name.endswith((f"_{tool}", f"-{tool}", f":{tool}"))
            if is_named and _fits(server, arguments) and (call := _call(server, kind, arguments, started_in)):
                return call.replace(by_server=True)
    return None


def _fits(server: FileServer, arguments: Json) -> bool:
    # Gemini CLI adds the last one to every tool.
    known = (server.path_key, *(server.other_keys or ()), "wait_for_previous")
    return server.other_keys is None or all(key in known for key in arguments)


def _call(server: FileServer, kind: str, arguments: Json, started_in: str) -> Call | None:
    root = _root(server, started_in)

    def locate(path: str) -> str:
        return os.path.join(root, os.path.expanduser(path) if path.startswith("~/") else path)

    if kind == _READ_MANY:
        return _as_command("cat", [locate(path) for path in texts(arguments.get("paths"))])
    if kind == _MOVE:
        paths = [string(arguments, "source"), string(arguments, "destination")]
        return _as_command("mv", [locate(path) for path in paths]) if all(paths) else None
    if arguments.get("dryRun"):
        kind = READ
    call = tool_call({"tool": kind}, "tool", arguments, server.path_key)
    # A search may name a folder.
    if not call or "://" in call.target or os.path.isdir(locate(call.target)):
        return None
    needle, new = string(arguments, "needle"), arguments.get("repl")
    if arguments.get("mode") == "literal" and needle and isinstance(new, str):
        call = call.replace(edits=(Replacement(needle, new, bool(arguments.get("allow_multiple_occurrences"))),))
    # We cannot know how much of a file a server shows, so a read never counts as one of the whole file.
    return call.replace(target=locate(call.target), ranged=kind == READ)


def _root(server: FileServer, started_in: str) -> str:
    folder, below = started_in, ""
    while server.root_signs and folder != below:
        if any(os.path.exists(os.path.join(folder, sign)) for sign in server.root_signs):
            return folder
        folder, below = os.path.dirname(folder), folder
    return started_in


def _as_command(program: str, files: list[str]) -> Call | None:
    """Return the call as a shell command, since the shell's reader handles several files and moved folders."""
    import shlex

    command = shlex.join([program, *files])
    return Call(SHELL, command, change=command) if files else None
