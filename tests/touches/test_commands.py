"""What a command line runs, and whether all that it does is known."""

import pytest

from rulecue.touches.command_words import starts_with


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("git add -A && git -C . commit", "git commit"),
        ("/usr/bin/git -c a=b --no-pager commit -m x", "git commit"),
        ("env A=1 sudo -u me timeout 5 git.exe commit", "git commit"),
        ("A=1 bash -lc 'cd src; git commit'", "git commit"),
        ("echo x | xargs -I{} git commit -m {}", "git commit"),
        ('echo "$(git commit)"', "git commit"),
        ("find . -name .git -execdir git commit ';'", "git commit"),
        ("save() { git commit; }; if x; then save; fi", "git commit"),
        ("G=git; $G 'commit'\nfi", "git commit"),
        ("pnpm --filter x add y", "pnpm add"),
        ("yarn workspace web add y", "yarn add"),
        ("npm -w web install y", "npm install"),
        ("cargo +nightly publish", "cargo publish"),
        ("docker compose -f x.yml up -d", "docker compose up"),
        ("kubectl -n prod apply -f x", "kubectl apply"),
        ("uv run python3.12 -m pytest -q", "pytest"),
        ("uv run python3.12 -m pytest -q", "uv run"),
        ("python3 manage.py migrate", "python manage.py migrate"),
        ("npx prisma@5 migrate dev", "prisma migrate"),
        ("pnpm prisma migrate dev", "prisma migrate"),
        ("git push origin main --force", "git push --force"),
        ("rm -f -r x", "rm -rf"),
        ("./scripts/deploy.sh prod", "scripts/deploy.sh"),
    ],
)
def test_a_command_is_found_wherever_it_runs(command, words, project):
    assert starts_with(project.find(command), words)


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("echo git commit", "git commit"),
        ("ls # git commit", "git commit"),
        ("cat <<E\ngit commit\nE", "git commit"),
        ("git log --grep commit; git -C commit status; git commit-tree x", "git commit"),
        ("git commit --help; git help commit; command -v git commit", "git commit"),
        ("never() { git commit; }", "git commit"),
        ("pnpm --filter add build", "pnpm add"),
        ("pnpm rm x", "rm"),
        ("git push --force-with-lease", "git push --force"),
        ("git", "git commit"),
        ("git commit", " "),
    ],
)
def test_words_that_are_not_run_are_no_command(command, words, project):
    assert not starts_with(project.find(command), words)


@pytest.mark.parametrize(
    "command",
    [
        "python3 gen.py",
        "python -c 'print(1)'",
        "node <<E\nx\nE",
        "ls && make",
        "npm run x",
        "pnpm test",
        "./test",
        "bash gen.sh",
        "source gen.sh",
        "curl -s example.com | sh",
        "$TOOL x",
        "echo $(generate)",
        "git generate",
        "ls\nfi",
        "find . -name '*.tmp' -delete",
        "find . -exec sed -i s/a/b/ {} +",
        "grep -rl a . | xargs sed -i s/a/b/",
        "echo x > $F",
        "echo x > docs/$F.md",
        "cd $D && rm a",
        "mv $BOTH",
        "git diff | git apply -R",
        "sed -n '/a/w out' src/a.py",
        """awk '{ print > "out" }' src/a.py""",
        "curl -O example.com/a",
        "make fmt",
        "npm run format",
        "pnpm format",
        "find src -name '*.py' -exec rm {} ';'",
        "find src -print0 | xargs -0 rm",
        "git add -A && git commit -m x",
        "git -C src push",
        "git merge topic",
        "git switch -c topic",
        "tsc -p web",
        "pwsh -wd src -command 'ni n'",
        "pwsh -enc JwB4ACcAIAA+ACAAcwByAGMALwBuAC4AcAB5AA==",
        "patch -p1 <<E\n*** a/src/a.py\n--- b/src/a.py\n***************\n*** 1 ****\n! old\nE",
        "pwsh -File build.ps1",
    ],
)
def test_a_part_that_may_write_unnamed_files_is_unexplained(command, project):
    assert project.find(command).has_unknown_writes


@pytest.mark.parametrize(
    "command",
    [
        "ls -la; find . -name '*.py' | xargs grep -n old | wc -l",
        "find src -type f -exec grep -l old {} + 2>/dev/null",
        "git status && git --no-pager log -3 && git diff && git show HEAD && git stash list",
        "git branch topic && git add -A && git fetch && git worktree list",
        "cd src && test -f a.py && [ -d x ] || [[ -e y ]] && echo $PWD",
        "set -e; export A=1; sed -n 's/new line/x/p' src/a.py | awk '$1 > 3 { print $1 }'",
        "mypy src && npx tsc --noEmit -p web; . .venv/bin/activate && flake8",
        "node --version; which make; cat $F",
        "sed -i s/a/b/ src/a.py; cat > n <<E\n$X\nE\nmkdir x; mv n x; sort src/b.py > m",
        "bash -c 'rm src/a.py'; perl -pi -e s/a/b/ src/b.py",
    ],
)
def test_reads_and_named_writes_are_explained(command, project):
    found = project.find(command)
    assert not found.has_unknown_writes
    assert not found.rearranges


@pytest.mark.parametrize(
    ("command", "rearranges"),
    [
        ("git checkout main", True),
        ("git switch -c x origin/x", True),
        ("git stash && pytest; git stash pop", True),
        ("git pull --rebase && npm ci", True),
        ("git merge x", True),
        ("git rebase main", True),
        ("git reset --hard", True),
        ("git restore src/a.py", True),
        ("black . && ruff format", True),
        ("npm run format", False),
        ("git commit -m x", False),
        ("git ls-files | xargs prettier --write", True),
        ("python gen.py && black .", False),
        ("sed -i s/a/b/ src/a.py && black src/a.py", False),
        ("git reset HEAD~1 && python gen.py", False),
        ("git switch -c x && python gen.py", False),
        ("git restore src/a.py && python gen.py", False),
    ],
)
def test_checkouts_and_formatting_only_rearrange(command, rearranges, project):
    assert project.find(command).rearranges == rearranges
