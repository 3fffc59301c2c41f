"""The entry point."""

import sys


def main() -> int:
    arguments = sys.argv[1:]
    # The hook skips argparse, which is slow to import and exits 2 on bad arguments: hosts read that as a denial.
    if arguments[:1] == ["hook"] and not {"-h", "--help"}.intersection(arguments):
        from rulecue import hook

        hook.main(arguments[1:])

    from rulecue import commands

    return commands.main(arguments)
