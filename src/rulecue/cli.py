"""The entry point."""

import os
import sys


def main() -> int:
    # Hosts name files in UTF-8, and under another locale Python would spell those names differently on disk.
    if sys.getfilesystemencoding() != "utf-8" and os.name == "posix":
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])

    arguments = sys.argv[1:]
    # The hook skips argparse, which is slow to import and exits 2 on bad arguments: hosts read that as a denial.
    if arguments[:1] == ["hook"] and not {"-h", "--help"}.intersection(arguments):
        from rulecue import hook

        hook.main(arguments[1:])

    from rulecue import commands

    return commands.main(arguments)
