"""Lists the rule formats that we read. Of a rule's equal copies, the one in the earliest format is delivered."""

from collections.abc import Sequence

from rulecue.core.records import Record
from rulecue.core.settings import CONFIG_PATHS

# Glob dialects. See docs/reference/rules.md.
ANCHORED, COMMON, GITIGNORE = "anchored", "common", "gitignore"
# How a host that loads a format by itself reads the frontmatter: not known to, as YAML, or as YAML after quoting
# the bare values if that fails.
NO_YAML, STRICT_YAML, REPAIRED_YAML = "", "strict", "repaired"


class Mode(Record):
    """A frontmatter key that says when a rule applies, with its values for each meaning."""

    key: str
    by_path: tuple[str, ...]
    always: tuple[str, ...]
    # When the user or the model asks for the rule, or never.
    others: tuple[str, ...] = ()
    # Whether a rule that says `by_path` and has no patterns is a mistake.
    promises_patterns: bool = True


class Format(Record):
    """Where one tool keeps its rules, and how it says which files they govern."""

    name: str
    # Folders of rules, or single files, relative to a project or sub-project.
    places: tuple[str, ...]
    # The keys that hold patterns.
    keys: tuple[str, ...] = ()
    suffixes: tuple[str, ...] = (".md",)
    modes: tuple[Mode, ...] = ()
    dialect: str = COMMON
    # Single files such as AGENTS.md, which need no frontmatter and are always on for the folder that holds them.
    instruction_files: tuple[str, ...] = ()
    # Whether its tool has a rule always on that has no patterns, no mode and none of these other conditions.
    is_always_by_default: bool = False
    conditions: tuple[str, ...] = ()
    # Whether its own key's patterns count only when the first mode says so.
    needs_mode: bool = False
    # Whether another tool's keys and suffixes are understood here.
    borrows: bool = True
    # Whether `@path` starts at the project, where others start at the rule's own folder.
    includes_from_root: bool = False
    native: str = NO_YAML


_ALWAYS_APPLY = Mode("alwaysApply", ("false", "no", "off", "0"), ("true", "yes", "on", "1"), promises_patterns=False)
_TRIGGER = Mode("trigger", ("glob",), ("always_on",), ("model_decision", "manual"))
_INCLUSION = Mode("inclusion", ("fileMatch",), ("always",), ("manual", "auto"))
_APPLY = Mode("apply", ("by file patterns",), ("always",), ("manually", "by model decision", "off"))
_TYPE = Mode("type", (), ("always_apply", "always"), ("agent_requested", "auto", "manual"))
# The keys whose names say what they are for in any tool's folder. `patterns`, `apply` and `type` do not.
MODES = (_ALWAYS_APPLY, _TRIGGER, _INCLUSION)
PATTERN_KEYS = ("paths", "globs", "applyTo", "fileMatchPattern")
MARKDOWN = (".md", ".mdc")


def _shared(name: str, *places: str) -> Format:
    """Return the format of a folder that belongs to no one tool, so that any tool's keys may appear in it."""
    return Format(name, places, PATTERN_KEYS, suffixes=MARKDOWN, modes=MODES)


def _like_cursor(name: str, place: str, *modes: Mode, conditions: tuple[str, ...] = ()) -> Format:
    """Return the format of a tool that took Cursor's keys, and has a rule without them always on."""
    modes = (_ALWAYS_APPLY, *modes)
    return Format(name, (place,), ("globs",), MARKDOWN, modes, is_always_by_default=True, conditions=conditions)


# Only the description of a skill is sent, since the host loads its instructions on request.
SKILL = Format(
    "skill",
    (".agents/skills", ".claude/skills"),
    ("paths",),
    modes=(Mode("disable-model-invocation", (), (), ("true",)),),
    dialect=GITIGNORE,
    borrows=False,
)
FORMATS = {
    entry.name: entry
    for entry in (
        Format("trellis", (".trellis/spec",), ("paths",), dialect=ANCHORED, borrows=False),
        _shared("agents-rules", ".agents/rules"),
        Format(
            "claude", (".claude/rules",), ("paths",), dialect=GITIGNORE, is_always_by_default=True, native=REPAIRED_YAML
        ),
        Format(
            "cursor",
            (".cursor/rules",),
            ("globs",),
            suffixes=(".mdc", "/rule.md"),
            modes=(_ALWAYS_APPLY,),
            instruction_files=(".cursorrules",),
            includes_from_root=True,
        ),
        Format(
            "copilot",
            (".github/instructions",),
            ("applyTo",),
            suffixes=(".instructions.md",),
            instruction_files=(".github/copilot-instructions.md",),
            native=STRICT_YAML,
        ),
        Format(
            "windsurf",
            (".devin/rules", ".windsurf/rules"),
            ("globs",),
            modes=(_TRIGGER,),
            instruction_files=(".windsurfrules",),
        ),
        Format(
            "kiro",
            (".kiro/steering",),
            ("fileMatchPattern",),
            modes=(_INCLUSION,),
            is_always_by_default=True,
            needs_mode=True,
        ),
        Format(
            "cline",
            (".clinerules", ".cline/rules"),
            ("paths",),
            suffixes=(".md", ".txt", "/.clinerules"),
            is_always_by_default=True,
            conditions=("paths",),
        ),
        Format("antigravity", (".agent/rules",), ("globs",), modes=(_TRIGGER,)),
        _like_cursor("continue", ".continue/rules", conditions=("regex",)),
        _like_cursor("augment", ".augment/rules", _TYPE),
        _like_cursor("trae", ".trae/rules"),
        _like_cursor("opencode", ".opencode/rules", conditions=("keywords", "tools")),
        Format("jetbrains", (".aiassistant/rules",), ("patterns",), modes=(_APPLY,)),
        Format("qwen", (".qwen/rules",), ("paths",), is_always_by_default=True),
        Format("omp", (".omp/rules",), ("globs",), MARKDOWN, (_ALWAYS_APPLY, Mode("enabled", (), (), ("false",)))),
        SKILL,
        Format("agents", (), instruction_files=("AGENTS.md",)),
        Format("claude-md", (), instruction_files=("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")),
        Format("gemini-md", (), instruction_files=("GEMINI.md",)),
    )
}
# The format of the folders that `sources` adds, and of the user's own.
FOLDER = _shared("folder")
# Markdown that only the `search` setting reaches. It is never delivered by path.
DOCUMENT = Format("document", (), PATTERN_KEYS, suffixes=MARKDOWN)
# Cline keeps other things than rules in these.
NOT_RULE_FOLDERS = ("/.clinerules/workflows", "/.clinerules/hooks", "/.clinerules/skills")
RULE_FOLDERS = tuple([place for entry in FORMATS.values() for place in entry.places])
INSTRUCTION_FILES = tuple([file for entry in FORMATS.values() for file in entry.instruction_files])
PLACES = RULE_FOLDERS + INSTRUCTION_FILES
# Every rule file's name, in lower case, ends with one of these.
RULE_ENDINGS = (*MARKDOWN, ".txt", "rules")
# A folder that holds none of these names has no rules or settings of its own.
MARKERS = tuple(dict.fromkeys([place.partition("/")[0] for place in (*PLACES, *CONFIG_PATHS)]))


def named(name: str) -> Format:
    """Return the format that `Rule.format` names."""
    if name == DOCUMENT.name:
        return DOCUMENT
    return FORMATS.get(name, FOLDER)


def selected(sources: Sequence[str] | None, added: Sequence[str] = ()) -> list[Format]:
    """Return the formats that the `sources` setting selects. Folders add to them, and a name leaves out the others."""
    if sources is None:
        return list(FORMATS.values())
    folders = [source[:-1] for source in sources if source not in FORMATS]
    narrowed = len(folders) < len(sources) or not sources
    chosen = [entry for entry in FORMATS.values() if entry.name in (*sources, *added) or not narrowed]
    return [*chosen, FOLDER.replace(places=tuple(folders))]
