"""PowerShell commands with their right answers, which the real `pwsh` confirms where it is asked to."""

import json
import os
import random
import shutil
import subprocess

import pytest

from rulecue.core.events import POWERSHELL, SHELL, Call
from rulecue.touches import powershell
from rulecue.touches.command_words import starts_with
from rulecue.touches.powershell import cmdlets
from tests.touches.project import Project, assert_foreseen, assert_nothing_missed, changed

DIFF = "--- a/src/a.py\n+++ b/src/a.py\n@@ -1 +1 @@\n-old src/a.py\n+new"
A, B = "old src/a.py\n", "old src/b.py\n"
GONE, UNKNOWN = "(deleted)", "(unknown)"
# Each command, and what it makes of each file that it changes.
WRITES = {
    r"Set-Content src\a.py x; Add-Content .\src\b.py y,z": {"src/a.py": "x\n", "src/b.py": B + "y\nz\n"},
    "SET-CONTENT -v x -pat n -enc utf8 -non; Add-Content -Value:y -LP m": {"n": "x", "m": "y\n"},
    "Set-Content -Path n, m `\n  x -ErrorAction Stop <# > k #> # > j": {"n": "x\n", "m": "x\n"},
    "'a', 'b' | Set-Content n\r\n'c' | Out-File n -Append; 'd' | Out-File -FilePath m utf8": {
        "n": "a\nb\nc\n",
        "m": "d\n",
    },
    "echo a b > n; 'c'>>n; Write-Output 1 *> m; echo a>k; 'x' > $null; ls 2>&1 >$null": {"n": "a\nb\nc\n", "m": "1\n"},
    "Get-Item missing 2> n; 'x' | Tee-Object m | Out-Null; clc src/a.py": {"n": UNKNOWN, "m": "x\n", "src/a.py": ""},
    "@'\n$a 'b' > c\n\n'@ | Set-Content n": {"n": "$a 'b' > c\n\n"},
    '$V = "1"; Set-Content n @"\n"$v" `$v $(echo 2)`tx\n"@': {"n": '"1" $v 2\tx\n'},
    """Set-Content n 'it''s', "a ""b"" `"c`"", d` e""": {"n": 'it\'s\na "b" "c"\nd e\n'},
    "(Get-Content src/a.py) -replace 'old', 'new' |\n Set-Content src/a.py": {"src/a.py": UNKNOWN},
    "$t = gc src/a.py -Raw; $t = $t.Replace('old', 'x'); Set-Content src/a.py $t": {"src/a.py": UNKNOWN},
    "'x' > n; Get-Content n | Add-Content src/a.py": {"n": "x\n", "src/a.py": A + "x\n"},
    "Set-Content -LiteralPath 'web/app/[id]/page.tsx' x": {"web/app/[id]/page.tsx": "x\n"},
    "'x' | Out-File 'web/app/`[id`]/page.tsx'": {"web/app/[id]/page.tsx": "x\n"},
    "Remove-Item 'web/app/[id]/page.tsx'; del src/*.tmp": {},
    "Add-Content src/?.py x": {"src/a.py": A + "x\n", "src/b.py": B + "x\n"},
    "New-Item n; ni -Path src -Name m -Value x -ItemType File; ni gen/k -Force": {"n": "", "src/m": "x", "gen/k": ""},
    "New-Item -Type Dir gen | Out-Null; cd gen; md x; 'a' > x/n": {"gen/x/n": "a\n"},
    "Remove-Item src/a.py, 'src/my file.py' -Force; ri -r src/deep": {
        "src/a.py": GONE,
        "src/my file.py": GONE,
        "src/deep/c.py": GONE,
    },
    "rm -rf src/deep; cp -p src/a.py n; mkdir -p x/y; cd x/y; touch m": {"src/deep/c.py": GONE, "n": A, "x/y/m": ""},
    r"Copy-Item src\a.py docs; copy -Dest n src/b.py": {"docs/a.py": A, "n": B},
    "Copy-Item src/deep lib -Recurse; cpi src/deep docs -rec; cpi src/deep empty": {
        "lib/c.py": "old src/deep/c.py\n",
        "docs/deep/c.py": "old src/deep/c.py\n",
    },
    r"Move-Item src\a.py -Destination docs\; mi src/b.py n": {
        "src/a.py": GONE,
        "docs/a.py": A,
        "src/b.py": GONE,
        "n": B,
    },
    "Rename-Item src/a.py z.py; ren -NewName notes -Path docs": {
        "src/a.py": GONE,
        "src/z.py": A,
        "docs/x.md": GONE,
        "notes/x.md": "old docs/x.md\n",
    },
    "Remove-Item src/a.py -WhatIf; Set-Content n x -wi; ni m -wh; Move-Item src/b.py k -whatif:$true": {},
    "Remove-Item src/a.py -WhatIf:$false -Confirm:$false": {"src/a.py": GONE},
    # Folders.
    "pushd src; ni n; Pop-Location; ni m": {"src/n": "", "m": ""},
    "git --version && cd src\nni n; cd..; ni m": {"src/n": "", "m": ""},
    r"cd src; ni n; Set-Location -Path ..\docs; ni m; cd missing; ni k": {"src/n": "", "docs/m": "", "docs/k": ""},
    # Variables.
    r"""$Dir = 'src'; ni $dir\n; ni "$DIR/m"; [string]$q='k'; ni ${dir}/$q""": {"src/n": "", "src/m": "", "src/k": ""},
    """ni (Join-Path $PWD 'n'); ni "$(Get-Location)/m"; $env:F = 'k'; ni $env:F""": {"n": "", "m": "", "k": ""},
    "$a = @(\n'n'\n'm'); foreach ($f in $a) { $f > $f }; 'k', 'j' | % { ni $_ }": {
        "n": "n\n",
        "m": "m\n",
        "k": "",
        "j": "",
    },
    "'docs/x.md' | Remove-Item; Remove-Item Env:X; & 'New-Item' m; (ni j); $null = ni i": {
        "docs/x.md": GONE,
        "m": "",
        "j": "",
        "i": "",
    },
    # Statements.
    "if (-not (Test-Path n)) { ni n }\nelse { 'there' }": {"n": ""},
    "try { ni n } catch [IO.IOException] { throw } finally { ni m }": {"n": "", "m": ""},
    "ni n\nif (": {},
    "ni n; cat < src/a.py": {},
    "Write-Host 'Remove-Item src/a.py > n'; 2 -gt 1": {},
    # .NET and programs.
    "[IO.File]::WriteAllText((Resolve-Path src/a.py), (gc src/b.py -Raw) + 'x')": {"src/a.py": UNKNOWN},
    """[IO.File]::WriteAllText("$PWD/n", "a`n", [Text.UTF8Encoding]::new($false))""": {"n": "a\n"},
    "cd src; [System.IO.File]::AppendAllText('src/a.py', 'x')": {"src/a.py": A + "x"},
    "sed -i 's/old/new/' src/a.py; git mv src/b.py n": {"src/a.py": UNKNOWN, "src/b.py": GONE, "n": B},
    f"@'\n{DIFF}\n'@ | git apply": {"src/a.py": "new\n"},
    f"@'\n{DIFF}\n'@ > ../p; git apply ../p": {"src/a.py": "new\n"},
    "bash -c 'echo x > n'; pwsh -NoProfile -Command 'ni m'": {"n": "x\n", "m": ""},
}
# These forms are not followed, so each command counts as a script.
SCRIPTS = [
    "erase src/*.py -Exclude a*, my*; 'docs/x.md' | Remove-Item; Remove-Item Env:X",
    "Remove-Item src -Recurse -Include c.py",
    "Set-Content n x y; Remove-Item -f src/a.py; Set-Content -Nonsense m x",
    r"cd src; ni n; Set-Location -Path ..\docs; ni m; cd -; ni k",
    r"""$Dir = 'src'; ni $dir\n; ni "$DIR/m"; ni ${dir}/k; ni ($dir + '/j')""",
    """ni (Join-Path $PWD 'n'); ni "$(Get-Location)/m"; $env:F = 'k'; ni $env:F; ni ('{0}.py' -f 'j')""",
    "$p = Resolve-Path src/a.py; ni (Join-Path (Split-Path $p.Path) n); [string]$q = 'm'; ni $q",
    "$a = @('n'); $a += 'm'; foreach ($f in $a) { $f > $f }; ni ($a[-1] + 2)",
    """1..2 | % { ni "n$_" }; ('a', 'b') -join "`n" | Set-Content m""",
    "$o = @{ Path = 'n'\n Value = 'x' }; Set-Content @o; ni ($o.path + 2)",
    "Get-ChildItem src -Recurse -Filter c.* | Remove-Item; dir docs/*.md | del",
    r"gci src/a.* | Rename-Item -NewName { $_.Name -replace '\.py$', '.txt' }",
    "foreach ($f in gci docs -File) { Set-Content $f.FullName $f.BaseName }",
    "gci src/a.* | Sort-Object Name | % FullName | del; gci docs | select -exp FullName | del",
    "$a, $b = 'n,m' -split ','; ni $a; ni (Join-Path src deep .. $b); 'k j'.Split(' ') | % { ni $_ }",
    "@{ n = 'x' }.GetEnumerator() | % { $_.Value > $_.Key }; ni ([pscustomobject]@{ p = 'm' }).p",
    "$t = New-TemporaryFile; 'x' > $t; Microsoft.PowerShell.Management\\Move-Item $t n",
    "function F([switch]$Q, $P) { ni $P }; f -Q n; :a foreach ($i in 1) { icm { param($p) ni $p } -Args m; break a }",
    "switch ('a') { 'a' { ni n } default { 1 } }; do { ni m } while (1 -gt 2)",
    "function Put($Path, [string]$Text = 'd') { $Text > $Path }; put n; Put -t x m; function No { ni k }",
    "& { param($f) ni $f } n; & 'New-Item' m; iex 'ni k'; (ni j); $null = ni i",
    "ni n; return; ni m",
    "Write-Host 'Remove-Item src/a.py > n'; $b = { ni m }; 2 -gt 1",
    "using namespace System.IO; [File]::WriteAllText((Convert-Path src/a.py), 'x'); (gi src/b.py).Delete()",
    "[IO.Directory]::Delete([IO.Path]::GetFullPath('docs'), $true)",
    "gci src/a.* | % Delete",
    "$f = 'n'; foreach ($i in 1..2) { ni $f; $f = 'm' }",
    "$f = 'n'; if (Test-Path src) { $f = 'm' }; ni $f",
    "$a = 'n', 'm'; $a[0] = 'k'; ni $a",
    "if (Test-Path src) { cd src }; ni n",
    "rm -rf src/*.py",
    "gci | Export-Csv m -NoTypeInformation",
    "$w = New-Object IO.StreamWriter n; $w.Close()",
]
# Conditions are not evaluated, so these commands are taken to write files that they really leave alone.
OVERESTIMATED = {
    "$WhatIfPreference = $true; Remove-Item src/a.py": {"src/a.py"},
    "cd missing && ni m; cd missing || ni k": {"m", "k"},
}


def outcome(write):
    if write.deletes:
        return GONE
    return UNKNOWN if write.after is None else write.after


@pytest.mark.parametrize("command", WRITES, ids=lambda command: repr(command[:70]))
def test_writes(command, project):
    described = project.describe(Call(POWERSHELL, command))
    assert {name: outcome(write) for name, write in described.items()} == WRITES[command]


@pytest.mark.parametrize("command", SCRIPTS, ids=lambda command: repr(command[:70]))
def test_a_form_that_is_not_followed_is_a_script(command, project):
    assert project.find(command, POWERSHELL).has_unknown_writes


@pytest.mark.parametrize("command", OVERESTIMATED)
def test_a_write_counts_in_every_branch_that_may_run(command, project):
    assert project.writes(command, POWERSHELL) == OVERESTIMATED[command]


def pwsh(code, folder):
    if not shutil.which("pwsh"):
        pytest.skip("pwsh is not on PATH")
    environment = os.environ | {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    command = ["pwsh", "-NoProfile", "-NonInteractive", "-Command", code]
    return subprocess.run(command, cwd=folder, env=environment, input=b"", capture_output=True, timeout=300).stdout


def combination(seed):
    """Joins small statements at random, so that variables, folders and branches affect one another."""
    chance = random.Random(seed)
    statements = ["$f = 'n'", "$f = 'src/a.py'", "$f = 'k', 'j'", "$f += 'x'", "$f = $f.ToUpper()", "cd src", "cd deep"]
    statements += [
        "pushd docs",
        "popd",
        "ni $f",
        "'x' > $f",
        'Set-Content "$f.txt" x',
        "ri *.py",
        "cpi $f m",
        "ren $f r",
    ]
    statements += ["$f | del", "gci | del", "md d", "mi *.md d", "ni z.py"]
    frames = ["{}"] * 8 + ["if ($f) {{ {} }}", "if (!$f) {{ {} }}", "try {{ {} }} catch {{}}", "1, 2 | % {{ {} }}"]
    parts = [chance.choice(frames).format("; ".join(chance.sample(statements, 2))) for _ in range(2)]
    return "; ".join(["$f = 'o'", *parts])


COMBINATIONS = [combination(seed) for seed in range(150)]
# Each command gets a runspace of its own, because starting pwsh once for each would take minutes.
RUN_ALL = """foreach ($case in Get-Content cases.json -Raw | ConvertFrom-Json) {
    [Environment]::CurrentDirectory = $case.folder
    $shell = [PowerShell]::Create()
    $null = $shell.Runspace.SessionStateProxy.Path.SetLocation($case.folder)
    try { $null = $shell.AddScript($case.command).Invoke() } catch {}
    $shell.Dispose()
}"""


@pytest.fixture(scope="module")
def real_runs(tmp_path_factory):
    """Maps each command to its project after pwsh has run it, the files before that, and what was foreseen."""
    folder, runs = tmp_path_factory.mktemp("pwsh").resolve(), {}
    for number, command in enumerate([*WRITES, *SCRIPTS, *OVERESTIMATED, *COMBINATIONS]):
        project = Project(folder / str(number) / "work")
        if "git " in command:
            project.commit()
        found, described = project.find(command, POWERSHELL), project.describe(Call(POWERSHELL, command))
        runs[command] = project, project.contents(), found, described
    cases = [{"command": command, "folder": str(run[0].folder)} for command, run in runs.items()]
    (folder / "cases.json").write_text(json.dumps(cases))
    pwsh(RUN_ALL, folder)
    return runs


@pytest.mark.real_host
@pytest.mark.parametrize("command", WRITES, ids=lambda command: repr(command[:70]))
def test_writes_are_those_of_the_real_powershell(command, real_runs):
    project, before, _, described = real_runs[command]
    assert changed(before, project.contents()) == set(WRITES[command])
    assert_foreseen(described, before, project.contents())


@pytest.mark.real_host
@pytest.mark.parametrize("command", [*SCRIPTS, *OVERESTIMATED, *COMBINATIONS], ids=lambda command: repr(command[:90]))
def test_no_write_of_the_real_powershell_is_missed(command, real_runs):
    project, before, found, _ = real_runs[command]
    assert_nothing_missed(found, project, before)


@pytest.mark.real_host
def test_the_table_agrees_with_the_real_powershell_on_which_parameters_take_values(project):
    names = [name for name in cmdlets.SIGNATURES if name != "mkdir"]
    code = f"""$all = @{{}}
    foreach ($name in '{"','".join(names)}') {{
        $all[$name] = @{{}}
        foreach ($p in (Get-Command $name).Parameters.Values) {{
            foreach ($spelling in @($p.Name) + $p.Aliases) {{ $all[$name][$spelling.ToLower()] = !$p.SwitchParameter }}
        }}
    }}
    $all | ConvertTo-Json"""
    real = json.loads(pwsh(code, project.folder))
    for name in names:
        signature = cmdlets.SIGNATURES[name]
        for parameter in f"{signature.positional} {signature.named}".lower().split():
            for spelling in parameter.removesuffix("=").split("|"):
                assert real[name].get(spelling) == parameter.endswith("="), (name, spelling)


PATCH = "*** Begin Patch\n*** Add File: n.py\n+print('a\\n')\n*** End Patch"


@pytest.mark.parametrize(
    "form",
    [
        "@'\n{}\n'@ | apply_patch",
        "$p = @'\n{}\n'@\napply_patch $p",
        'apply_patch @"\n{}\n"@',
        "apply_patch <<'E'\n{}\nE",
    ],
)
def test_apply_patch_takes_a_here_string(form, project):
    assert project.describe(Call(POWERSHELL, form.format(PATCH)))["n.py"].after == "print('a\\n')\n"


@pytest.mark.parametrize(
    ("command", "files"),
    [
        (
            r"sc src\a.py x; ac n x; git.exe rm src\b.py; & 'C:\Tools\sed.exe' -i s/a/b/ docs\x.md",
            "src/a.py n src/b.py docs/x.md",
        ),
        (r"npx.cmd prettier --write .\src\a.py; 'x' | tee -a n; 'x' > NUL", "src/a.py n"),
        (r'ni "docs\$(Get-Date -Format yyyyMMdd)_add.md"; ni "$env:TEMP\n"; ni $unset', "docs/…_add.md"),
        ('for ($i = 0; $i -lt 3; $i++) { ni "src/n$i" }', "src/n…"),
        ("if ($x) { $f = 'n' } else { $f = 'm' }; ni $f; if ($y) { ni k } elseif ($z) { ni j }", "k j"),
        ("if (!(Test-Path src)) { exit 1 }; cd src; ni n", "src/n"),
        ("(" * 5000, ""),
    ],
    ids=lambda value: value[:40],
)
def test_writes_that_one_run_here_cannot_confirm(command, files, project):
    assert project.writes(command, POWERSHELL) == set(files.split())


@pytest.mark.parametrize(
    ("command", "files"),
    [
        (r"Get-Content .\src\a.py -TotalCount 20; type -Tail 5 src\b.py", "src/a.py src/b.py"),
        (
            "(gc -Raw -Path src/a.py, docs/x.md)[0..5]; cat src/deep/*.py | select -First 3",
            "src/a.py docs/x.md src/deep/c.py",
        ),
        ("Select-String src/b.py src/a.py; sls -Path docs/x.md -Patt old -Context 1,2", "src/a.py docs/x.md"),
        ("$i = 0; Get-Content src/a.py | ForEach-Object { $i++; '{0,4}: {1}' -f $i, $_ }", "src/a.py"),
        ("'src/a.py' | Get-Content; [IO.File]::ReadAllText('src/b.py')", "src/a.py src/b.py"),
        (r"rg -n old src\a.py; Get-Content -LiteralPath 'web\app\[id]\page.tsx'", "src/a.py web/app/[id]/page.tsx"),
        ("gci -Recurse | Select-String old; 'src/a.py' | sls a; Test-Path src/a.py; echo src/b.py; ls -la src", ""),
        ("gci | ? { $_.Length -gt 1kb -and $_.Name.StartsWith('a') } | sort Name | ft Name, Length; git status", ""),
    ],
)
def test_reads(command, files, project):
    found = project.find(command, POWERSHELL)
    assert project.names(found.reads) == set(files.split())
    assert (found.writes, found.has_unknown_writes) == ((), False)


@pytest.mark.parametrize(
    "command",
    [
        "python gen.py",
        r".\build.ps1",
        ". ./tools.ps1",
        "Expand-Archive a.zip",
        "cmd /c del x",
        "7z x a.7z",
        "Invoke-WebRequest example.com -OutFile n",
        "gci | ? { $_.Length } | Remove-Item",
        "Set-Content $somewhere x",
        "$xml.Save('a.xml')",
        "class A {",
    ],
)
def test_a_part_that_may_write_unnamed_files_is_unexplained(command, project):
    assert project.find(command, POWERSHELL).has_unknown_writes


def test_commands_are_found_by_their_words(project):
    found = project.find("git add -A; if ($?) { & Git.exe -C . commit -m 'x' }; del n; echo git push", POWERSHELL)
    assert starts_with(found, "git commit")
    assert starts_with(found, "Remove-Item")
    assert not starts_with(found, "git push")


@pytest.mark.parametrize(
    "command",
    [
        r"pwsh -NoProfile -Command 'Set-Content src\n.py x'",
        "powershell.exe -ExecutionPolicy Bypass -c Set-Content src/n.py x",
        'powershell -nop "Set-Content src/n.py x"',
        "pwsh -command - <<'E'\n'x' > src/n.py\nE",
    ],
)
def test_powershell_is_followed_from_bash(command, project):
    assert project.describe(Call(SHELL, command))["src/n.py"].after == "x\n"


@pytest.mark.parametrize(
    ("command", "ended_in", "started_in"),
    [(r"cd src\deep; ls", "src/deep", ""), ("sl deep", "src/deep", "src"), ("ls", "src", "src"), ("(", "src", "src")],
)
def test_the_start_folder_is_worked_out_from_the_last(command, ended_in, started_in, project):
    assert powershell.started_in(command, str(project.folder / ended_in)) == str(project.folder / started_in)
