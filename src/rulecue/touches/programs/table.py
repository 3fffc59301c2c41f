"""Lists the programs that are understood. A command that runs any other program counts as a script."""

import os

from rulecue.touches.programs import arguments as roles
from rulecue.touches.programs.arguments import ALWAYS, FORMATS, NAMES, OPERAND, READS, WRAPS, Program

_SEARCH = "-m -A -B -C --max-count --context --after-context --before-context"
_SCRIPT = "-e -f --regexp --expression --file"
_NO_LINES = "-l -c -q --files --files-with-matches --files-without-match --count --quiet"
_TARGET = "-t --target-directory"

_SYSTEM = {
    # Programs that show no file and change no file's text.
    "ls, dir, wc, stat, file, du, df, cmp, realpath, readlink, dirname, basename, pwd, which, whereis, type, hash, "
    "echo, printf, test, [, true, false, :, sleep, wait, seq, expr, bc, yes, tr, date, uuidgen, mktemp, printenv, id, "
    "whoami, hostname, uname, nproc, uptime, free, ps, pgrep, lsof, kill, pkill, jobs, dirs, clear, tput, man, "
    "md5sum, sha1sum, sha256sum, sha512sum, shasum, cksum, base64, chmod, chown, chgrp, rmdir, "
    "cd, set, unalias, umask, ulimit": Program(NAMES),
    "tree": Program(NAMES, "-L -I -P", output="-o"),
    "fd, fdfind": Program(NAMES, "-e -t -d -E", unnamed="-x -X --exec --exec-batch"),
    "find": Program(roles.FIND, last=OPERAND, has_one_dash=True),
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
    "tee, sponge": Program(roles.TEES),
    "touch": Program(roles.CREATES, "-d -r -t --date --reference"),
    "truncate": Program(NAMES, "-s -r --size --reference", in_place=ALWAYS),
    "ed, ex": Program(NAMES, "-p -c", in_place=ALWAYS),
    "sd": Program(NAMES, "-f -n --flags --max-replacements", skip=2, in_place=ALWAYS, idle="-p --preview"),
    "dd": Program(roles.CONVERTS),
    "rm, unlink, shred, trash": Program(roles.REMOVES, recursive="-r -R --recursive"),
    "cp": Program(roles.COPIES, "-S", recursive="-r -R -a --recursive --archive", into=_TARGET),
    "install": Program(roles.COPIES, "-m -o -g -S", into=_TARGET, idle="-d", unnamed="-d"),
    "ln": Program(roles.COPIES, "-S", into=_TARGET),
    "mv": Program(roles.MOVES, "-S", recursive=ALWAYS, into=_TARGET),
    "mkdir": Program(roles.MAKES_FOLDERS, "-m"),
    "curl": Program(NAMES, "-H -X -d -u -A -w -m -F -e -x", output="-o --output", unnamed="-O --remote-name"),
    "wget": Program(NAMES, "-P -o -U", output="-O --output-document", unnamed=ALWAYS),
    "apply_patch, applypatch": Program(roles.PATCHES),
    "patch": Program(
        roles.APPLIES_DIFF,
        "-p -i -r -F -B -D -V -Y -g -z --strip --input --fuzz --reject-file --prefix --suffix",
        idle="--dry-run",
        output="-o --output",
        unnamed="-R --reverse -o --output",
        chdir="-d --directory",
    ),
    # Programs that run others.
    "env": Program(WRAPS, "-u --unset", last=OPERAND, chdir="-C --chdir", unnamed="-S"),
    "sudo, doas": Program(WRAPS, "-u -g -h -p -C --user --group", last=OPERAND, chdir="-D"),
    "command, builtin, exec, nohup, time, setsid, busybox": Program(WRAPS, "-a -f -o", last=OPERAND, idle="-v -V"),
    "nice, ionice, stdbuf": Program(WRAPS, "-n -c -i -o -e", last=OPERAND),
    "timeout": Program(WRAPS, "-k -s --signal --kill-after", last=OPERAND, skip=1),
    "flock": Program(WRAPS, "-w -E --timeout", last=OPERAND, skip=1),
    "rtk, rtk proxy, rtk err, rtk test, rtk summary": Program(WRAPS, last=OPERAND),
    "rtk read, rtk smart, rtk json, rtk log": Program(READS, "-l -m -d --level --max-lines --tail-lines --depth"),
    "xargs": Program(roles.XARGS, "-I -n -P -L -s -d -E -a --max-args --max-procs", last=OPERAND),
    "sh, bash, zsh, dash, ksh": Program(roles.RUNS_SHELL, "-o -O --rcfile", last=OPERAND, idle="-n"),
    "pwsh, powershell": Program(roles.RUNS_POWERSHELL, last=OPERAND, has_one_dash=True),
    "python, pypy, py": Program(roles.INTERPRETS, "-W -X -m", last=f"{OPERAND} -m -c", script="-c", idle="-V"),
    "node, nodejs, tsx": Program(
        roles.INTERPRETS,
        "-r --require --import --input-type",
        last=OPERAND,
        script="-e -p --eval --print",
        idle="-v --check",
    ),
    "perl, ruby": Program(
        roles.INTERPRETS, attached="-i -I -M -m -F -C -r", last=OPERAND, script="-e -E", in_place="-i"
    ),
    "php": Program(roles.INTERPRETS, last=OPERAND, script="-r", idle="-l -v"),
    # git.
    "git": Program(roles.DISPATCHES, "-c --git-dir --work-tree --namespace", last=OPERAND, chdir="-C"),
    "git status, git log, git show, git grep, git branch, git tag, git remote, git config, git add, "
    "git fetch, git describe, git reflog, git shortlog, git ls-files, git ls-tree, git ls-remote, "
    "git rev-parse, git rev-list, git cat-file, git check-ignore, git merge-base, git diff-tree, git show-ref, "
    "git for-each-ref, git symbolic-ref, git help, git version, git stash list, git stash show, git stash drop, "
    "git worktree list, git submodule status": Program(NAMES),
    "git commit, git push": Program(roles.GIT_RUNS_HOOKS),
    "git blame": Program(READS, "-L"),
    "git diff": Program(READS, output="--output", idle="--stat --name-only --name-status --numstat --quiet --check"),
    "git mv": Program(roles.MOVES, recursive=ALWAYS, idle="-n --dry-run"),
    "git rm": Program(roles.GIT_REMOVES, recursive="-r", idle="-n --dry-run --cached"),
    "git restore": Program(roles.GIT_RESTORES, "-s --source"),
    "git checkout, git switch": Program(roles.GIT_CHECKS_OUT, "-b -B -c -C --create --orphan"),
    "git apply": Program(
        roles.APPLIES_DIFF,
        "-p -C --directory --whitespace --include --exclude",
        idle="--check --stat --numstat --summary --cached",
        anyway="--apply",
        unnamed="-R --reverse --directory",
    ),
    "git stash, git merge, git rebase, git pull, git revert, git cherry-pick, git am, git bisect, "
    "git clean, git clone, git worktree, git submodule, git sparse-checkout": Program(roles.GIT_MOVES_TREE),
    "git reset": Program(roles.GIT_MOVES_TREE, in_place="--hard --merge --keep"),
}

# These options of formatters have a value that could be mistaken for a file to format.
_SETTINGS = (
    "--config --config-path --config-file --configuration --settings --settings-path --settings-file --sp --style "
    "--global-config --editorconfig --ignore --ignore-path --ignore-pattern --exclude --extend-exclude --include "
    "--skip --extend-skip --skip-glob --extend-skip-glob --sg --src --src-path --stdin-filename --stdin-filepath "
    "--assume-filename --cache-dir --cache-file --cache-location --plugin --parser --rulesdir --rule --ext --require "
    "--custom-syntax --format --formatter --output-format --reporter --tsconfig --manifest-path --baseline "
    "--per-file-ignores --extend-per-file-ignores --select --extend-select --profile --project --known-first-party "
    "--known-local-folder --target-version --python-version --required-version --line-length --max-warnings "
    "--edition --log-level --loglevel --emit --dialect"
)
_ONLY_CHECKS = (
    "--check --check-only --diff --dry-run --dryrun -h --show-files --show-settings --show-config --print-config"
)
_REPORT = "-o --output-file"


def _formatter(in_place: str = ALWAYS, valued: str = "", idle: str = _ONLY_CHECKS, output: str = "") -> Program:
    return Program(FORMATS, f"{_SETTINGS} {valued}", in_place=in_place, idle=idle, output=output)


def _dispatcher(valued: str = "", chdir: str = "") -> Program:
    return Program(roles.DISPATCHES, valued, last=OPERAND, chdir=chdir)


_FORMATTERS = {
    # With --write, these write even when they also check.
    "prettier": _formatter("-w --write", idle="--write=false"),
    "gofmt, gofumpt, goimports": Program(FORMATS, "-r -local -srcdir -lang", has_one_dash=True, in_place="-w"),
    "shfmt": Program(FORMATS, "-i -ln --indent --filename", has_one_dash=True, in_place="-w --write -lw -wl"),
    "eslint, stylelint, oxlint, standard": _formatter("--fix", "-c -f -i", output=_REPORT),
    "markdownlint, markdownlint-cli2": _formatter("-f --fix", "-c -i -p -r", output="-o --output"),
    "biome format, biome check, biome lint": _formatter("--write --fix --apply --apply-unsafe"),
    "dprint fmt, deno fmt, taplo fmt, taplo format, zig fmt": _formatter(valued="-c"),
    "go fmt": _formatter(idle="-n"),
    "oxfmt, nixfmt, alejandra, csharpier format, phpcbf": _formatter(idle=f"{_ONLY_CHECKS} --list-different"),
    "scalafmt": _formatter(valued="-c", idle=f"{_ONLY_CHECKS} --test --list --stdout"),
    "yamlfmt": Program(FORMATS, "-conf", has_one_dash=True, in_place=ALWAYS, idle="-dry -lint"),
    "buf format, codespell": _formatter("-w --write --write-changes", "-I --ignore-words", idle=""),
    "golangci-lint run": _formatter("--fix", "-c"),
    "dos2unix, unix2dos": _formatter(idle="-i --info"),
    "black": _formatter(valued="-l -t -W", idle=f"{_ONLY_CHECKS} -c --code"),
    "isort": _formatter(valued="-l -w -m -s -p -o -a", idle=f"{_ONLY_CHECKS} -c -d --df --stdout"),
    "ruff format, mdformat, pyupgrade, sqlfluff fix, sqlfluff format": _formatter(),
    "ruff check": _formatter("--fix --fix-only --add-noqa", idle=f"{_ONLY_CHECKS} --no-fix", output=_REPORT),
    "autopep8, autoflake, yapf, docformatter, cmake-format, ormolu, fourmolu": _formatter("-i --in-place", "-e"),
    "rustfmt, cargo fmt": _formatter(
        valued="-p --package", idle=f"{_ONLY_CHECKS} --emit=stdout --emit=checkstyle --emit=json"
    ),
    "clang-format": Program(
        FORMATS, "--style -style --assume-filename", has_one_dash=True, in_place="-i", idle="-n --dry-run -dry-run"
    ),
    "google-java-format, swift-format": _formatter("-i -r --replace --in-place", idle="-n --dry-run"),
    "swiftformat": _formatter(idle=f"{_ONLY_CHECKS} --lint"),
    "ktlint": Program(FORMATS, "--editorconfig --baseline --reporter", in_place="-F --format"),
    "rubocop, standardrb": _formatter("-a -A -x --fix --autocorrect --autocorrect-all --auto-correct", "-c -r -f"),
    "stylua": _formatter(valued="-f -g", idle=f"{_ONLY_CHECKS} -c"),
    "php-cs-fixer fix, pint": _formatter(idle="--dry-run --test"),
    "mix format": _formatter(valued="--dot-formatter", idle="--check-formatted --dry-run"),
    "dart format": _formatter(valued="-o --output", idle="-o=none -o=show --output=none --output=show"),
    "terraform fmt, tofu fmt": Program(FORMATS, has_one_dash=True, in_place=ALWAYS, idle="-check -write=false"),
}

_UV = "-p --python --with --with-requirements --from --package --project --group --extra --env-file --index"
_LAUNCHERS = {
    "npx, pnpx, bunx, bun x, npm exec, npm x, pnpm dlx, yarn dlx": Program(
        WRAPS, "-p --package --prefix", last=OPERAND, elsewhere="-w --workspace", unnamed="-c --call"
    ),
    "pnpm exec, yarn exec, bundle exec, poetry run, pipenv run, pdm run, hatch run, rye run, pixi run": Program(
        WRAPS, last=OPERAND
    ),
    "uvx, uv run, uv tool run, pipx run": Program(WRAPS, f"{_UV} --spec", last=OPERAND, chdir="--directory"),
    "conda run": Program(WRAPS, "-n -p --name --prefix", last=OPERAND, chdir="--cwd"),
    "cross-env, corepack": Program(WRAPS, last=OPERAND),
    "pnpm": Program(roles.LAUNCHES, "--reporter --loglevel", last=OPERAND, chdir="-C --dir", elsewhere="-F --filter"),
    "yarn, yarn run, pnpm run, bun run": Program(roles.LAUNCHES, last=OPERAND, chdir="--cwd", elsewhere="--filter"),
    "bun": Program(
        roles.INTERPRETS, "-r", last=OPERAND, script="-e -p --eval --print", chdir="--cwd", elsewhere="--filter"
    ),
    "npm": Program(roles.DISPATCHES, "--prefix --registry --loglevel", last=OPERAND, elsewhere="-w --workspace"),
    "uv": _dispatcher("--project --cache-dir --config-file", chdir="--directory"),
    "poetry": _dispatcher("-P --project", chdir="-C --directory"),
    "make": _dispatcher("-f --file", chdir="-C --directory"),
    "npm run, just, uv tool, pipx, pipenv, pdm, hatch, rye, pixi, conda, bundle": _dispatcher(),
}

# Most of these rows only say which options take a value, so that a rule's `commands` can find the subcommand.
_OTHERS = {
    "ruff": _dispatcher("--config"),
    "buf, csharpier, golangci-lint": _dispatcher(),
    "biome, dprint, deno, taplo, zig, sqlfluff, php-cs-fixer, mix, dart, dotnet, terraform, tofu": _dispatcher(),
    "go": _dispatcher(chdir="-C"),
    "cargo": _dispatcher("--config --color -Z", chdir="-C"),
    "pip": _dispatcher("--python --proxy --cache-dir --log"),
    "docker, podman": _dispatcher("-H -c -f -p --host --context --config --file --project-name --profile --env-file"),
    "docker-compose": _dispatcher("-f -p --file --project-name --profile --env-file"),
    "kubectl, helm": _dispatcher("-n --namespace --context --kube-context --kubeconfig"),
    "aws, gcloud": _dispatcher("--profile --region --output --project"),
    "alembic": _dispatcher("-c -n -x --config --name"),
    "mypy, pyright, flake8, pylint, shellcheck, yamllint, go vet": Program(NAMES),
    "tsc": Program(roles.DISPATCHES, "-p --project", has_one_dash=True, idle="--noEmit"),
    "gh, gh pr, gh issue, gh run": _dispatcher("-R --repo"),
    "gh pr view, gh pr list, gh pr diff, gh pr checks, gh pr status, gh pr create, gh issue view, gh issue list, "
    "gh run view, gh run list, gh api, docker ps, docker images, docker logs, kubectl get, kubectl describe, "
    "kubectl logs, npm ls, npm view, pnpm list, pip list, pip show, pip freeze, go version, go env": Program(NAMES),
}


def _by_name(rows: dict[str, Program]) -> dict[str, Program]:
    return {name: program for names, program in rows.items() for name in names.split(", ")}


SYSTEM_PROGRAMS = _by_name(_SYSTEM)
_PROGRAMS = SYSTEM_PROGRAMS | _by_name(_FORMATTERS | _LAUNCHERS | _OTHERS)
# These formatters expand a quoted glob themselves. The others take it for the name of a file.
EXPAND_GLOBS = (
    *("prettier", "eslint", "stylelint", "standard", "markdownlint", "oxfmt", "dprint", "deno", "taplo"),
    *("ktlint", "rubocop", "mix", "swiftformat"),
)


def program_name(word: str) -> str:
    """Return the name in `/usr/bin/git`, `git.exe` or `prettier@3`, without the folder, suffix or version."""
    name = os.path.basename(word.replace("\\", "/")).partition("@")[0].partition("==")[0]
    stem, suffix = os.path.splitext(name)
    return stem.lower() if suffix.lower() in (".exe", ".cmd") else name


def look_up(name: str) -> Program | None:
    """Return the row for a name, which may include a subcommand ("git rm") or a version ("python3.12")."""
    return _PROGRAMS.get(name) or _PROGRAMS.get(name.rstrip("0123456789.-"))
