"""The rest of the table: formatters, the launchers that start them, and other tools with subcommands."""

from __future__ import annotations

from rulecue.touches.programs.arguments import (
    ALWAYS,
    DISPATCHES,
    FORMATS,
    LAUNCHES,
    NAMES,
    OPERAND,
    RUNS_SCRIPT,
    WRAPS,
    Program,
)

# Formatters share many options. Listed are those whose value could pass for a file: `formatters` drops other values.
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
    return Program(DISPATCHES, valued, last=OPERAND, chdir=chdir)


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
    "pnpm": Program(LAUNCHES, "--reporter --loglevel", last=OPERAND, chdir="-C --dir", elsewhere="-F --filter"),
    "yarn, yarn run, pnpm run, bun run": Program(LAUNCHES, last=OPERAND, chdir="--cwd", elsewhere="--filter"),
    "bun": Program(RUNS_SCRIPT, "-r", last=OPERAND, script="-e -p --eval --print", chdir="--cwd", elsewhere="--filter"),
    "npm": Program(DISPATCHES, "--prefix --registry --loglevel", last=OPERAND, elsewhere="-w --workspace"),
    "uv": _dispatcher("--project --cache-dir --config-file", chdir="--directory"),
    "poetry": _dispatcher("-P --project", chdir="-C --directory"),
    "make": _dispatcher("-f --file", chdir="-C --directory"),
    "npm run, just, uv tool, pipx, pipenv, pdm, hatch, rye, pixi, conda, bundle": _dispatcher(),
}

# For most of these, all that is known is which options come before a subcommand, which a rule's `commands` needs.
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
    "tsc": Program(DISPATCHES, "-p --project", has_one_dash=True, idle="--noEmit"),
    "gh, gh pr, gh issue, gh run": _dispatcher("-R --repo"),
    "gh pr view, gh pr list, gh pr diff, gh pr checks, gh pr status, gh pr create, gh issue view, gh issue list, "
    "gh run view, gh run list, gh api, docker ps, docker images, docker logs, kubectl get, kubectl describe, "
    "kubectl logs, npm ls, npm view, pnpm list, pip list, pip show, pip freeze, go version, go env": Program(NAMES),
}

_ROWS = _FORMATTERS | _LAUNCHERS | _OTHERS
PROGRAMS = {name: program for names, program in _ROWS.items() for name in names.split(", ")}
