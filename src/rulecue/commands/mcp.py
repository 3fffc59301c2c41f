"""`rulecue mcp` serves the rules to hosts that have no hooks."""

import sys
from argparse import ArgumentParser, Namespace

from rulecue import __version__
from rulecue.commands.match import full_text
from rulecue.commands.shared.workspace import Workspace


def rules_for(paths: list[str]) -> str:
    """The project's rules for the given files, which need not exist yet. Call it before creating or changing them.

    Paths are absolute or relative to the project's root.
    """
    # A new workspace for each call sees rules that were edited since the last.
    return full_text(Workspace(), [path for path in paths if "\0" not in path]) or "No rule governs these files."


def add_arguments(parser: ArgumentParser) -> None:
    """Add nothing, since the command takes no arguments."""


def run(arguments: Namespace) -> int:
    """Serve the `rules_for` tool on stdio, or return 1 if the MCP SDK is missing."""
    try:
        from mcp.server import MCPServer
        from mcp.types import ToolAnnotations
    except ImportError:
        print(
            "rulecue mcp: the MCP SDK is not installed. Install rulecue with its extra, rulecue[mcp], or add the SDK "
            f"to this install:\n  {sys.executable} -m pip install 'mcp>=2,<3'\n  (with pipx: pipx inject rulecue mcp)",
            file=sys.stderr,
        )
        return 1
    server = MCPServer("rulecue", version=__version__, log_level="WARNING")
    server.tool(annotations=ToolAnnotations(read_only_hint=True), structured_output=False)(rules_for)
    server.run()
    return 0
