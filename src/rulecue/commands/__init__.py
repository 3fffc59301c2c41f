"""Parses the command line. Each subcommand is a module with a `run` that takes the parsed arguments."""

from __future__ import annotations

import argparse
import importlib
import io
import os
import sys

from rulecue import __version__, hosts
from rulecue.git import GitError
from rulecue.install.changes import Refusal
from rulecue.text import one_line


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="rulecue", description="Gives a coding agent a project's rules before it writes the files they govern."
    )
    parser.add_argument("--version", action="version", version=f"rulecue {__version__}")
    subcommands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def add(name: str, summary: str, *, json: bool = True) -> argparse.ArgumentParser:
        command = subcommands.add_parser(name, help=summary, description=summary[0].upper() + summary[1:] + ".")
        if json:
            command.add_argument("--json", action="store_true", help="print JSON")
        return command

    for name, summary in (("init", "register the hook with your coding agents"), ("uninstall", "undo init")):
        command = add(name, summary, json=False)
        command.add_argument("--host", action="append", choices=hosts.NAMES, help="this host; may be repeated")
        command.add_argument("--user", action="store_true", help="in your own settings, for all projects")
        command.add_argument("--dry-run", action="store_true", help="show the diff and change nothing")

    command = add("match", "list the rules that govern files")
    command.add_argument("files", nargs="*", metavar="FILE")
    command.add_argument("--bodies", action="store_true", help="print the rules' text too")
    command.add_argument(
        "--diff", nargs="?", const="", metavar="REV", help="the files changed since REV, or not yet committed"
    )

    command = add("check", "report what is wrong in the rules and the configuration")
    command.add_argument("--strict", action="store_true", help="exit 1 on warnings too")
    command.add_argument("--github", action="store_true", help="print GitHub Actions annotations")

    add("explain", "say why each rule applies to a file, or does not").add_argument("file", metavar="FILE")

    command = add("preview", "print the text that an agent would get for a file")
    command.add_argument("file", metavar="FILE")
    command.add_argument("--host", choices=hosts.NAMES, help="show a write in this host, in place of a read")

    command = add("coverage", "show which files have no rules, or too many")
    command.add_argument("--depth", type=int, default=2, metavar="N", help="levels of folders to show (default 2)")
    command.add_argument(
        "--html", nargs="?", const="rulecue-coverage.html", metavar="FILE", help="write a map to click through"
    )

    command = add("log", "show what an agent really got")
    command.add_argument("conversation", nargs="?", metavar="ID", help="a conversation's id, or its start")
    command.add_argument("--list", action="store_true", help="list the project's conversations")

    add("doctor", "find out why nothing is happening")
    add("mcp", "serve the rules over MCP, on stdio", json=False)
    add("hook", "answer one event of a host, read from stdin", json=False).add_argument("host", choices=hosts.NAMES)
    return parser


def main(argv: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    parser = _parser()
    arguments = parser.parse_args(argv)
    if arguments.command == "match" and not arguments.files and arguments.diff is None:
        parser.error("match needs a FILE or --diff")
    try:
        status: int = importlib.import_module(f"{__name__}.{arguments.command}").run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has what it wanted. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (Refusal, GitError, OSError) as error:
        print(f"rulecue {arguments.command}: {one_line(str(error))}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return status
