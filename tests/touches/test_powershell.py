"""PowerShell commands with their right answers, which the real `pwsh` confirms where it is asked to."""

import json
import os
import shutil
import subprocess

import pytest

from rulecue.core.events import POWERSHELL, SHELL, Call
from rulecue.touches import powershell
from rulecue.touches.command_words import starts_with
from rulecue.touches.powershell import binding, cmdlets
from tests.touches.project import assert_foreseen, changed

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
    '$V = 1; Set-Content n @"\n"$v" `$v $($v + 1)`tx\n"@': {"n": '"1" $v 2\tx\n'},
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
    "erase src/*.py -Exclude a*, my*; 'docs/x.md' | Remove-Item; Remove-Item Env:X": {
        "src/b.py": GONE,
        "docs/x.md": GONE,
    },
    "Remove-Item src -Recurse -Include c.py": {"src/deep/c.py": GONE},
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
    "$WhatIfPreference = $true; Remove-Item src/a.py": {},
    "Set-Content n x y; Remove-Item -f src/a.py; Set-Content -Nonsense m x": {},
    # Folders.
    r"cd src; ni n; Set-Location -Path ..\docs; ni m; cd -; ni k": {"src/n": "", "docs/m": "", "src/k": ""},
    "pushd src; ni n; Pop-Location; ni m": {"src/n": "", "m": ""},
    "cd missing; ni n; cd missing && ni m; cd missing || ni k": {"n": "", "k": ""},
    "git --version && cd src\nni n; cd..; ni m": {"src/n": "", "m": ""},
    # Variables and expressions.
    r"""$Dir = 'src'; ni $dir\n; ni "$DIR/m"; ni ${dir}/k; ni ($dir + '/j')""": dict.fromkeys(
        ["src/n", "src/m", "src/k", "src/j"], ""
    ),
    """ni (Join-Path $PWD 'n'); ni "$(Get-Location)/m"; $env:F = 'k'; ni $env:F; ni ('{0}.py' -f 'j')""": dict.fromkeys(
        ["n", "m", "k", "j.py"], ""
    ),
    "$p = Resolve-Path src/a.py; ni (Join-Path (Split-Path $p.Path) n); [string]$q = 'm'; ni $q": {
        "src/n": "",
        "m": "",
    },
    "$a = @('n'); $a += 'm'; foreach ($f in $a) { $f > $f }; ni ($a[-1] + 2)": {"n": "n\n", "m": "m\n", "m2": ""},
    """1..2 | % { ni "n$_" }; ('a', 'b') -join "`n" | Set-Content m""": {"n1": "", "n2": "", "m": "a\nb\n"},
    "$o = @{ Path = 'n'\n Value = 'x' }; Set-Content @o; ni ($o.path + 2)": {"n": "x\n", "n2": ""},
    "Get-ChildItem src -Recurse -Filter c.* | Remove-Item; dir docs/*.md | del": {
        "src/deep/c.py": GONE,
        "docs/x.md": GONE,
    },
    r"gci src/a.* | Rename-Item -NewName { $_.Name -replace '\.py$', '.txt' }": {"src/a.py": GONE, "src/a.txt": A},
    "foreach ($f in gci docs -File) { Set-Content $f.FullName $f.BaseName }": {"docs/x.md": "x\n"},
    "gci src/a.* | Sort-Object Name | % FullName | del; gci docs | select -exp FullName | del": {
        "src/a.py": GONE,
        "docs/x.md": GONE,
    },
    "$a, $b = 'n,m' -split ','; ni $a; ni (Join-Path src deep .. $b); 'k j'.Split(' ') | % { ni $_ }": dict.fromkeys(
        ["n", "src/m", "k", "j"], ""
    ),
    "@{ n = 'x' }.GetEnumerator() | % { $_.Value > $_.Key }; ni ([pscustomobject]@{ p = 'm' }).p": {
        "n": "x\n",
        "m": "",
    },
    "$t = New-TemporaryFile; 'x' > $t; Microsoft.PowerShell.Management\\Move-Item $t n": {"n": "x\n"},
    # Statements.
    "function F([switch]$Q, $P) { ni $P }; f -Q n; :a foreach ($i in 1) { icm { param($p) ni $p } -Args m; break a }": {
        "n": "",
        "m": "",
    },
    "if (-not (Test-Path n)) { ni n }\nelse { 'there' }": {"n": ""},
    "try { ni n } catch [IO.IOException] { throw } finally { ni m }": {"n": "", "m": ""},
    "switch ('a') { 'a' { ni n } default { 1 } }; do { ni m } while (1 -gt 2)": {"n": "", "m": ""},
    "function Put($Path, [string]$Text = 'd') { $Text > $Path }; put n; Put -t x m; function No { ni k }": {
        "n": "d\n",
        "m": "x\n",
    },
    "& { param($f) ni $f } n; & 'New-Item' m; iex 'ni k'; (ni j); $null = ni i": dict.fromkeys("nmkji", ""),
    "ni n; return; ni m": {"n": ""},
    "ni n\nif (": {},
    "ni n; cat < src/a.py": {},
    "Write-Host 'Remove-Item src/a.py > n'; $b = { ni m }; 2 -gt 1": {},
    # .NET and programs.
    "using namespace System.IO; [File]::WriteAllText((Convert-Path src/a.py), 'x'); (gi src/b.py).Delete()": {
        "src/a.py": "x",
        "src/b.py": GONE,
    },
    "[IO.Directory]::Delete([IO.Path]::GetFullPath('docs'), $true)": {"docs/x.md": GONE},
    """[IO.File]::WriteAllText("$PWD/n", "a`n", [Text.UTF8Encoding]::new($false))""": {"n": "a\n"},
    "cd src; [System.IO.File]::AppendAllText('src/a.py', 'x')": {"src/a.py": A + "x"},
    "sed -i 's/old/new/' src/a.py; git mv src/b.py n": {"src/a.py": UNKNOWN, "src/b.py": GONE, "n": B},
    f"@'\n{DIFF}\n'@ | git apply": {"src/a.py": "new\n"},
    f"@'\n{DIFF}\n'@ > ../p; git apply ../p": {"src/a.py": "new\n"},
    "bash -c 'echo x > n'; pwsh -NoProfile -Command 'ni m'": {"n": "x\n", "m": ""},
}


def outcome(write):
    if write.deletes:
        return GONE
    return UNKNOWN if write.after is None else write.after


@pytest.mark.parametrize("command", WRITES, ids=lambda command: repr(command[:70]))
def test_writes(command, project):
    described = project.describe(Call(POWERSHELL, command))
    assert {name: outcome(write) for name, write in described.items()} == WRITES[command]


def pwsh(code, folder):
    if not shutil.which("pwsh"):
        pytest.skip("pwsh is not on PATH")
    environment = os.environ | {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    command = ["pwsh", "-NoProfile", "-NonInteractive", "-Command", code]
    return subprocess.run(command, cwd=folder, env=environment, input=b"", capture_output=True, timeout=120).stdout


@pytest.mark.real_host
@pytest.mark.parametrize("command", WRITES, ids=lambda command: repr(command[:70]))
def test_writes_are_those_of_the_real_powershell(command, project):
    if "git " in command:
        project.commit()
    before, described = project.contents(), project.describe(Call(POWERSHELL, command))
    pwsh(command, project.folder)
    assert changed(before, project.contents()) == set(WRITES[command])
    assert_foreseen(described, before, project.contents())


@pytest.mark.real_host
def test_the_table_agrees_with_the_real_powershell_on_which_parameters_take_values(project):
    names = [name for name in cmdlets.CMDLETS if name != "mkdir"]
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
        signature = cmdlets.CMDLETS[name].signature
        for parameter in binding.parse(f"{signature.parameters} {signature.for_files}"):
            # Only Windows has streams.
            for spelling in set(parameter.spellings) - {"stream"}:
                assert real[name].get(spelling) == parameter.takes_value, (name, spelling)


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
        ('for ($i = 0; $i -lt 3; $i++) { ni "src/n$i" }', "src/n0 src/n…"),
        ("if ($x) { $f = 'n' } else { $f = 'm' }; ni $f; if ($y) { ni k } elseif ($z) { ni j }", "k j"),
        ("if (!(Test-Path src)) { exit 1 }; cd src; ni n", "src/n"),
        ("Invoke-WebRequest example.com -OutFile n; gci | Export-Csv m -NoTypeInformation", "n m"),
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
        ("Get-Item src/a.py | Get-Content; [IO.File]::ReadAllText('src/b.py')", "src/a.py src/b.py"),
        (r"rg -n old src\a.py; Get-Content -LiteralPath 'web\app\[id]\page.tsx'", "src/a.py web/app/[id]/page.tsx"),
        ("gci -Recurse | Select-String old; 'src/a.py' | sls a; Test-Path src/a.py; echo src/b.py; ls -la src", ""),
        ("gci | ? { $_.Length -gt 1kb -and $_.Name.StartsWith('a') } | sort Name | ft Name, Length; git status", ""),
    ],
)
def test_reads(command, files, project):
    found = project.find(command, POWERSHELL)
    assert project.names(found.reads) == set(files.split())
    assert (found.writes, found.unexplained) == ((), False)


@pytest.mark.parametrize(
    "command",
    [
        "python gen.py",
        r".\build.ps1",
        ". ./tools.ps1",
        "Expand-Archive a.zip",
        "cmd /c del x",
        "gci | ? { $_.Length } | Remove-Item",
        "Set-Content $somewhere x",
        "$xml.Save('a.xml')",
        "class A {",
    ],
)
def test_a_part_that_may_write_unnamed_files_is_unexplained(command, project):
    assert project.find(command, POWERSHELL).unexplained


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
        "pwsh -wd src -command - <<'E'\n'x' > n.py\nE",
        "pwsh -enc JwB4ACcAIAA+ACAAcwByAGMALwBuAC4AcAB5AA==",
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
