"""The table of rule formats. Where a rule is mirrored, the copy in the earliest format is delivered."""

from __future__ import annotations

from rulecue.core.records import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

# Glob dialects. See docs/rules.md.
ANCHORED, COMMON, GITIGNORE = "anchored", "common", "gitignore"
# How a host that loads a format by itself reads the frontmatter: not known to, as YAML, or as YAML after quoting
# the bare values if that fails.
NO_YAML, STRICT_YAML, REPAIRED_YAML = "", "strict", "repaired"


class Mode(Record):
    """A key that says when a rule applies."""

    key: str
    by_path: tuple[str, ...]
    others: tuple[str, ...]


class Format(Record):
    name: str
    # Folders of rules, or single files, relative to a project or sub-project.
    places: tuple[str, ...]
    # The keys that hold patterns. A format with none governs the folder that its file is in.
    keys: tuple[str, ...]
    suffixes: tuple[str, ...] = (".md",)
    modes: tuple[Mode, ...] = ()
    dialect: str = COMMON
    # Whether patterns count only when the first mode says so.
    needs_mode: bool = False
    native: str = NO_YAML


_ALWAYS_APPLY = Mode("alwaysApply", ("false", "no", "off", "0"), ("true", "yes", "on", "1"))
_TRIGGER = Mode("trigger", ("glob",), ("always_on", "model_decision", "manual"))
_INCLUSION = Mode("inclusion", ("fileMatch",), ("always", "manual", "auto"))
MODES = (_ALWAYS_APPLY, _TRIGGER, _INCLUSION)
PATTERN_KEYS = ("paths", "globs", "applyTo", "fileMatchPattern")


def _shared(name: str, place: str) -> Format:
    """A folder that belongs to no one tool, so any tool's keys may appear."""
    return Format(name, (place,), PATTERN_KEYS, suffixes=(".md", ".mdc"), modes=MODES)


FORMATS = {
    entry.name: entry
    for entry in (
        Format("trellis", (".trellis/spec",), ("paths",), dialect=ANCHORED),
        _shared("agents-rules", ".agents/rules"),
        Format("claude", (".claude/rules",), ("paths",), dialect=GITIGNORE, native=REPAIRED_YAML),
        Format("cursor", (".cursor/rules",), ("globs",), suffixes=(".mdc",), modes=(_ALWAYS_APPLY,)),
        Format("copilot", (".github/instructions",), ("applyTo",), suffixes=(".instructions.md",), native=STRICT_YAML),
        Format("windsurf", (".devin/rules", ".windsurf/rules"), ("globs",), modes=(_TRIGGER,)),
        Format("kiro", (".kiro/steering",), ("fileMatchPattern",), modes=(_INCLUSION,), needs_mode=True),
        Format("cline", (".clinerules", ".cline/rules"), ("paths",), suffixes=(".md", ".txt")),
        Format("agents", ("AGENTS.md",), ()),
    )
}
PLACES = tuple(place for entry in FORMATS.values() for place in entry.places)
RULE_ENDINGS = (*{suffix for entry in FORMATS.values() for suffix in entry.suffixes}, *PLACES)
# A folder that holds none of these names has no rules of its own.
MARKERS = tuple(dict.fromkeys(place.partition("/")[0] for place in PLACES))


def selected(sources: Sequence[str] | None) -> list[Format]:
    """The formats that the `sources` key asks for. Folders alone add to every format; a name narrows."""
    if sources is None:
        return list(FORMATS.values())
    folders = [_shared("folder", source[:-1]) for source in sources if source not in FORMATS]
    narrowed = len(folders) < len(sources) or not sources
    return [entry for entry in FORMATS.values() if entry.name in sources or not narrowed] + folders
