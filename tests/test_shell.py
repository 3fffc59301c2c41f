import json
import os
import random
import subprocess
from pathlib import Path

import pytest

from rulecue.touches import shell

CASES = json.loads((Path(__file__).parent / "data/shell-commands.json").read_text())


def fill(folder):
    for name in CASES["files"]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"old {name}\n")
    return folder


@pytest.fixture
def folder(tmp_path):
    return fill(tmp_path / "work")


def touched(command, folder):
    touches = shell.find(command, str(folder))
    inside = f"{folder}/"
    return [
        {path.removeprefix(inside) for path in paths if path.startswith(inside)}
        for paths in (touches.writes, touches.reads)
    ]


@pytest.mark.parametrize("case", CASES["cases"], ids=lambda case: case["command"])
def test_labelled_commands(case, folder):
    writes, reads = touched(case["command"], folder)
    assert writes == set(case["writes"])
    assert reads >= set(case["reads"])
    assert not (reads | writes) & set(case["untouched"])


PATCH = "*** Begin Patch\n*** Update File: a.py\n*** Move to: z.py\n@@\n-old\n+$new\n*** End Patch"
DIFF = "--- a/src/a.py\n+++ b/src/a.py\n@@ -1 +1 @@\n-old\n+new"
WRITES = {
    "if test -f x; then echo > src/a.py; elif y; then :; else rm src/b.py; fi": "src/a.py src/b.py",
    "true || echo > src/a.py; false && echo > src/b.py": "src/a.py src/b.py",
    "if x; then F=src/a.py; else F=src/b.py; fi; echo > $F": "",
    "test -d x && cd src; echo > a.py": "",
    "cd src || exit 1; echo > a.py": "src/a.py",
    "cd missing; echo > a.py": "a.py",
    "cd missing && echo > a.py": "",
    "mkdir -p gen/x && cd gen/x\necho > a.py": "gen/x/a.py",
    'cd "$SOMEWHERE" && echo > a.py': "",
    "cd src | cat; echo > a.py": "a.py",
    "pushd src >/dev/null; touch n.py; popd; touch m.py": "src/n.py m.py",
    "cd src; cd deep; cd -; touch n.py": "src/n.py",
    'echo > "$(pwd)/src/a.py" 2> $PWD/src/b.py': "src/a.py src/b.py",
    "echo > src/$(date +%s).py; echo > src/$NAME.py; echo > `mktemp`": "",
    "F=src/a.py true; echo > $F": "",
    "F=src/a.py; read F; echo > $F": "",
    'export D=src; f=$D/a.py; mv "$f" "${f%.py}.txt"': "src/a.py src/a.txt",
    "for f in src/[ab].py; do cp $f docs/$(basename $f .py).md; done": "docs/a.md docs/b.md",
    "touch src/{x,y}.py 'src/{q,r}.py' src/n{1..2}": "src/x.py src/y.py src/{q,r}.py src/n1 src/n2",
    "rm -f src/*.tmp": "",
    "echo > web/app/[id]/page.tsx": "web/app/[id]/page.tsx",
    "rm -rf src/deep; rm docs": "src/deep/c.py",
    "cp -r src/deep lib; mv docs web/": "lib/c.py docs/x.md web/docs/x.md",
    "cp -t docs src/a.py src/b.py": "docs/a.py docs/b.py",
    "git -C src rm -q a.py; git rm --cached src/b.py; git mv -n docs/x.md y.md": "src/a.py",
    "git checkout main; git checkout -b src/x.py; git checkout HEAD -- src/a.py": "src/a.py",
    "git restore --staged src/a.py; git restore src/b.py": "src/b.py",
    "env -i A=1 sudo -u me timeout 5 nice -n 2 /usr/bin/sed -Ei '' s/a/b/ src/a.py": "src/a.py",
    "sed -n 's/i/-i/p' src/a.py; awk -i lib '{print}' src/b.py": "",
    "gawk -i inplace '{print}' src/a.py; sort -o src/b.py docs/x.md; dd if=x of=src/n": "src/a.py src/b.py src/n",
    "echo src/a.py src/b.py | xargs -n1 sed -i s/a/b/": "src/a.py src/b.py",
    "grep -rl old . | xargs sed -i s/a/b/": "",
    "[[ a > src/a.py ]] && (( 3 > 2 )); echo $((1 > 2)) >&2 2>&1": "",
    "x=$(echo > src/a.py); diff <(echo > src/b.py) -": "src/a.py src/b.py",
    "{ echo a; echo b; } >| src/a.py; while read l; do :; done &>> src/b.py": "src/a.py src/b.py",
    'case $x in a|b) touch src/a.py;; (*) touch "src/b.py" ;; esac': "src/a.py src/b.py",
    'put() { echo > "$1"; }; never() { rm src/b.py; }; put src/a.py': "src/a.py",
    """bash -euo pipefail -c 'echo > "$1"' _ src/a.py; sh <<'E'\nrm src/b.py\nE""": "src/a.py src/b.py",
    "cat <<-E >src/a.py; echo > src/b.py\n\t$(touch n.py) don't `\n\tE": "src/a.py src/b.py",
    """git commit -m "$(cat <<'E'\nStop it (rm src/a.py) it's > src/b.py\nE\n)" """: "",
    f"ls; cd src && apply_patch <<'E'\n{PATCH}\nE\nls": "src/a.py src/z.py",
    f"apply_patch '{PATCH}'": "a.py z.py",
    f"cat <<E | apply_patch\n{PATCH}\nE": "a.py z.py",
    f"""apply_patch "$(cat <<'E'\n{PATCH}\nE\n)" """: "a.py z.py",
    f"printf '%s\\n' '{PATCH}' | apply_patch": "a.py z.py",
    f"cat > notes <<'E'\n{PATCH}\nE": "notes",
    f"git apply <<'E'\n{DIFF}\nE": "src/a.py",
    f"git apply --check <<'E'\n{DIFF}\nE": "",
    "npx prettier --write src/a.py; prettier --check src/b.py; uv run ruff format docs/x.md": "src/a.py docs/x.md",
    "echo > src/a.py; echo 'unclosed": "",
    "echo > src/a.py; fi": "",
    "exit; echo > src/a.py": "",
    "touch {a\0c,d}": "",
    "$(" * 5000: "",
}


@pytest.mark.parametrize("command", WRITES, ids=lambda command: repr(command[:70]))
def test_writes(command, folder):
    assert touched(command, folder)[0] == set(WRITES[command].split())


READS = {
    "rg -n -g '*.py' -A 3 src/b.py src/a.py": "src/a.py",
    "grep -e old -e src/b.py src/a.py; grep -l old docs/x.md": "src/a.py",
    "echo $(head -c 20 src/a.py); tail -n +3 -- src/b.py": "src/a.py src/b.py",
    """node -e "require('fs').writeFileSync('src/new.js', 'utf-8')" """: "src/new.js",
    """python3.12 - <<'E'\nfrom pathlib import Path\nPath("src/a.py").write_text("it's".upper())\nE""": "src/a.py",
    "python3 src/a.py src/b.py; pytest src/a.py; wc -l src/b.py; stat src/a.py": "",
    "git commit -m 'cat src/a.py'; echo src/b.py": "",
}


@pytest.mark.parametrize("command", READS, ids=lambda command: command[:70])
def test_reads(command, folder):
    assert touched(command, folder) == [set(), set(READS[command].split())]


class Commands:
    """Generates commands in which every write runs, each on a file that no other part uses."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.unused = self.random.sample(CASES["files"], len(CASES["files"]))
        self.serial = 0

    def spell(self, path, cwd):
        path = os.path.relpath(path, cwd)
        forms = [f"'{path}'", f'"{path}"', "".join(f"\\{char}" if char in " []" else char for char in path)]
        return self.random.choice([*forms, f"'{path[:2]}'\"{path[2:]}\"", f'"$PWD/{path}"', f'"$(echo "{path}")"'])

    def new(self, cwd):
        self.serial += 1
        return self.spell(f"{self.random.choice(['src', 'docs', 'src/deep'])}/n {self.serial}.py", cwd)

    def simple(self, cwd):
        new = self.new(cwd)
        choices = [
            f"echo x > {new}",
            f">>{new} printf x",
            f"echo x | tee -a {new} {self.new(cwd)} >/dev/null",
            f"env A=1 touch {new}{{a,b}}",
            f"cat <<'E' > {new}\necho > decoy\nE\n:",
            f'V={new}; echo x > "$V"',
            f'for v in {new} {self.new(cwd)}; do echo x > "$v"; done',
            "echo 'x > decoy' \"; rm decoy\" \\> decoy # > decoy\n:",
        ]
        if self.unused and self.random.random() < 0.5:
            old = self.spell(self.unused.pop(), cwd)
            choices = [f"sed -i -e s/old/new/ {old}", f"rm -f -- {old}", f"mv {old} {new}", f"cp {old} {new}"]
            choices += [f"cat {old} | sort > {new}", f"grep -n old {old}", f"ls {old}", f"perl -pi -e s/old/new/ {old}"]
        return self.random.choice(choices)

    def command(self, cwd=".", depth=3):
        if not depth:
            return self.simple(cwd)
        inner = self.command
        folder = self.random.choice(["src", "docs", "src/deep"])
        forms = [
            lambda: f"{inner(cwd, depth - 1)}; {inner(cwd, depth - 1)}",
            lambda: f"{{ {inner(cwd, depth - 1)}; }} && {{ {inner(cwd, depth - 1)}\n}}",
            lambda: f"(cd {self.spell(folder, cwd)} || exit; {inner(folder, depth - 1)})",
            lambda: f"if true; then {inner(cwd, depth - 1)}; fi",
            lambda: f"x=$( {inner(cwd, depth - 1)})",
            lambda: "bash -c '" + inner(cwd, depth - 1).replace("'", "'\\''") + "'",
            lambda: self.simple(cwd),
        ]
        return self.random.choice(forms)()


@pytest.mark.parametrize("seed", range(200))
def test_generated_commands_write_what_bash_really_changes(seed, folder):
    def contents():
        return {(str(path.relative_to(folder)), path.read_bytes()) for path in folder.rglob("*") if path.is_file()}

    command = Commands(seed).command()
    before, predicted = contents(), touched(command, folder)[0]
    subprocess.run(["bash", "-c", command], cwd=folder, check=True, capture_output=True)
    assert predicted == {path for path, _ in before ^ contents()}, command
