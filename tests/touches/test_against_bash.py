"""Real bash, git and patch are the oracle: for the files that a command changes, and for their new texts."""

import os
import random
import subprocess

import pytest

from rulecue.core.events import SHELL, Call
from tests.touches.project import CASES, Project, assert_foreseen, assert_nothing_missed


def run_and_compare(command, project, check=True):
    before, described = project.contents(), project.describe(Call(SHELL, command))
    project.bash(command, check)
    assert_foreseen(described, before, project.contents())
    return described


HUNK = "@@ -1 +1,2 @@\n-old src/a.py\n+new\n+--- more"
DIFF = f"--- a/src/a.py\n+++ b/src/a.py\n{HUNK}"
GIT_DIFF = """diff --git a/src/b.py b/src/c.py
similarity index 50%
rename from src/b.py
rename to src/c.py
--- a/src/b.py
+++ b/src/c.py
@@ -1 +1,2 @@
 old src/b.py
+end
\\ No newline at end of file
diff --git a/docs/x.md b/docs/x.md
deleted file mode 100644
--- a/docs/x.md
+++ /dev/null
@@ -1 +0,0 @@
-old docs/x.md
diff --git a/src/empty b/src/empty
new file mode 100644
diff --git "a/src/caf\\303\\251.py" "b/src/caf\\303\\251.py"
new file mode 100644
--- /dev/null
+++ "b/src/caf\\303\\251.py"
@@ -0,0 +1 @@
+x"""
# Each of these spells out all the text that it writes.
SPELT_OUT = [
    "echo a b > src/n.py; echo c >> src/n.py; echo -n d >> src/a.py; : > src/b.py",
    r"echo -e 'a\tb\n\x41 \" \.' > n; echo -n -E 'a\n' > m; echo - -n $'it\'s\041' > k",
    r"printf '%s=%d%%\n' a 1 b 2 > n; printf -- '-x\n%b' 'y\n' > m; printf '%s %s\n' a > k",
    'V=1; cat > src/a.py <<E\nprint("$V \\$V \\"q\\" \\n") \\\nend\nE',
    "cat <<-'E' | tee src/n.py | tee -a src/a.py >/dev/null\n\t$x `y`\n\tE",
    "{ echo a && echo b; printf c; } > n; (echo d) >> n; cat <<< e >> n; echo f > m > k",
    'for x in a b; do echo "$x"; done > n; say() { echo "$1"; }; say hi > m; echo x >&2 2>/dev/null',
    "echo new > t && mv t src/a.py; echo a > n; cat n - n <<< b > m; cp m k",
    "mv src/a.py src/n.py && echo x >> src/n.py; cp -r src/deep lib; mv docs web; rm src/b.py; touch k",
    'echo "$(cd src && basename "$(pwd)")" > n',
    # A `cd` in a chain.
    "ls && cd src && ls\necho x > a.py",
    "test -d src && cd src; ls && cd deep; echo x > c.py",
    "[ -d missing ] && cd missing; echo x > a.py",
    "ls && F=src/a.py; echo x > $F",
    "f() { ls && cd src; }; f; echo x > a.py",
    "builtin cd src; command cd deep; time cd ..; echo x > a.py",
    # Variables, loops and patterns.
    "export F=src/a.py; bash -c 'echo x > $F'; G=n sh -c 'echo y > $G'",
    "shopt -s globstar nullglob; rm src/**/*.py; for f in *.none; do touch n; done",
    'T=$(mktemp); echo new > "$T"; mv "$T" src/a.py; cp --parents src/b.py docs',
    'n=foo.tar.py; touch "${UNSET_NAME:-m}" ${n%%.*} ${n#*.} ${n/foo/k} ${n//o/j} "src/${n:?}"',
    "echo 'cd src' > ../t; . ../t; touch m; set -- a b; shift; touch $1",
    "touch src/n.txt; for f in src/*.txt; do cp $f $f.bak; done; export $(touch k) >/dev/null",
    # Arrays.
    'declare -a a=(x y z); i=1; touch $a "src/${a[0]}" web/${a[$i]}; read b c <<< "n m"; touch $b $c',
    'a=(x.py y.py); touch "${a[@]%.py}" "web/${a[*]}"; e=(); touch k "${e[@]}"',
    'files=(src/a.py "src/my file.py"\n  # comment\n  docs/*.md); rm "${files[@]}"',
    'a=(x y); a+=(z); a[3]=w; for f in "${a[@]}"; do echo "$f" > "src/$f.py"; done',
    'declare -A m=([src/a.py]=x ["docs/x.md"]=y); m[n]=z; for k in "${!m[@]}"; do echo "${m[$k]}" > "$k"; done',
    'a=(src/a.py src/b.py); for i in "${!a[@]}"; do echo $i > ${a[$i]}; done; cmd=(touch k); "${cmd[@]}"',
    """printf '%s\\n' 'a 1' 'b 2 3' | while read -r f n; do echo "$n" > "src/$f"; done""",
    # Patterns that git expands.
    "git rm -q 'src/*.py'",
    "git rm -q '*.md' ':!docs'",
    "cd docs && git rm -q ':/src/[ab].py' '../web/*.tsx'",
    "git rm -q ':(glob)src/*.py'; git rm -qr docs",
    "git rm -q src/*c.py 'web/app/[id]/page.tsx'",
    # Diffs.
    f"patch src/a.py <<'E'\n{HUNK}\nE",
    f"patch -s src/a.py <<'E'\n--- x\n+++ y\n{HUNK}\nE",
    f"cat > ../p <<'E'\n{HUNK}\nE\npatch src/a.py ../p",
    f"cat > ../fix <<'E'\n{DIFF}\nE\ngit apply --check ../fix && git apply ../fix && rm ../fix",
    f"tee p.diff <<'E'\n{DIFF}\nE\npatch -p1 < p.diff",
    f"printf '%s\\n' '{DIFF}' > ../p; cd src && patch -i ../../p",
    f"echo '{DIFF}' > ../p; cat ../p | patch -d src --strip=2",
    f"git apply - <<'E'\n{GIT_DIFF}\nE",
    f"patch -p1 <<'E'\n{GIT_DIFF}\nE",
    f"patch -p0 <<'E'\n--- src/a.py\t2024-01-01\n+++ src/a.py.new\t2024-01-01\n{HUNK}\nE",
    f"T=$(mktemp); cat > $T <<'E'\n{DIFF}\nE\ngit apply $T; rm $T",
    f"T=$(mktemp -d); echo '{DIFF}' > $T/p; patch -V none -p1 < $T/p; rm -r $T",
    f"read -r -d '' D <<'E'\n{DIFF}\nE\necho \"$D\" | git apply --stat --apply /dev/stdin",
    f"cd src && git apply <(echo '{DIFF}')",
    "cat > ../s.sh <<'E'\necho x > \"$1\"\nE\nbash ../s.sh src/a.py",
]
# These forms are not followed, so each command counts as a script.
SCRIPTS = [
    "if [ -d src ]; then cd src; fi; if [[ ! -f a.py ]]; then F=n; else F=b.py; fi; echo x > $F",
    'printf -v f src/%03d.py 4; n=foo; touch $f "${UNSET_NAME:-m}" ${n^} "$(realpath src)/k"',
    "for i in $(seq 2 3); do touch n$((i * 2 - 1)); done; for f in $(ls src/?.py); { rm $f; }",
    'while IFS=: read -r f t; do echo "$t" > "$f"; done <<E\nsrc/a.py:1:2\nn:\nE',
    "echo 'echo x > $1' > ../s; chmod +x ../s; ../s n; echo 'cd src' > ../t; . ../t; touch m",
    'a=(src/a.py src/b.py); for ((i = 0; i < ${#a[@]}; i++)); do echo $i > "${a[$i]}"; done',
    "a=(x y z); unset 'a[0]'; a+=(w); touch ${a[@]} src/${a[${#a[@]}-1]} docs/${a[$((1 + 1))]}",
    'IFS=, read -ra a <<< "src/a.py,src/my file.py"; read b c <<< "n m"; rm "${a[@]}"; touch $b $c',
    'declare -a a=(x y z); i=1; touch $a "src/${a[0]}" docs/${a[i]} web/${a[$i]} ${a[-1]}',
    'a=(x.py y.py z.py); touch "${a[@]/#/src/}" "${a[@]%.py}" "docs/${a[@]:2}" "web/${a[*]}"; e=(); touch k "${e[@]}"',
    'mapfile -t a <<E\nsrc/a.py\nsrc/my file.py\nE\nread -ra b <<< "x y"; rm "${a[@]}"; touch "${b[@]}"',
    'set -- a b c; shift; touch "$1" "src/${@:2}"',
    "git apply -R -p0 <<'E'\n--- src/a.py\n+++ src/a.py\n@@ -1 +1 @@\n-older\n+old src/a.py\nE",
    f"git apply --directory=src <<'E'\n--- a/a.py\n+++ b/a.py\n{HUNK}\nE",
    "IFS=,; list=n,m; touch $list",
    "echo ${UNSET_NAME:-$(touch n)}",
    "echo $(( $(touch n; echo 1) + 1 ))",
    "a=(x y); i=0; a[i]=z; touch ${a[0]}",
    "echo src/a.py n src/b.py m | xargs -n2 mv",
    "trap 'touch n' EXIT",
    "touch src/{1..600}.txt; rm -r src",
]


@pytest.mark.parametrize("command", SCRIPTS, ids=lambda command: repr(command[:70]))
def test_a_form_that_is_not_followed_is_a_script(command, project):
    assert project.find(command).has_unknown_writes


@pytest.mark.parametrize("command", SPELT_OUT, ids=lambda command: repr(command[:70]))
def test_spelt_out_texts_are_what_bash_really_writes(command, project):
    if "git " in command:
        project.commit()
    described = run_and_compare(command, project)
    assert described
    assert all(write.is_known and write.after is not None for write in described.values())


@pytest.mark.parametrize(
    "command",
    [
        "echo x > a\nif then\necho x > b",
        "echo x > a\necho x > b; echo 'unclosed",
        "cat > a <<E\nx\nE\necho x > b )",
        "echo x > a\necho x > b &&\nfi",
        "echo x > a\nif true; then\necho x > b\n",
        "echo x > a; echo `fi`; echo x > b",
        "eval 'echo x > a\nfi'; bash -c 'echo x > b\n(' ; echo x > c",
        "cat > a <<E\nnever closed\n",
    ],
)
def test_the_lines_before_a_syntax_error_run(command, project):
    assert "a" in run_and_compare(command, project, check=False)


@pytest.mark.parametrize(
    "command",
    [
        "git restore src",
        "git restore --source HEAD -W -S src/deep/ docs",
        "git checkout HEAD -- src/deep web",
        "git checkout HEAD docs",
        "git checkout docs",
        "cd src && git checkout .",
        "git -C src restore -- '*.py' ':!deep'",
        "git checkout -- '*.md'",
        "cd docs; git restore :/",
    ],
)
def test_git_restores_whole_folders(command, project):
    project.commit()
    for name in CASES["files"]:
        project.write(name, "edited\n")
    described = run_and_compare(command, project)
    assert described
    assert all(write.rearranges and not write.is_known for write in described.values())


@pytest.mark.parametrize(
    ("earlier", "command"),
    [
        ("rm -r src/deep", "git restore src/deep"),
        ("rm docs/x.md", "cd src && git restore '../docs/*.md'"),
        ("git rm -rq docs", "git checkout HEAD -- docs/"),
        ("git rm -rq docs", "git restore --source=HEAD docs"),
        ("touch src/untracked.py", "git rm -q 'src/*.py'"),
        ("touch docs/untracked.md; echo x > docs/x.md", "git restore docs"),
    ],
)
def test_git_takes_a_folder_or_a_pattern_for_the_files_that_it_tracks(earlier, command, project):
    project.commit()
    project.bash(earlier)
    assert run_and_compare(command, project)


def test_what_git_removed_is_still_found_after_the_call(project):
    project.commit()
    project.bash("git rm -q 'docs/*.md'")
    assert project.writes("git rm 'docs/*.md'") == {"docs/x.md"}


def test_of_a_large_folder_that_is_restored_the_changed_files_count_first(project):
    project.bash("touch docs/{1..600}.md")
    project.commit()
    project.write("src/b.py", "edited\n")
    assert "src/b.py" in project.writes("git restore .")


@pytest.mark.parametrize("packs", ["true", "git pack-refs --all"])
def test_a_branch_with_the_name_of_a_folder_is_a_branch(packs, project):
    project.commit()
    project.bash(f"git branch docs && {packs}")
    assert not run_and_compare("git checkout docs", project)


@pytest.mark.parametrize("command", ["git apply fix.txt", "patch -p1 < fix.txt", "cat fix.patch | git apply"])
def test_a_diff_that_is_on_disk_is_read(command, project):
    project.write("fix.patch", DIFF + "\n")
    project.write("fix.txt", DIFF + "\n")
    write = run_and_compare(command, project)["src/a.py"]
    assert write.added == "new\n--- more\n"


@pytest.mark.parametrize("seed", range(20))
def test_diffs_that_git_makes_apply_as_git_applies_them(seed, project):
    chance = random.Random(seed)
    lines = [chance.choice(["a", "b", "", "-- c", "++ d", f"line {number}"]) for number in range(40)]
    project.write("src/a.py", "\n".join(lines) + chance.choice(["", "\n"]))
    project.commit()
    for _ in range(4):
        start = chance.randrange(len(lines))
        lines[start : start + chance.randrange(3)] = chance.choices(["x", "", "a"], k=chance.randrange(1, 3))
    project.write("src/a.py", "\n".join(lines) + chance.choice(["", "\n"]))
    project.bash("git diff > ../p.diff && git restore .")
    assert run_and_compare("git apply ../p.diff", project)["src/a.py"].after is not None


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


def combination(seed):
    """Joins small commands at random, so that variables, folders and branches affect one another."""
    chance = random.Random(seed)
    commands = ["f=n", "f=src/a.py", "f=(k j)", "f+=x", "f=${f^^}", "f=${f%.py}", "read f <<< r", "cd src", "cd deep"]
    commands += ["pushd docs", "popd", "touch $f", 'echo x > "$f.txt"', "rm *.py", "cp $f m", 'touch "${f[@]}"']
    commands += ["ls | xargs rm", "mkdir d", "mv *.md d", "touch z.py", "((f = 2))", "unset f", "false", "true"]
    frames = ["{}; {}"] * 4 + ["{} && {}", "{} || {}", "if {}; then {}; fi", "({}; {})", "{} | {}"]
    frames += ["for i in 1 2; do {}; {}; done", "g() {{ {}; {}; }}; g", "case $f in o) {};; *) {};; esac"]
    return "; ".join(["f=o", *(chance.choice(frames).format(*chance.sample(commands, 2)) for _ in range(2))])


GENERATED = [Commands(seed).command() for seed in range(200)]
COMBINATIONS = [combination(seed) for seed in range(200)]


@pytest.fixture(scope="module")
def real_runs(tmp_path_factory):
    """Maps each command to its project after one bash has run it, the files before that, and what was foreseen."""
    folder, runs = tmp_path_factory.mktemp("bash").resolve(), {}
    for number, command in enumerate([*GENERATED, *COMBINATIONS]):
        project = Project(folder / str(number))
        runs[command] = project, project.contents(), project.find(command), project.describe(Call(SHELL, command))
    cases = "".join(f"{run[0].folder}\0{command}\0" for command, run in runs.items())
    loop = """while read -rd '' _folder && read -rd '' _code; do (cd "$_folder" && eval "$_code") </dev/null; done"""
    subprocess.run(["bash", "-c", loop], input=cases.encode(), cwd=folder, capture_output=True, check=False)
    return runs


@pytest.mark.parametrize("command", GENERATED, ids=range(len(GENERATED)))
def test_generated_commands_write_what_bash_really_changes(command, real_runs):
    project, before, _, described = real_runs[command]
    assert_foreseen(described, before, project.contents())


@pytest.mark.parametrize("command", COMBINATIONS)
def test_no_write_of_the_real_bash_is_missed(command, real_runs):
    project, before, found, _ = real_runs[command]
    assert_nothing_missed(found, project, before)
