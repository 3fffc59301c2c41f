"""Parses the command line. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import importlib
import io
import os
import sys
from typing import Any, TextIO

from rulecue import __version__
from rulecue.core.git import GitError
from rulecue.core.problems import UserError
from rulecue.core.text import one_line

SUMMARIES = {
    "init": "register the hook with your coding agents",
    "uninstall": "undo init",
    "scope": "propose `paths` for the Trellis specs that have none",
    "split": "move sections out of a large AGENTS.md or CLAUDE.md",
    "list": "show every rule file, and why any is not delivered",
    "match": "list the rules that govern files",
    "check": "report what is wrong in the rules and the configuration",
    "explain": "say why each rule applies to a file, or does not",
    "preview": "print the text that an agent would get for a file",
    "coverage": "show which files have no rules, or too many",
    "replay": "say what the rules would have cost over the latest commits",
    "log": "show what an agent really got",
    "stats": "sum what the rules did in this project's conversations",
    "doctor": "find out why nothing is happening",
    "mcp": "serve the rules over MCP, on stdio",
    "hook": "answer one event of a host, read from stdin",
}


def _parse(argv: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="rulecue", description="Gives a coding agent a project's rules before it writes the files they govern."
    )
    parser.add_argument("--version", action="version", version=f"rulecue {__version__}")
    subcommands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in SUMMARIES.items():
        command = subcommands.add_parser(name, help=summary, description=summary[0].upper() + summary[1:] + ".")
        # Only the command that is asked for is imported.
        if name in argv[:1]:
            module = importlib.import_module(f"{__name__}.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run, usage_error=command.error)
    return parser.parse_args(argv)


class _Output(io.FileIO):
    """Drops the output once a reader such as `head` has left, so that the command still reaches its exit status."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            return len(data)


def _ignoring_broken_pipe(stream: TextIO) -> TextIO:
    if not isinstance(stream, io.TextIOWrapper):
        return stream
    stream.reconfigure(errors="backslashreplace")
    if stream.isatty():
        return stream
    output = io.BufferedWriter(_Output(stream.fileno(), "w", closefd=False))
    # On Windows a pipe would get the old code page, though agents and CI read UTF-8.
    encoding = "utf-8" if os.name == "nt" else stream.encoding
    return io.TextIOWrapper(output, encoding, stream.errors, line_buffering=stream.line_buffering)


def main(argv: list[str]) -> int:
    """Run the command that the arguments name, and return its exit status."""
    sys.stdout, sys.stderr = _ignoring_broken_pipe(sys.stdout), _ignoring_broken_pipe(sys.stderr)
    arguments = _parse(argv)
    try:
        status: int = arguments.run(arguments)
        sys.stdout.flush()
    except (UserError, GitError, OSError) as error:
        print(f"rulecue {arguments.command}: {one_line(str(error))}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return status
