"""Reads from a rule's frontmatter which files it governs."""

import os
from collections.abc import Sequence

from rulecue.core.problems import ERROR, NOTE, WARNING, Problem, closest_match
from rulecue.core.records import Record
from rulecue.rules.formats import COMMON, DOCUMENT, FORMATS, MODES, PATTERN_KEYS, Format, Mode
from rulecue.rules.globs import fold, name_matches
from rulecue.rules.model import Directives, Glob, Pattern, Segment
from rulecue.rules.parse import pattern_lists
from rulecue.rules.parse.frontmatter import NORMAL_KEYS, BadFrontmatter, Document, Field, normal_key
from rulecue.rules.parse.glob_compiler import BadPattern, compile_pattern, with_leading_exclusions_last
from rulecue.rules.project import RuleSource, Site

MAX_GLOBS = 10_000
# A bad pattern can take as long to refuse as a good one to expand, so we stop after so many.
_MAX_PROBLEMS = 50
NO_PATTERNS, BROKEN = "it has no patterns", "it cannot be read"
FOR_OTHER_AGENTS = "it has `excludeAgent` for coding agents"
_TURN_ON = "set `always_on: true` for the hosts that do not load it"
_BY_PATH, _ALWAYS, _ON_REQUEST = "by path", "always", "on request"


class Scope(Record):
    """The files that a rule governs, or the reason why it governs none."""

    patterns: Sequence[Pattern] = ()
    # Why there are no patterns, and what would give it some.
    unscoped: str = ""
    fix: str = ""
    problems: Sequence[Problem] = ()
    # Whether its own tool has it always on, and whether we let it govern its whole folder for that.
    always: bool = False
    by_folder: bool = False
    # Whether its key or its suffix is another tool's.
    is_borrowed: bool = False
    # The paths whose existence decided what a pattern means.
    depends_on: Sequence[str] = ()


class _Activation(Record):
    """What a rule's mode keys, such as `alwaysApply` or `trigger`, say about when it applies."""

    when: str = ""
    written: str = ""
    mode: Mode | None = None


class _Keys(Record):
    # Each pattern with its line.
    written: list[tuple[int, str]]
    activation: _Activation
    # Whether they were found under another tool's keys.
    are_borrowed: bool


def read_scope(source: RuleSource, document: Document) -> Scope:
    """Return which files a rule governs, or why it governs none. Raise BadFrontmatter if that cannot be told."""
    format = source.format
    if source.is_instruction_file:
        return _always(source, "at the root it is always on")
    if format is DOCUMENT:
        fix = "add its folder to `sources`, to have it delivered by path"
        return Scope(unscoped="it is in no rule folder", fix=fix)
    if _excludes_coding_agents(document):
        return Scope(unscoped=FOR_OTHER_AGENTS, fix="remove that key, if they should have it")

    keys = _read_keys(format, document)
    has_own_suffix = f"/{source.path.lower()}".endswith(format.suffixes)
    if not has_own_suffix and not (keys.activation.when == _ALWAYS or (keys.written and format.borrows)):
        return _other_suffix(source, is_meant=bool(keys.written))
    if keys.activation.when == _ON_REQUEST:
        return Scope(unscoped=f"it has {keys.activation.written}", fix=_to_apply_by_path(format, keys.activation.mode))

    scope = _scope_of(source, document, keys)
    if keys.are_borrowed:
        # Its own tool sees neither the patterns nor the other tool's mode.
        own = _activation(format.modes, format, document).when
        scope = scope.replace(is_borrowed=True, always=own == _ALWAYS or (not own and format.is_always_by_default))
    if not has_own_suffix:
        suffix = format.suffixes[0]
        message = f"its own tool reads only {suffix} files in this folder, so it comes through rulecue alone"
        note = Problem(NOTE, "inactive", source.path, 1, message, f"rename it to *{suffix}")
        scope = scope.replace(is_borrowed=True, always=False, problems=[*scope.problems, note])
    return scope


def _read_keys(format: Format, document: Document) -> _Keys:
    """Read a rule's patterns and mode under its format's own keys or, failing those, under another tool's."""
    written = _written(document.named(*format.keys))
    if not written and format.borrows and (borrowed := _written(document.pattern_fields())):
        modes = (*format.modes, *MODES, *FORMATS["jetbrains"].modes)
        return _Keys(borrowed, _activation(modes, format, document), are_borrowed=True)
    activation = _activation(format.modes, format, document)
    says_nothing = not (written or activation.when or format.is_always_by_default)
    if says_nothing and format.borrows and (other := _always_in_other_words(document)):
        return _Keys(written, other, are_borrowed=True)
    return _Keys(written, activation, are_borrowed=False)


def _scope_of(source: RuleSource, document: Document, keys: _Keys) -> Scope:
    if keys.activation.when == _ALWAYS:
        return _always(source, f"it has {keys.activation.written}", keys.written)
    if not keys.written:
        return _without_patterns(source, document, keys.activation)
    if source.format.needs_mode and not keys.activation.when and not keys.are_borrowed:
        return _without_mode(source, document.named(*source.format.keys)[0])
    return _compile(source, keys.written)


def _written(fields: list[Field]) -> list[tuple[int, str]]:
    return [entry for field in fields for entry in pattern_lists.read(field)]


def _excludes_coding_agents(document: Document) -> bool:
    names = normal_key(" ".join([field.prose().partition("#")[0] for field in document.named("excludeAgent")]))
    return "codingagent" in names or "cloudagent" in names


def _always(source: RuleSource, why: str, written: Sequence[tuple[int, str]] = ()) -> Scope:
    """Return the scope of an always-on rule: its folder. At the root that is everything, which needs `always_on`."""
    site = source.site
    if not (site.prefix or site.always_on):
        fix = _TURN_ON if source.is_instruction_file else f"{_TURN_ON}, or have it apply by path"
        return Scope(unscoped=why, fix=fix, always=True)
    # Patterns that are left beside the mode still say which files the rule is most about.
    narrow = [pattern for pattern in _compile(source, written).patterns if not pattern.excludes]
    whole = compile_pattern("/**", 1, COMMON, prefix=site.prefix)
    return Scope([*narrow, whole], always=True, by_folder=True)


def _activation(modes: Sequence[Mode], format: Format, document: Document) -> _Activation:
    """Read the mode keys. One that says always, or on request, wins over one that says by path."""
    activation = _Activation()
    for mode in modes:
        for field in document.named(mode.key):
            written = _value_of(field)
            values = {_BY_PATH: mode.by_path, _ALWAYS: mode.always, _ON_REQUEST: mode.others}
            when = next((when for when, words in values.items() if _plain(written) in map(_plain, words)), "")
            if when in (_ALWAYS, _ON_REQUEST):
                return _Activation(when, f"`{mode.key}: {written}`", mode)
            if when and (not activation.when or mode.promises_patterns):
                activation = _Activation(when, f"`{mode.key}: {written}`", mode)
            elif written and not when and mode.by_path and mode in (*format.modes, *MODES):
                meant = closest_match(written, mode.by_path + mode.always + mode.others)
                fix = f"did you mean `{meant}`?" if meant else f"write `{mode.by_path[0]}` or `{mode.always[0]}`"
                raise BadFrontmatter(field.line, f"`{mode.key}: {written[:40]}` is not a known value", fix)
    return activation


def _always_in_other_words(document: Document) -> _Activation | None:
    """Look for another tool's way to say "always on". That tool's other values mean nothing here."""
    for mode in MODES:
        for field in document.named(mode.key):
            if _plain(_value_of(field)) in map(_plain, mode.always):
                return _Activation(_ALWAYS, f"`{mode.key}: {_value_of(field)}`", mode)
    return None


def _value_of(field: Field) -> str:
    return field.prose().partition("#")[0].strip(" \t\"'“”,;")


def _plain(value: str) -> str:
    return normal_key("".join(value.split()))


def _to_apply_by_path(format: Format, mode: Mode | None) -> str:
    """Return advice on how to make a rule that is on request apply by path."""
    if mode and mode.by_path:
        return f"to have it delivered, write `{mode.key}: {mode.by_path[0]}` with `{format.keys[0]}`"
    return f"to have it delivered, write `{format.keys[0]}` in its place"


def _other_suffix(source: RuleSource, *, is_meant: bool) -> Scope:
    """Return the scope of a file with a suffix that its tool does not read. `is_meant` says that it has patterns."""
    suffix = source.format.suffixes[0]
    message, fix = f"only {suffix} files are rules in this folder", f"rename it to *{suffix}"
    problems = [Problem(WARNING, "inactive", source.path, 1, message, fix)] if is_meant else []
    advice = f"if it is a rule, {fix} and add `{source.format.keys[0]}`"
    return Scope(unscoped=f"its name does not end in {suffix}", fix=advice, problems=problems)


def _without_mode(source: RuleSource, field: Field) -> Scope:
    """Return the scope of a rule whose tool ignores its patterns because the mode key is missing."""
    mode = source.format.modes[0]
    message, fix = f"without `{mode.key}` these patterns are not used", f"add `{mode.key}: {mode.by_path[0]}`"
    problem = Problem(WARNING, "inactive", source.path, field.line, message, fix)
    return _always(source, f"it has no `{mode.key}`, so it is always on").replace(problems=[problem])


def _without_patterns(source: RuleSource, document: Document, activation: _Activation) -> Scope:
    """Return the scope of a rule with no patterns, and report a key that is probably a misspelling of theirs."""
    format = source.format
    key = format.keys[0]
    for field in document.fields[:100]:
        name = normal_key(field.key)
        is_known = name in NORMAL_KEYS and field not in document.named(*PATTERN_KEYS)
        has_value = field.prose() not in ("", "[]")
        if has_value and not is_known and name != normal_key(key) and closest_match(field.key, (key, *PATTERN_KEYS)):
            message = f"`{field.key}` is not read here, so the rule is not delivered by path"
            problem = Problem(WARNING, "unknown-key", source.path, field.line, message, f"did you mean `{key}`?")
            return Scope(unscoped=NO_PATTERNS, problems=[problem])
    if activation.mode and activation.mode.promises_patterns:
        message = "the rule applies by path but has no patterns"
        problem = Problem(ERROR, "frontmatter", source.path, 1, message, f"add `{key}`")
        return Scope(unscoped=NO_PATTERNS, problems=[problem])
    if format.is_always_by_default and not activation.when and not document.named(*format.conditions):
        return _always(source, f"it has no `{key}`, so it is always on")
    return Scope(unscoped=NO_PATTERNS, fix=f"add `{key}`, if it should be delivered")


def _compile(source: RuleSource, written: Sequence[tuple[int, str]]) -> Scope:
    """Compile a rule's patterns. A bad one is reported, and the others still count."""
    patterns: list[Pattern] = []
    problems: list[Problem] = []
    depends_on: list[str] = []

    def report(level: str, line: int, message: str, fix: str) -> None:
        problems.append(Problem(level, "pattern", source.path, line, message, fix))

    globs = 0
    for line, text in written:
        shown = text if len(text) < 80 else text[:77] + "..."
        try:
            pattern = compile_pattern(text, line, source.format.dialect, source.site.prefix)
        except BadPattern as error:
            cause, fix = error.args
            report(ERROR, line, f"`{shown}` is not used: {cause}", fix)
            if len(problems) >= _MAX_PROBLEMS:
                break
            continue
        if pattern_lists.looks_like_several(text):
            report(WARNING, line, f"`{shown}` is read as one pattern", "put commas between patterns")
        globs += len(pattern.globs)
        if globs > MAX_GLOBS:
            message = f"the rule has over {MAX_GLOBS:,} patterns, and those from here on are not used"
            report(ERROR, line, message, "use wildcards")
            break
        if source.site.prefix:
            pattern = _also_from_above(pattern, source.site, depends_on)
        patterns.append(pattern)

    if not all(pattern.excludes for pattern in patterns):
        return Scope(with_leading_exclusions_last(patterns), problems=problems, depends_on=depends_on)
    if patterns and len(patterns) == len(written):
        report(ERROR, patterns[0].line, "every pattern is an exclusion", "add one such as `**`")
    return Scope(unscoped=BROKEN, problems=problems)


def _also_from_above(pattern: Pattern, site: Site, depends_on: list[str]) -> Pattern:
    """Return a sub-project's pattern with the readings added that start at a folder above the sub-project.

    In `apps/site/`, authors also write `pages/**` as `apps/site/pages/**` or as `site/pages/**`. `depends_on` gains the
    paths whose existence decided the reading.
    """
    names = fold(site.prefix).split("/")[:-1]
    added: list[Glob] = []
    for (inexact, literal_segments, wildcards, characters), segments in pattern.globs:
        start = 1 if segments[0] is None else 0
        # A bare name is any file of that name, and only with a slash after it may it be the sub-project's own.
        if start and "/" not in pattern.written:
            continue
        for depth in range(len(names)):
            own = names[depth:]
            if depth == 0 and None in segments[start + 1 : start + len(own)]:
                # In `apps/**`, the stars take the rest of the way to `apps/site`.
                own = own[: segments.index(None, start + 1) - start]
            head, rest = segments[start : start + len(own)], segments[start + len(own) :]
            if not rest or not _names_folders(head, own, from_root=depth == 0):
                continue
            inner = os.path.join(site.folder, *site.prefix.split("/")[depth : depth + len(own)])
            if pattern.written.lstrip("!").startswith("**/") or not _means_inner(inner, rest, site, depends_on):
                spelled = [segment for segment in head if isinstance(segment, str)]
                rank = (inexact, literal_segments + len(spelled), wildcards, characters + len("/".join(own)) + 1)
                added.append((rank, rest))
            break
    if not added:
        return pattern
    return pattern.replace(portable=False, globs=sorted([*pattern.globs, *added], key=lambda glob: glob[0]))


def _means_inner(inner: str, rest: list[Segment], site: Site, depends_on: list[str]) -> bool:
    """Return whether a pattern means the inner folder of a layout such as `api/api/`, and not the outer one."""
    depends_on.append(inner)
    if not os.path.isdir(inner):
        return False
    if not isinstance(rest[0], str):
        return True
    in_inner, in_outer = os.path.join(inner, rest[0]), os.path.join(site.folder, rest[0])
    depends_on += [in_inner, in_outer]
    return os.path.exists(in_inner) or not os.path.exists(in_outer)


def _names_folders(head: list[Segment], folders: list[str], *, from_root: bool) -> bool:
    """Return whether a glob's first segments name these folders. `apps/*` names `apps/site`, but `*` does not."""
    if not isinstance(head[0], str) or not (from_root or isinstance(head[-1], str)):
        return False
    return all(segment is not None and name_matches(segment, name) for segment, name in zip(head, folders, strict=True))


def checks_also_from_above(directives: Directives, site: Site, depends_on: list[str]) -> Directives:
    """Return the directives with the patterns of their checks also read from the folders above."""

    def rebased(patterns: tuple[Pattern, ...]) -> tuple[Pattern, ...]:
        return tuple(_also_from_above(pattern, site, depends_on) for pattern in patterns)

    checks = (
        check.replace(frozen=rebased(check.frozen), also=rebased(check.also), within=rebased(check.within))
        for check in directives.checks
    )
    return directives.replace(checks=tuple(checks))
