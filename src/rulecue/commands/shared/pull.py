"""Looks up the rules of given files, for `rulecue match` and the MCP server."""

from __future__ import annotations

from rulecue.commands.shared.workspace import Workspace
from rulecue.delivery import messages
from rulecue.rules.matches import Match


def listing(workspace: Workspace, written: list[str], *, with_bodies: bool) -> list[dict[str, object]]:
    """Return each file's rules as JSON. The files are paths as a user writes them."""
    found = workspace.matches_of_each([workspace.resolve(path) for path in written])

    def entry(match: Match) -> dict[str, object]:
        fields: dict[str, object] = {"path": match.rule.path, "description": match.rule.description}
        if with_bodies:
            fields["body"] = body.text if (body := workspace.body(match.rule)) and not match.rule.oversized else None
        return fields

    return [{"file": path, "matches": list(map(entry, each))} for path, each in zip(written, found, strict=True)]


def full_text(workspace: Workspace, written: list[str]) -> str:
    """Return the files' rules, each once and whole, in the tags that the hook uses."""
    blocks, named = [], []
    for match in workspace.library.match(map(workspace.resolve, written)):
        if match.rule.size and (body := workspace.body(match.rule)):
            blocks.append(messages.body(match, body.text))
        else:
            named.append(match)
    return "\n\n".join([*blocks, messages.index(named, float("inf"))]).strip()
