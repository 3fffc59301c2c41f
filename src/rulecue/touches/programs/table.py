"""What the system's programs and git do with their arguments. `tools` has the rest; any other program may write."""

from __future__ import annotations

import os

from rulecue.touches.programs.arguments import (
    ALWAYS,
    APPLIES_DIFF,
    CHECKS_OUT,
    CONVERTS,
    COPIES,
    DISPATCHES,
    FEEDS,
    FINDS,
    MAKES_FOLDERS,
    MOVES,
    NAMES,
    OPERAND,
    PATCHES,
    READS,
    REARRANGES,
    REMOVES,
    RESTORES,
    RUNS_POWERSHELL,
    RUNS_SCRIPT,
    RUNS_SHELL,
    TEES,
    TOUCHES,
    UNTRACKS,
    WRAPS,
    Program,
)

_SEARCH = "-m -A -B -C --max-count --context --after-context --before-context"
_SCRIPT = "-e -f --regexp --expression --file"
_NO_LINES = "-l -c -q --files --files-with-matches --files-without-match --count --quiet"
_TARGET = "-t --target-directory"

_ROWS = {
    # Programs that show no file and change no file's text.
    "ls, dir, wc, stat, file, du, df, cmp, realpath, readlink, dirname, basename, pwd, which, whereis, type, hash, "
    "echo, printf, test, [, true, false, :, sleep, wait, seq, expr, bc, yes, tr, date, uuidgen, mktemp, printenv, id, "
    "whoami, hostname, uname, nproc, uptime, free, ps, pgrep, lsof, kill, pkill, jobs, dirs, clear, tput, man, "
    "md5sum, sha1sum, sha256sum, sha512sum, shasum, cksum, base64, chmod, chown, chgrp, rmdir, "
    "cd, set, shopt, alias, unalias, umask, ulimit": Program(NAMES),
    "tree": Program(NAMES, "-L -I -P", output="-o"),
    "fd, fdfind": Program(NAMES, "-e -t -d -E", unnamed="-x -X --exec --exec-batch"),
    "find": Program(FINDS, last=OPERAND, has_one_dash=True),
    # Readers.
    "cat, tac, less, more, rev, strings, zcat, column": Program(READS),
    "head, tail": Program(READS, "-n -c --lines --bytes"),
    "nl": Program(READS, "-b -d -f -h -i -l -n -s -v -w"),
    "bat, batcat": Program(READS, "-l -r -H --language --line-range --style"),
    "cut, paste": Program(READS, "-b -c -d -f"),
    "od, hexdump": Program(READS, "-A -j -N -n -t -s"),
    "xxd": Program(READS, "-c -g -l -s", writes_second=True),
    "fold, expand": Program(READS, "-w -t"),
    "sort": Program(READS, "-k -t -S -T", output="-o --output"),
    "uniq": Program(READS, "-f -s -w", writes_second=True),
    "comm": Program(READS),
    "diff": Program(READS, "-U -C -x -I --label", idle="-q --brief"),
    "grep, egrep, fgrep": Program(
        READS, f"{_SEARCH} -d --include --exclude --exclude-dir", skip=1, script=_SCRIPT, idle=f"{_NO_LINES} -L"
    ),
    "rg, ag": Program(
        READS,
        f"{_SEARCH} -g -t -T -r -j -M -E -d --glob --type --replace --sort",
        skip=1,
        script=_SCRIPT,
        idle=_NO_LINES,
    ),
    "sed, gsed": Program(
        READS, "-l", attached="-i", skip=1, script=_SCRIPT, in_place="-i --in-place", unnamed="-f --file"
    ),
    "awk, gawk, mawk": Program(READS, "-F -v -i", skip=1, script="-f -e", in_place="-i=inplace", unnamed="-f"),
    "jq": Program(READS, "--indent", skip=1, script="-f"),
    "yq": Program(READS, "-o -p -I", skip=1, in_place="-i --inplace --in-place"),
    # Writers.
    "tee, sponge": Program(TEES),
    "touch": Program(TOUCHES, "-d -r -t --date --reference"),
    "truncate": Program(NAMES, "-s -r --size --reference", in_place=ALWAYS),
    "ed, ex": Program(NAMES, "-p -c", in_place=ALWAYS),
    "sd": Program(NAMES, "-f -n --flags --max-replacements", skip=2, in_place=ALWAYS, idle="-p --preview"),
    "dd": Program(CONVERTS),
    "rm, unlink, shred, trash": Program(REMOVES, recursive="-r -R --recursive"),
    "cp": Program(COPIES, "-S", recursive="-r -R -a --recursive --archive", into=_TARGET),
    "install": Program(COPIES, "-m -o -g -S", into=_TARGET, idle="-d", unnamed="-d"),
    "ln": Program(COPIES, "-S", into=_TARGET),
    "mv": Program(MOVES, "-S", recursive=ALWAYS, into=_TARGET),
    "mkdir": Program(MAKES_FOLDERS, "-m"),
    "curl": Program(NAMES, "-H -X -d -u -A -w -m -F -e -x", output="-o --output", unnamed="-O --remote-name"),
    "wget": Program(NAMES, "-P -o -U", output="-O --output-document", unnamed=ALWAYS),
    "apply_patch, applypatch": Program(PATCHES),
    "patch": Program(
        APPLIES_DIFF,
        "-p -i -r -F -B -D -V -Y -g -z -o --strip --input --output --fuzz --reject-file --prefix --suffix",
        idle="--dry-run",
        chdir="-d --directory",
    ),
    # Programs that run others.
    "env": Program(WRAPS, "-u --unset", last=OPERAND, chdir="-C --chdir", unnamed="-S"),
    "sudo, doas": Program(WRAPS, "-u -g -h -p -C --user --group", last=OPERAND, chdir="-D"),
    "command, builtin, exec, nohup, time, setsid, busybox": Program(WRAPS, "-a -f -o", last=OPERAND, idle="-v -V"),
    "nice, ionice, stdbuf": Program(WRAPS, "-n -c -i -o -e", last=OPERAND),
    "timeout": Program(WRAPS, "-k -s --signal --kill-after", last=OPERAND, skip=1),
    "flock": Program(WRAPS, "-w -E --timeout", last=OPERAND, skip=1),
    "xargs": Program(FEEDS, "-I -n -P -L -s -d -E -a --max-args --max-procs", last=OPERAND),
    "sh, bash, zsh, dash, ksh": Program(RUNS_SHELL, "-o -O --rcfile", last=OPERAND, idle="-n"),
    "pwsh, powershell": Program(RUNS_POWERSHELL, last=OPERAND, has_one_dash=True),
    "python, pypy, py": Program(RUNS_SCRIPT, "-W -X -m", last=f"{OPERAND} -m -c", script="-c", idle="-V"),
    "node, nodejs, tsx": Program(
        RUNS_SCRIPT,
        "-r --require --import --input-type",
        last=OPERAND,
        script="-e -p --eval --print",
        idle="-v --check",
    ),
    "perl, ruby": Program(RUNS_SCRIPT, attached="-i -I -M -m -F -C -r", last=OPERAND, script="-e -E", in_place="-i"),
    "php": Program(RUNS_SCRIPT, last=OPERAND, script="-r", idle="-l -v"),
    # git.
    "git": Program(DISPATCHES, "-c --git-dir --work-tree --namespace", last=OPERAND, chdir="-C"),
    "git status, git log, git show, git grep, git branch, git tag, git remote, git config, git add, "
    "git fetch, git describe, git reflog, git shortlog, git ls-files, git ls-tree, git ls-remote, "
    "git rev-parse, git rev-list, git cat-file, git check-ignore, git merge-base, git diff-tree, git show-ref, "
    "git for-each-ref, git symbolic-ref, git help, git version, git stash list, git stash show, git stash drop, "
    "git worktree list, git submodule status": Program(NAMES),
    "git commit, git push": Program(NAMES),
    "git blame": Program(READS, "-L"),
    "git diff": Program(READS, output="--output", idle="--stat --name-only --name-status --numstat --quiet --check"),
    "git mv": Program(MOVES, recursive=ALWAYS, idle="-n --dry-run"),
    "git rm": Program(UNTRACKS, recursive="-r", idle="-n --dry-run --cached"),
    "git restore": Program(RESTORES, "-s --source"),
    "git checkout, git switch": Program(CHECKS_OUT, "-b -B -c -C --create --orphan"),
    "git apply": Program(
        APPLIES_DIFF,
        "-p -C --directory --whitespace --include --exclude",
        idle="--check --stat --numstat --summary --cached",
        anyway="--apply",
    ),
    "git stash, git merge, git rebase, git pull, git revert, git cherry-pick, git am, git bisect, "
    "git clean, git clone, git worktree, git submodule, git sparse-checkout": Program(REARRANGES),
    "git reset": Program(REARRANGES, in_place="--hard --merge --keep"),
}
_PROGRAMS = {name: program for names, program in _ROWS.items() for name in names.split(", ")}


def program_name(word: str) -> str:
    """`/usr/bin/git`, `git.exe`, `prettier@3` and `@biomejs/biome@1` without their folder, suffix and version."""
    name = os.path.basename(word.replace("\\", "/")).partition("@")[0].partition("==")[0]
    stem, suffix = os.path.splitext(name)
    return stem.lower() if suffix.lower() in (".exe", ".cmd") else name


def look_up(name: str) -> Program | None:
    """`name` may have subcommands after it, or a version: "git rm", "python3.12"."""
    if program := _PROGRAMS.get(name) or _PROGRAMS.get(name.rstrip("0123456789.-")):
        return program
    from rulecue.touches.programs import tools

    return tools.PROGRAMS.get(name) or tools.PROGRAMS.get(name.rstrip("0123456789.-"))


def is_of_the_system(name: str) -> bool:
    return name in _PROGRAMS
