"""Starts the program. `rulecue hook` goes to `hook/process.py`, and every other command to `commands/`."""

import os
import sys


def main() -> int:
    """Run the hook or the command that the arguments name, and return the exit status."""
    # Hosts name files in UTF-8, and under another locale Python would spell those names differently on disk.
    if sys.getfilesystemencoding() != "utf-8" and os.name == "posix":
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])

    arguments = sys.argv[1:]
    # The hook skips argparse, which is slow to import and exits 2 on bad arguments: hosts read that as a denial.
    if arguments[:1] == ["hook"] and not {"-h", "--help"}.intersection(arguments):
        try:
            _run_hook(arguments[1:])
        finally:
            # Everything is written and closed. A normal shutdown would only keep the host waiting.
            os._exit(0)

    from rulecue import commands

    return commands.main(arguments)


def _run_hook(arguments: list[str]) -> None:
    """Run the hook and log any failure. The import is guarded too, so a broken upgrade cannot block the host."""
    try:
        from rulecue.hook import process

        process.main(arguments)
    except BaseException as error:
        # Cursor is reported to take empty output for a denial.
        if arguments[:1] == ["cursor"]:
            os.write(1, b"{}\n")

        from rulecue.core import logs

        logs.begin_event("".join(arguments[:1]), "start-up")
        logs.record_error(error)
