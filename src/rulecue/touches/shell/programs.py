"""The one table of what programs do with their arguments. A program that is not here touches nothing."""

from __future__ import annotations

# What a program does with its operands.
READS = "reads"
WRITES = "writes"
REMOVES = "removes"
COPIES = "copies"
MOVES = "moves"
NAMES = "names"  # nothing, though its options may
MAKES_FOLDERS = "makes folders"
ASSIGNS = "assigns"  # dd's if= and of=
PATCHES = "patches"  # an apply_patch text
APPLIES_DIFF = "applies a diff"
WRAPS = "wraps"  # runs the command that follows
FEEDS = "feeds"  # runs it with words from its input
DISPATCHES = "dispatches"  # its first operand is a subcommand, listed as "program subcommand"
RUNS_SHELL = "runs shell code"
RUNS_SCRIPT = "runs a script"


class Program:
    """Options are given as one string, with spaces between them."""

    def __init__(
        self,
        role: str,
        valued: str = "",
        *,
        attached: str = "",
        skip: int = 0,
        script: str = "",
        in_place: str = "",
        output: str = "",
        idle: str = "",
        recursive: str = "",
        into: str = "",
        chdir: str = "",
    ) -> None:
        self.role = role
        # Options that take a value; those of `script`, `output`, `into` and `chdir` take one too.
        self.valued = valued
        # Options that take the rest of their own word, if there is any.
        self.attached = attached
        # How many operands come before the files or the command, unless a `script` option stands in for them.
        self.skip = skip
        self.script = script
        # Options that make a reader change its operands.
        self.in_place = in_place
        # Options whose value is a file that gets written.
        self.output = output
        # Options under which the operands are neither shown nor changed.
        self.idle = idle
        # Options under which a folder stands for the files in it. "*" is always.
        self.recursive = recursive
        # Options that name the folder to copy or move into.
        self.into = into
        self.chdir = chdir


_SEARCH = "-m -A -B -C --max-count --context --after-context --before-context"
_SCRIPT = "-e -f --regexp --expression --file"
_NO_LINES = "-l -c -q --files --files-with-matches --files-without-match --count --quiet"
_CHECK = "--check --diff"

_TABLE = {
    "cat tac less more rev strings zcat column": Program(READS),
    "head tail": Program(READS, "-n -c --lines --bytes"),
    "nl": Program(READS, "-b -d -f -h -i -l -n -s -v -w"),
    "bat batcat": Program(READS, "-l -r -H --language --line-range --style"),
    "cut paste": Program(READS, "-b -c -d -f"),
    "od hexdump xxd": Program(READS, "-A -j -N -n -t -l -s"),
    "fold expand": Program(READS, "-w -t"),
    "sort": Program(READS, "-k -t -S -T", output="-o --output"),
    "uniq comm": Program(READS, "-f -s -w"),
    "diff": Program(READS, "-U -C -x -I --label", idle="-q --brief"),
    "grep egrep fgrep": Program(
        READS, f"{_SEARCH} -d --include --exclude --exclude-dir", skip=1, script=_SCRIPT, idle=f"{_NO_LINES} -L"
    ),
    "rg ag": Program(
        READS,
        f"{_SEARCH} -g -t -T -r -j -M -E -d --glob --type --replace --sort",
        skip=1,
        script=_SCRIPT,
        idle=_NO_LINES,
    ),
    "sed gsed": Program(READS, "-l", attached="-i", skip=1, script=_SCRIPT, in_place="-i --in-place"),
    "awk gawk mawk": Program(READS, "-F -v -i", skip=1, script="-f -e", in_place="-i"),
    "jq": Program(READS, "--indent", skip=1, script="-f"),
    "yq": Program(READS, "-o -p -I", skip=1, in_place="-i --inplace --in-place"),
    "tee sponge": Program(WRITES),
    "touch": Program(WRITES, "-d -r -t --date --reference"),
    "truncate": Program(WRITES, "-s -r --size --reference"),
    "dos2unix unix2dos ed": Program(WRITES),
    "dd": Program(ASSIGNS),
    "rm unlink shred trash": Program(REMOVES, recursive="-r -R --recursive"),
    "cp": Program(COPIES, "-S", recursive="-r -R -a --recursive --archive", into="-t --target-directory"),
    "install": Program(COPIES, "-m -o -g -S", into="-t --target-directory", idle="-d"),
    "ln": Program(COPIES, "-S", into="-t --target-directory"),
    "mv": Program(MOVES, "-S", recursive="*", into="-t --target-directory"),
    "mkdir": Program(MAKES_FOLDERS, "-m"),
    "curl": Program(NAMES, "-H -X -d -u -A -w -m -F -e -x", output="-o --output"),
    "wget": Program(NAMES, "-P -o -U", output="-O --output-document"),
    "gofmt goimports shfmt": Program(NAMES, "-r -i", in_place="-w"),
    "clang-format": Program(NAMES, in_place="-i"),
    "prettier eslint": Program(NAMES, "-c --config --ignore-path --parser --ext", in_place="-w --write --fix"),
    "black isort rustfmt": Program(WRITES, "-l -t --config --edition --line-length --profile", idle=f"{_CHECK} -c"),
    "apply_patch applypatch": Program(PATCHES),
    "patch": Program(APPLIES_DIFF, "-p -i -r -F", output="-o", idle="--dry-run", chdir="-d"),
    "env": Program(WRAPS, "-u --unset", chdir="-C --chdir"),
    "sudo doas": Program(WRAPS, "-u -g -h -p -C", chdir="-D"),
    "command builtin exec nohup time setsid busybox": Program(WRAPS, "-a -f -o", idle="-v -V"),
    "nice ionice stdbuf": Program(WRAPS, "-n -c -i -o -e"),
    "timeout": Program(WRAPS, "-k -s --signal --kill-after", skip=1),
    "npx bunx uvx": Program(WRAPS, "-p --package --from --with"),
    "xargs": Program(FEEDS, "-I -n -P -L -s -d -E -a"),
    "sh bash zsh dash ksh": Program(RUNS_SHELL, "-o -O --rcfile", idle="-n"),
    "python pypy py": Program(RUNS_SCRIPT, "-W -X -m", script="-c"),
    "node nodejs bun tsx": Program(RUNS_SCRIPT, "-r --require --import", script="-e -p --eval --print"),
    "perl ruby": Program(RUNS_SCRIPT, attached="-i -I -M -m -F -C -r", script="-e -E", in_place="-i"),
    "php": Program(RUNS_SCRIPT, script="-r"),
    "git": Program(DISPATCHES, "-c --git-dir --work-tree", chdir="-C"),
    "uv poetry pipenv pnpm yarn ruff": Program(DISPATCHES),
}
PROGRAMS = {name: program for names, program in _TABLE.items() for name in names.split()} | {
    "git mv": Program(MOVES, recursive="*", idle="-n --dry-run"),
    "git rm": Program(REMOVES, recursive="-r", idle="-n --dry-run --cached"),
    # Only after `--` are checkout's operands surely files. `effects` knows that.
    "git checkout": Program(WRITES, "-b -B"),
    "git restore": Program(WRITES, "-s --source", idle="-S --staged", in_place="-W --worktree"),
    "git apply": Program(APPLIES_DIFF, "-p", idle="--check --stat --numstat --cached"),
    "git blame": Program(READS, "-L"),
    "git diff": Program(READS, idle="--stat --name-only --name-status --numstat --quiet --check"),
    "ruff format": Program(WRITES, "--config --line-length", idle=_CHECK),
    "ruff check": Program(NAMES, "--config --select --ignore", in_place="--fix"),
    **dict.fromkeys(
        ("uv run", "poetry run", "pipenv run", "pnpm exec", "yarn exec"), Program(WRAPS, "-p --python --with")
    ),
}
