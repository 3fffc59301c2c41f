"""Gives `rulecue hook` its help text. `cli` starts the hook itself, without argparse."""

from argparse import ArgumentParser, Namespace

from rulecue.core import HOST_NAMES
from rulecue.hook import process


def add_arguments(parser: ArgumentParser) -> None:
    """Add this command's arguments to its parser."""
    parser.add_argument("host", choices=HOST_NAMES)


def run(arguments: Namespace) -> int:
    """Answer one event from stdin."""
    process.main([arguments.host])
    return 0
