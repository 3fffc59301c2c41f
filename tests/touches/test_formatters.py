import pytest

LAUNCHERS = [
    "",
    "npx ",
    "npx --yes ",
    "npm exec -- ",
    "pnpm ",
    "pnpm exec ",
    "pnpm -s dlx ",
    "yarn ",
    "yarn run ",
    "bunx ",
    "bun run ",
    "bun ",
    "corepack pnpm run ",
    "node node_modules/.bin/",
    "./node_modules/.bin/",
]


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_a_formatter_is_found_behind_any_launcher(launcher, project):
    found = project.find(f"{launcher}prettier --write src/a.py")
    assert project.names(found.writes) == {"src/a.py"}
    assert found.rearranges
    assert not found.has_unknown_writes


@pytest.mark.parametrize(
    "command",
    [
        "npx prettier@3 -w src/a.py",
        "npm exec prettier -- --write src/a.py",
        "php vendor/bin/pint src/a.py",
        "buf format -w src/a.py",
        "npx -y @biomejs/biome@1.9 check --write src/a.py",
        "python3 -m black -q src/a.py",
        "python -m ruff check --fix --select I src/a.py",
        "uv run --frozen python -m isort src/a.py",
        "uv run -m black src/a.py",
        "uvx ruff@0.4 format src/a.py",
        "pipx run black==24.1.0 src/a.py",
        "pnpm -C src eslint --fix a.py",
        "yarn --cwd src prettier --write a.py",
        "bundle exec rubocop -A src/a.py",
        "prettier --check --write src/a.py",
        "gofmt -l -s -w src/a.py",
        "clang-format-18 -i -style=file src/a.py",
        # The value of an option is no file.
        "eslint --fix --max-warnings 0 src/a.py",
        "eslint --fix -c src/b.py --ext .ts --rule 'a/b: 2' --some-new-option warn src/a.py",
        "black --target-version py311 -l 100 --config src/b.py src/a.py",
        "ruff format --target-version py311 --exclude src/b.py src/a.py",
        "ruff --config src/b.py check --fix --extend-select F401 src/a.py",
        "isort --settings-path src/b.py --py 3.11 src/a.py",
        "prettier --write --tab-width 2 --trailing-comma all --plugin ./p.js --ignore-path src/b.py src/a.py",
    ],
)
def test_a_formatter_writes_just_its_files(command, project):
    assert project.writes(command) == {"src/a.py"}


@pytest.mark.parametrize(
    "command",
    [
        "isort --check-only src/a.py",
        "isort -c src/a.py",
        "ruff check --fix --show-files src/a.py",
        "dos2unix --info src/a.py",
        "python -m black --diff src/a.py",
        "black --check src/a.py",
        "ruff format --diff src/a.py",
        "ruff check --fix --diff src/a.py",
        "ruff check src/a.py",
        "clang-format -i --dry-run src/a.py",
        "eslint --fix-dry-run src/a.py",
        "pnpm prettier -l src/a.py",
        "rustfmt --emit stdout src/a.py",
        "cargo fmt -- --check",
        "gofmt -d src/a.py",
        "terraform fmt -check src/a.py",
        "php-cs-fixer fix --dry-run src/a.py",
        "dart format -o none src/a.py",
        "mix format --check-formatted src/a.py",
    ],
)
def test_a_formatter_that_only_checks_writes_nothing(command, project):
    found = project.find(command)
    assert (found.writes, found.has_unknown_writes, found.rearranges) == ((), False, False)


@pytest.mark.parametrize(
    ("operands", "files"),
    [
        ("'src/*.py'", "src/a.py|src/b.py|src/my file.py"),
        ("'./src/**/[ac].py'", "src/a.py|src/deep/c.py"),
        ("'**/*.{md,tsx}' '!docs/**'", "web/app/[id]/page.tsx|说明/读我.md"),
        ("web/**/*.tsx", "web/app/[id]/page.tsx"),
        ("'web/app/[id]/page.tsx' 'src/*.none' src", "web/app/[id]/page.tsx"),
    ],
)
def test_a_formatter_expands_patterns_itself(operands, files, project):
    project.write("node_modules/x/README.md", "")
    assert project.writes(f"npx prettier --write {operands}") == set(files.split("|"))


@pytest.mark.parametrize(
    "command",
    [
        "pnpm rm src/a.py",
        "yarn install src/a.py src/b.py",
        "python -m patch src/a.py",
        "pnpm -F x prettier -w src/a.py",
    ],
)
def test_a_launcher_has_commands_and_folders_of_its_own(command, project):
    assert not project.writes(command)
