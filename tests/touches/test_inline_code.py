"""Python and JavaScript in a command line. The real interpreters say which files each piece of code changes."""

import shlex
import shutil

import pytest

from tests.touches.project import changed

PYTHON = [
    "open('src/a.py', 'w').write('x'); open('src/b.py').read(); open('docs/x.md', 'rb'); open('n', mode='x')",
    "import io\nwith io.open(file='src/a.py', encoding='utf8', mode='a') as f, open('src/b.py', 'r+') as g:\n"
    "    f.write('x'); g.write('y')",
    "from pathlib import Path\np = Path('src/a.py')\ns = p.read_text()\np.write_text(s.replace('old', 'src/b.py'))",
    "import pathlib as pl\nroot: pl.Path = pl.Path.cwd() / 'src'\n(root / 'n').write_bytes(b'x')\n"
    "root.joinpath('a.py').resolve().unlink(); (root.parent / 'm').open('w'); (root / 'b.py').open()",
    "from pathlib import Path as P\np = P('src', 'a.py'); p.rename(p.with_suffix('.txt')); p.with_name('n').touch()",
    "p = 'src/a.py'\nopen(p).read()\np = 'src/b.py'\nopen(p, 'w'); p.replace('b', 'a')",
    "import os, shutil\nos.remove('src/a.py'); os.rename('src/b.py', 'n'); shutil.rmtree('src/deep')\n"
    "shutil.copy('docs/x.md', 'web'); shutil.move(src='docs/x.md', dst='m')",
    "from os import path, unlink\nd = 'src'; unlink(path.join(d, 'a.py')); open(f'{d}/n', 'w'); open(d + '/m', 'w')",
    "for name in ['a', 'b']:\n    open(f'src/{name}.py', 'w')\n[open(f, 'w') for f in ('n', 'm')]",
    "texts = {'n': 'src/a.py', 'm': 'y'}\nfor path, text in texts.items():\n    open(path, 'w').write(text)",
    "path = 'docs/x.md'\ndef edit(path, text):\n    open(path, 'w').write(text)\ndef never():\n    open('k', 'w')\n"
    "if __name__ == '__main__':\n    edit('src/a.py', 'x'); edit(text='y', path='n')",
    "import fileinput\nfor line in fileinput.input(['src/a.py'], inplace=True):\n    print('x')\n"
    "list(fileinput.input('src/b.py'))",
    "(p := __import__('pathlib').Path('src/a.py')).write_text('x'); p.with_name('n').touch()",
    "def write(text, path='src/a.py'):\n    open(path, 'w').write(text)\nwrite('x'); write('x', 'n')",
    "from pathlib import Path\nfiles = [Path('src', name) for name in ('a.py', 'n')]\n"
    "for file in files:\n    file.write_text('x')",
    "import os\nos.chdir('src')\nopen('a.py', 'w')",
    "print(\"open('src/a.py', 'w')\", '\\d')  # open('src/b.py', 'w')",
    "open('src/a.py', 'w')\nif",
]
JAVASCRIPT = [
    "require('fs').writeFileSync('src/a.py', 'x'); require('node:fs').readFileSync('src/b.py')",
    "const fs = require('fs'), p = 'src/a.py'\nlet s = fs.readFileSync(p, 'utf8').replace(/'/g, 'x')\n"
    "fs.appendFileSync(p, s)",
    "const {unlinkSync, renameSync} = require('fs'); unlinkSync(\"src/a.py\"); renameSync('src/b.py', `n`)",
    "const fs = require('fs'), path = require('path'), d = path.join(process.cwd(), 'src');\n"
    "fs.promises.writeFile(`${d}/n`, 'x'); fs.copyFileSync('docs/x.md', d + '/m');\n"
    "fs.rmSync(path.join(d, 'deep'), {recursive: true}); fs.openSync('k', 'w'); fs.openSync('docs/x.md', 'r')",
    "const fs = require('fs'), {join} = require('path');\n"
    "fs.writeFileSync(join('src', 'n'), 'x'); fs.rmSync(require('node:path').join('src', 'a.py'))",
    "// fs.writeFileSync('n', 'x')\nconsole.log(`fs.rmSync('src/a.py')`) /* fs.unlinkSync('src/b.py') */",
]


def assert_foreseen_and_still_a_script(command, project):
    before, found = project.contents(), project.find(command)
    project.bash(command, check=False)
    assert project.names(found.writes) == changed(before, project.contents())
    assert found.has_unknown_writes


@pytest.mark.parametrize("code", PYTHON)
def test_python_writes_what_was_foreseen(code, project):
    assert_foreseen_and_still_a_script(f"python3 - <<'END'\n{code}\nEND", project)


@pytest.mark.skipif(not shutil.which("node"), reason="node is not on PATH")
@pytest.mark.parametrize("code", JAVASCRIPT)
def test_node_writes_what_was_foreseen(code, project):
    assert_foreseen_and_still_a_script(f"node -e {shlex.quote(code)}", project)


@pytest.mark.parametrize(
    "command",
    [
        """cd src && python3.12 -u -c "open('a.py', 'w')" """,
        """uv run --with x python -c "open('src/a.py', 'w')" """,
        "uv run - <<E\nopen('src/a.py', 'w')\nE",
        """echo "open('src/a.py', 'w')" | poetry run python""",
        "F=src/a.py; .venv/bin/python <<E\nx = $UNSET\nopen('$F', 'w').write('$(date)')\nE",
        "python3 - src/a.py <<E\nimport sys\nopen(sys.argv[1], 'w')\nE",
        "cat > $TMPDIR/fix.py <<E\nopen('src/a.py', 'w')\nE\npython3 $TMPDIR/fix.py",
        "node --input-type module <<E\nimport {writeFile} from 'fs/promises'\nawait writeFile('src/a.py', '')\nE",
    ],
)
def test_code_is_found_however_it_reaches_the_interpreter(command, project):
    assert project.writes(command) == {"src/a.py"}


@pytest.mark.parametrize(
    "command",
    [
        """python3 -c "open(input(), 'w'); open('src/a.py', input()); open(f'src/{input()}.py', 'w')" """,
        """python3 -c "open('$UNSET', 'w'); p = 'src/a.py'; p += '.bak'; open(p, 'w')" """,
        "python3 <<E\np = 'src/a.py'\nif input():\n    p = 'n'\nopen(p, 'w')\nE",
        "python3 <<E\np = 'src/a.py'\nfor p in found():\n    open(p, 'w')\nE",
        """python3 -c "import os; os.chdir(input()); open('a.py', 'w')" """,
        """python3 -c "import webbrowser; webbrowser.open('src/a.py', 'w'); names.remove('src/a.py')" """,
        f"python3 -c '{'(' * 5000}'",
        """node -e "let p = 'src/a.py'; if (x) p = 'n'; fs.writeFileSync(p); fs.rmSync('src/a.py'.slice(1))" """,
        """node -e "fs.rmSync('src/' + name); fs.rmSync(path.join('src', name))" """,
        """node -e "process.chdir(d); fs.writeFileSync('a.py', '')" """,
    ],
    ids=lambda command: command[:70],
)
def test_code_that_leaves_its_path_in_doubt_is_only_a_script(command, project):
    found = project.find(command)
    assert (found.writes, found.has_unknown_writes) == ((), True)
