"""Commands with their right answers. test_against_bash.py has those that real bash can judge."""

import pytest

from rulecue.touches import shell
from tests.touches.project import CASES


@pytest.mark.parametrize("case", CASES["cases"], ids=lambda case: case["command"])
def test_labelled_commands(case, project):
    writes, reads = project.writes(case["command"]), project.reads(case["command"])
    assert writes == set(case["writes"])
    assert reads >= set(case["reads"])
    assert not (reads | writes) & set(case["untouched"])


PATCH = "*** Begin Patch\n*** Update File: a.py\n*** Move to: z.py\n@@\n-old\n+$new\n*** End Patch"
DIFF = "--- a/src/a.py\n+++ b/src/a.py\n@@ -1 +1 @@\n-old\n+new"
WRITES = {
    "if test -f x; then echo > src/a.py; elif y; then :; else rm src/b.py; fi": "src/a.py src/b.py",
    "true || echo > src/a.py; false && echo > src/b.py": "src/a.py src/b.py",
    "if x; then F=src/a.py; else F=src/b.py; fi; echo > $F": "",
    "test -d x && cd src; echo > a.py": "src/a.py",
    "cd src || exit 1; echo > a.py": "src/a.py",
    "cd missing; echo > a.py": "a.py",
    "cd missing && echo > a.py": "",
    "mkdir -p gen/x && cd gen/x\necho > a.py": "gen/x/a.py",
    'cd "$SOMEWHERE" && echo > a.py': "",
    "cd src | cat; echo > a.py": "a.py",
    "pushd src >/dev/null; touch n.py; popd; touch m.py": "src/n.py m.py",
    "cd src; cd deep; cd -; touch n.py": "src/n.py",
    'echo > "$(pwd)/src/a.py" 2> $PWD/src/b.py': "src/a.py src/b.py",
    "echo > src/$(date +%s).py; echo > src/$NAME.py; echo > `mktemp`": "src/….py",
    "cat > docs/$(date +%s)_add.md; touch web/${V}_x/up.sql docs/`date +%F`-$RANDOM": (
        "docs/…_add.md web/…_x/up.sql docs/…-…"
    ),
    'cd docs && touch "$(date +%s).md" ${NEXT}_add.md': "docs/….md docs/…_add.md",
    'd=web/$(date +%s)_init; mkdir -p "$d" && cd "$d" && echo > up.sql': "web/…_init/up.sql",
    'cp "$SOURCE" docs/; mv docs/x.md "web/x_$$.md"': "docs/… docs/x.md web/x_….md",
    'bash -c "touch docs/$(date +%s).md"; for ((i = 0; i < N; i++)); do touch src/n$i.py; done': "docs/….md src/n….py",
    'touch "$F" $DIR/a.py "$F.bak" "$(mktemp -d)/a.py" ~someone/a.py; cd "$D"; touch x_$V.py': "",
    "for f in src/*.tmp; do mv $f ${f%.tmp}.py; done; cp src/*.tmp docs": "",
    "i=0; while x; do touch src/n$i; i=$((i + 1)); done": "src/n0 src/n…",
    'files=($(ls)); rm "${files[@]}" "${files[1]}" "${other[@]}"': "",
    "make && cd src || echo failed; touch n.py": "src/n.py",
    "npm ci && cd gen && ls\ntouch n.py": "gen/n.py",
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
    'cd $TMPDIR; touch a.py; cd "$(mktemp -d)"; touch b.py': "",
    "uniq src/a.py docs/x.md; flock x.lock sed -i s/a/b/ src/b.py": "docs/x.md src/b.py",
    "if [ -d missing ]; then touch n; cd docs; else touch m; fi; touch k": "n m",
    "exit; echo > src/a.py": "",
    "touch {a\0c,d}": "",
    "$(" * 5000: "",
}


@pytest.mark.parametrize("command", WRITES, ids=lambda command: repr(command[:70]))
def test_writes(command, project):
    assert project.writes(command) == set(WRITES[command].split())


READS = {
    "rg -n -g '*.py' -A 3 src/b.py src/a.py": "src/a.py",
    "grep -e old -e src/b.py src/a.py; grep -l old docs/x.md": "src/a.py",
    "echo $(head -c 20 src/a.py); tail -n +3 -- src/b.py": "src/a.py src/b.py",
    """node -e "require('fs').readFileSync('src/new.js', 'utf-8')" """: "src/new.js",
    """python3.12 - <<'E'\nfrom pathlib import Path\nPath("src/a.py").read_text().count("it's")\nE""": "src/a.py",
    "python3 src/a.py src/b.py; pytest src/a.py; wc -l src/b.py; stat src/a.py": "",
    "git commit -m 'cat src/a.py'; echo src/b.py": "",
}


@pytest.mark.parametrize("command", READS, ids=lambda command: command[:70])
def test_reads(command, project):
    assert project.reads(command) == set(READS[command].split())
    assert not project.writes(command)


def test_output_that_is_thrown_away_is_no_write(project):
    assert project.find("ls >/dev/null 2>/dev/stderr; ls > >(cat) 2>&-").writes == ()


def test_a_temporary_file_is_no_write_and_needs_no_look(project):
    found = project.find('T=$(mktemp); ls > "$T"; ls > $TMPDIR/$X.log; cat "$T" <(ls); rm "$T"')
    assert (found.reads, found.writes, found.has_unknown_writes) == ((), (), False)


def test_a_command_past_a_limit_keeps_what_came_before(project):
    found = project.find("touch src/n.py\nfor a in {1..999}; do for b in {1..999}; do :; done; done; touch late")
    assert project.names(found.writes) == {"src/n.py"}
    assert found.has_unknown_writes


@pytest.mark.parametrize(
    ("command", "ended_in", "started_in"),
    [
        ("cd src && cd deep; ls", "src/deep", ""),
        ("cd deep", "src/deep", "src"),
        ("ls", "src", "src"),
        ("(", "src", "src"),
    ],
)
def test_the_start_folder_is_worked_out_from_the_last(command, ended_in, started_in, project):
    assert shell.started_in(command, str(project.folder / ended_in)) == str(project.folder / started_in)
