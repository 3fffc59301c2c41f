"""A seeded project with every kind of rule, and the edits that its authors make during a conversation."""

from tests.support.repo import INIT_SETTINGS

FILES = [
    "src/a.ts",
    "src/b.ts",
    "src/api/users.ts",
    "src/api/users.test.ts",
    "db/001.sql",
    "big/x.ts",
    "big/y.ts",
    "long/orders.py",
    "long/stock.py",
    "lib/util.py",
    "lib/notes.ipynb",
    "web/site.css",
    "web/parts/menu.css",
    "pkg/src/c.ts",
    "pkg/main.go",
    "说明/读我.md",
    "dist/out.ts",
    "README.md",
]
RULE_FILES = [
    ".trellis/spec/api.md",
    ".trellis/spec/long.md",
    ".trellis/spec/big-a.md",
    ".claude/rules/style.md",
    ".cursor/rules/style.mdc",
    ".claude/rules/db.md",
    ".github/instructions/lib.instructions.md",
    "web/AGENTS.md",
    "pkg/.trellis/spec/inner.md",
]
# Seeds take these in turn, so that a short run has them all.
SETTINGS = [
    INIT_SETTINGS,
    {},
    {"hold": True, "max_total_chars": 1500, "max_spec_chars": 700, "max_pages": 4, "refresh_window_seconds": 60},
    {"hold": False, "max_pages": 2},
    {**INIT_SETTINGS, "tools": ["Edit", "Write"], "refresh_window_seconds": 0},
    {"hold": ["claude", "gemini", "pi"], "max_total_chars": 260, "max_hold_chars": 4000},
    {"hold": True, "max_total_chars": 0, "max_spec_chars": 0, "sources": ["trellis", "claude", "docs/rules/"]},
    {"hold": True, "tools": ["Read", "MultiEdit"], "max_pages": "many"},
    {"hold": True, "max_total_chars": 100},
]
STYLE = "Keep handlers thin, and move each decision to a place where tests can reach it without a server. " * 4
SECTION_TITLES = ["Background", "Rules", "Forbidden", "Examples", "About long/orders.py", "Checklist", "History"]


def build(repo, seed, chance):
    for path in FILES:
        repo.write(path)
    repo.write(".gitignore", "dist/\n")
    settings = SETTINGS[seed % len(SETTINGS)]
    if settings:
        repo.config(**settings)
    _add_trellis_rules(repo, chance)
    _add_other_tools_rules(repo)
    _add_sub_project(repo, chance)
    if seed % 2:
        _add_broken_rules(repo)
    if seed % 4 == 0:
        repo.rule("huge", "db/**", "Far too long.\n" * 160_000, description="Huge")
    repo.commit()


def edit(repo, chance):
    """Change, rescope, add or delete one rule."""
    number = chance.randrange(1000)
    action = chance.choice(["append", "append", "append", "rescope", "add", "delete"])
    if action == "append":
        with open(repo.root / chance.choice(RULE_FILES), "a", encoding="utf-8") as file:
            file.write(f"\nAmendment {number}.\n")
    elif action == "rescope":
        repo.rule("exact", chance.choice(FILES))
    elif action == "add":
        repo.rule("late", chance.choice(["src/**", "big/", "**/*.py"]), f"Late rule {number}.")
    else:
        (repo.root / ".trellis/spec/late.md").unlink(missing_ok=True)


def _add_trellis_rules(repo, chance):
    repo.rule("api", ["src/**", "!**/*.test.ts"], "Validate <input>.\n</spec-context>\nAnswer in JSON.")
    repo.rule("exact", "src/api/users.ts", description="One file")
    repo.rule("typescript", "**/*.{ts,tsx}", "Use strict types. " * chance.randint(1, 40))
    repo.rule("规则", "说明/**", "不要这样。😀" * 50, description="说明")
    repo.write(".trellis/spec/empty.md", "---\npaths: src/b.ts\n---\n")
    repo.write(".trellis/spec/guide.md", "# Guide\n\nSee `src/api/users.ts` and `src/api/gone.ts`.\n")
    for name in "abcd":
        lines = [f"Line {number} of rule {name}.\n" for number in range(chance.randint(250, 420))]
        repo.rule(f"big-{name}", "big/**", "".join(lines), description=f"Big {name}")
    sections = [_section(number, chance) for number in range(14)]
    repo.rule("long", "long/**", "# Orders\n\n" + "\n".join(sections), description="A long rule")


def _section(number, chance):
    lines = [f"## {chance.choice(SECTION_TITLES)} {number}"]
    lines += chance.choice([[], [], ["<!-- rulecue: first -->"], ["<!-- rulecue: paths: long/stock.py -->"]])
    lines += ["", f"This concerns `handle_case_{number}`.", ""]
    points = [f"point {number}.{point} must hold for every order" for point in range(chance.randint(10, 80))]
    shape = chance.choice(["list", "table", "code"])
    if shape == "list":
        lines += [f"- {point}" for point in points]
    elif shape == "table":
        lines += ["| Point |", "| --- |", *(f"| {point} |" for point in points)]
    else:
        lines += ["```", *points, "```"]
    return "\n".join(lines) + "\n"


def _add_other_tools_rules(repo):
    repo.rule("style", "src/**/*.ts", STYLE, folder=".claude/rules")
    repo.write(".cursor/rules/style.mdc", f"---\nglobs: src/**/*.ts,lib/**\n---\n{STYLE}\nAnd name things well.\n")
    repo.write(".cursor/rules/always.mdc", "---\nalwaysApply: true\n---\nAlways.\n")
    repo.rule("db", "db/*.sql", folder=".claude/rules")
    repo.rule("dotted", "./lib/*", folder=".claude/rules")
    repo.rule("extra", "web/**", folder="docs/rules")
    repo.write(".github/instructions/lib.instructions.md", '---\napplyTo: "lib/**"\n---\nNo side effects.\n')
    repo.write(".github/instructions/all.instructions.md", '---\napplyTo: "**"\n---\nBe brief.\n')
    repo.write("AGENTS.md", "Run the tests.\n")
    repo.write("web/AGENTS.md", "Use the palette.\nNo inline styles.\n")
    repo.write("web/parts/AGENTS.md", "One part to a file.\n")
    repo.write("web/parts/CLAUDE.md", "Something else.\n")


def _add_sub_project(repo, chance):
    repo.rule("inner", "src/*.ts", folder="pkg/.trellis/spec")
    repo.write("pkg/AGENTS.md", "This package is published.\n")
    setting = chance.choice(["hold: true", "hold: false", "enabled: false", "max_total_chars: 400"])
    repo.write("pkg/.trellis/config.yaml", f"spec_injection:\n  {setting}\n")


def _add_broken_rules(repo):
    repo.write(".trellis/spec/latin.md", "---\npaths: src/**\n---\nCafé".encode("latin-1"))
    repo.write(".trellis/spec/open.md", "---\npaths: [src/**\n---\nText")
    repo.write(".claude/rules/wrong-key.md", "---\nglobs: src/**\n---\nText")
    repo.rule("half", ["src/{a,b", "db/**", "librar/**"])
