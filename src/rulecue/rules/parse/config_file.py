"""Reads settings: the `spec_injection` section of a file or, in a file that is all ours, the keys at the top level.

The rest of Trellis's file is not ours and need not even be YAML, so it is parsed only as far as our section needs it.
"""

import os
import re
from collections.abc import Callable, Iterator
from functools import partial

import yaml

from rulecue.core import HOST_NAMES, text
from rulecue.core.problems import ERROR, WARNING, Problem, closest_match
from rulecue.core.settings import AUTO, CONFIG_PATH, CONFIG_PATHS, SECTION, Settings
from rulecue.rules.formats import FORMATS, MARKDOWN
from rulecue.rules.model import Pattern
from rulecue.rules.parse.glob_compiler import BadPattern, checkout_pattern, exclusion

MAX_BYTES = 1 << 20
_KEY = re.compile(r"""([ \t]*)["']?([\w -]+?)["']?[ \t]*:""")
_NOTHING = ("", "~", "null", "Null", "NULL")
# This finds a line's bare values, and passes over quoted text and comments.
_VALUE = re.compile(r""""[^"]*+"|'[^']*+'|\s#.*|(?<![^\s\[,])(?P<bare>(?:\{[^{}\s:]*+\}|[^\s,\[\]{}"'])++)""")
# A YAML alias also starts with a star, but has no dot or slash in its name.
_IS_PATTERN = re.compile(r"\*+$|[*!].*[./*]|.*/.*\{")
# A comma inside the braces of a pattern does not end an item.
_COMMA = re.compile(r",(?![^{}]{0,4096}+\})")
_Pair = tuple[yaml.Node, yaml.Node]
_BOOLEANS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)
_HOME_VARIABLES = ("$HOME", "${HOME}", "%USERPROFILE%")


class BadValue(Exception):
    """A value is not one that its setting takes. The argument says what the setting does take."""


def read(folder: str, prefix: str = "") -> tuple[dict[str, object] | None, list[Problem]]:
    """Return the settings in a project's folder, or None if it has none, and what is wrong with them."""
    merged: dict[str, object] | None = None
    problems = []
    for path in CONFIG_PATHS:
        values, found = read_file(os.path.join(folder, path), prefix + path, folder)
        problems += found
        if values is not None:
            merged = (merged or {}) | values
    return merged, problems


def read_file(
    path: str, shown: str, folder: str, *, is_personal: bool = False
) -> tuple[dict[str, object] | None, list[Problem]]:
    """Return the settings in any file and their problems. `shown` names the file, and paths start at `folder`."""
    if not os.path.lexists(path):
        return None, []
    try:
        lines = read_text(path).split("\n")
    except text.Unreadable as error:
        return None, [Problem(ERROR, "config", shown, 1, *error.args)]
    reader = _SectionReader(lines, shown, folder, is_personal=is_personal)
    is_all_ours = is_personal or os.path.basename(path) != os.path.basename(CONFIG_PATH)
    return reader.settings(is_all_ours=is_all_ours), reader.problems


def read_text(path: str) -> str:
    """Return the text of a configuration file, or raise Unreadable."""
    data = text.read_bytes(path, MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise text.Unreadable("it is over 1 MiB", "shorten it")
    return text.decode(data)


def find_sections(lines: list[str]) -> list[tuple[int, int]]:
    """Return the start and the end of each of our sections among a file's lines, going by indentation alone."""
    content = [(number, len(line) - len(line.lstrip())) for number, line in enumerate(lines) if _has_content(line)]
    # One stray space before a key still leaves it at the top; two put it inside another section.
    top = min((indent for _, indent in content), default=0) + 1
    spans = []
    for position, (number, indent) in enumerate(content):
        if indent <= top and (key := _KEY.match(lines[number])) and _normal(key[2]) == SECTION:
            after = (n for n, other in content[position + 1 :] if other <= indent and lines[n].strip() != "}")
            spans.append((number, next(after, len(lines))))
    return spans


class _SectionReader:
    def __init__(self, lines: list[str], shown: str, folder: str, *, is_personal: bool) -> None:
        self.problems: list[Problem] = []
        self._lines, self._shown = lines, shown
        # For each setting that is a list, the function that reads one item.
        self._lists = _LISTS | {"sources": partial(_source, project=folder, is_personal=is_personal)}
        self._keys = _SINGLE_VALUES.keys() | self._lists

    def settings(self, *, is_all_ours: bool) -> dict[str, object] | None:
        """Return the values that the file sets, or None if it has no settings."""
        lines = self._lines
        spans = find_sections(lines)
        for start, _ in spans[:-1]:
            self._report(start + 1, f"`{SECTION}` appears again below, and only the last is read", "merge the two")
        pairs = self._parse(spans[-1] if spans else None)
        if pairs is None and is_all_ours and not self.problems:
            pairs = self._parse_top_level()
        if pairs is None:
            self._report_near_misses()
            return None
        values: dict[str, object] = {}
        for key, value in pairs:
            values |= self._setting(key, value)
        if spans:
            self._report_keys_outside(spans[-1], set(values), is_all_ours=is_all_ours)
        return values

    def _parse_top_level(self) -> list[_Pair] | None:
        """Return the keys and values of a file that has no section, or None if it has only comments."""
        whole = (0, len(self._lines))
        try:
            documents = list(yaml.compose_all("\n".join(_tidied(self._lines, whole)), Loader=yaml.BaseLoader))
        except (yaml.YAMLError, RecursionError) as error:
            self._report_yaml_error(error, whole, "the file")
            return []
        pairs = [pair for document in documents for pair in _pairs(document)]
        if not pairs and any(document.value for document in documents):
            self._report(1, "the file holds no settings", "write each as `key: value` on a line of its own")
        return pairs or None

    def _parse(self, span: tuple[int, int] | None) -> list[_Pair] | None:
        """Return the section's keys and values, or None. Without a span, it may still be inside `{...}`."""
        if not any(_has_content(line) and SECTION in _normal(line) for line in self._lines):
            return None
        errors: list[Exception] = []
        for attempt in _attempts(_tidied(self._lines, span), span):
            try:
                documents = yaml.compose_all("\n".join(attempt), Loader=yaml.BaseLoader)
                pairs = [pair for document in documents for pair in _pairs(document)]
                sections = [pair for pair in pairs if _normal(_text(pair[0])) == SECTION]
                if sections:
                    return self._pairs_in(*sections[-1])
            except (yaml.YAMLError, RecursionError) as error:
                errors.append(error)
        first_line = next((line.strip() for line in self._lines if _has_content(line.strip(" -"))), "")
        if errors and (span or first_line.startswith("{")):
            self._report_yaml_error(errors[0], span or (0, len(self._lines)))
        elif span:
            self._report_no_settings(span[0] + 1)
        return [] if span else None

    def _pairs_in(self, key: yaml.Node, section: yaml.Node) -> list[_Pair]:
        if not isinstance(section, yaml.MappingNode) and section.value not in _NOTHING:
            self._report_no_settings(key.start_mark.line + 1)
        return _pairs(section)

    def _setting(self, key: yaml.Node, node: yaml.Node) -> dict[str, object]:
        """Return one key with its value, or nothing if the key is unknown or its value is empty or bad."""
        name, line = _normal(_text(key)), key.start_mark.line + 1
        if name not in self._keys:
            meant = closest_match(name, {*self._keys, SECTION} - {name})
            fix = f"did you mean `{meant}`?" if meant else "remove it"
            self._report_key(line, f"`{_text(key)}` is not a setting", fix)
            return {}
        if node.value in _NOTHING:
            return {}
        word = _text(node).strip().lower()
        try:
            # `hold` is either a list of hosts, or true or false for them all.
            if name in self._lists and not (name == "hold" and word in _BOOLEANS):
                return {name: self._list(name, node, line)}
            return {name: _SINGLE_VALUES[name](word)}
        except BadValue as error:
            self._report(line, f"`{name}` has a bad value, so its default applies", f"write {error}")
            return {}

    def _list(self, name: str, node: yaml.Node, line: int) -> list[str]:
        """Read a list, or a text with commas. A bad item is dropped, and the value is bad only if none is left."""
        if isinstance(node, yaml.MappingNode):
            raise BadValue("a list")
        items = map(_text, node.value) if isinstance(node, yaml.SequenceNode) else _COMMA.split(node.value)
        kept, dropped = [], []
        for item in filter(None, map(str.strip, items)):
            try:
                kept.append(self._lists[name](item))
            except BadValue as error:
                dropped.append((item, str(error)))
        for item, expected in dropped:
            if not kept:
                raise BadValue(expected if f"`{item}`" in expected else f"{expected}, which `{item}` is not in")
            self._report(line, f"`{item}` in `{name}` is not used, and the rest are", f"write {expected}", WARNING)
        return kept

    def _report_near_misses(self) -> None:
        """Report the top-level keys that were probably meant to be our section."""
        for number, line in enumerate(self._lines, 1):
            if (key := _KEY.match(line)) and not key[1] and closest_match(key[2], [SECTION]):
                self._report_key(number, f"`{key[2]}` is not read", f"did you mean `{SECTION}`?")

    def _report_keys_outside(self, span: tuple[int, int], known: set[str], *, is_all_ours: bool) -> None:
        """Report settings beside the section. In Trellis's file, only the line right after it is likely to be one."""
        start, end = span
        outside = [*range(start), *range(end, len(self._lines))] if is_all_ours else range(len(self._lines))[end:][:1]
        for number in outside:
            if (key := _KEY.match(self._lines[number])) and _normal(key[2]) in self._keys - known:
                self._report_key(number + 1, f"`{key[2]}` is outside `{SECTION}`, so it is not read", "indent it")

    def _report_yaml_error(self, error: Exception, span: tuple[int, int], subject: str = f"`{SECTION}`") -> None:
        start, end = span
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or "unreadable text"
        line = min(mark.line + 1, end) if mark else start + 1
        self._report(line, f"{subject} is not valid YAML ({cause}), so the defaults apply", "fix this line")

    def _report_no_settings(self, line: int) -> None:
        self._report(line, f"`{SECTION}` holds no settings", "write each as `key: value` on an indented line")

    def _report_key(self, line: int, message: str, fix: str) -> None:
        self.problems.append(Problem(WARNING, "unknown-key", self._shown, line, message, fix))

    def _report(self, line: int, message: str, fix: str, level: str = ERROR) -> None:
        self.problems.append(Problem(level, "config", self._shown, line, message, fix))


def _has_content(line: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith("#")


def _normal(key: str) -> str:
    return key.strip().lower().replace("-", "_").replace(" ", "_")


def _tidied(lines: list[str], span: tuple[int, int] | None) -> list[str]:
    """Repair what people type and YAML forbids: tabs, no-break spaces, and patterns that start with `*` or `!`."""

    def quoted_if_pattern(value: re.Match[str]) -> str:
        return f"'{value[0]}'" if value["bare"] and _IS_PATTERN.match(value[0]) else value[0]

    lines = [re.sub(r"[^\S ]", " ", line.expandtabs(2)) for line in lines]
    if span:
        start, end = span
        lines[start:end] = [_VALUE.sub(quoted_if_pattern, line) for line in lines[start:end]]
    return lines


def _attempts(lines: list[str], span: tuple[int, int] | None) -> Iterator[list[str]]:
    """Yield our section alone, then with the earlier sections that define anchors, then the whole file.

    The lines left out become blank, so that line numbers stay right.
    """
    if span:
        start, end = span
        yield [""] * start + lines[start:end]
        starts = [at for at in range(start) if lines[at][:1] not in ("", " ", "#", "-")]
        anchored = [""] * start
        for first, after in zip(starts, [*starts[1:], start], strict=False):
            if any("&" in line for line in lines[first:after]):
                anchored[first:after] = lines[first:after]
        if any(anchored):
            yield anchored + lines[start:end]
    yield lines


def _pairs(node: yaml.Node, seen: set[int] | None = None) -> list[_Pair]:
    """Return a mapping's keys and values, after those that `<<` merges into it, so that a later pair wins."""
    seen = seen or set()
    if not isinstance(node, yaml.MappingNode) or id(node) in seen:
        return []
    seen.add(id(node))
    merged, own = [], []
    for key, value in node.value:
        if _text(key) != "<<":
            own.append((key, value))
        elif isinstance(value, yaml.SequenceNode):
            merged += [pair for mapping in reversed(value.value) for pair in _pairs(mapping, seen)]
        else:
            merged += _pairs(value, seen)
    return merged + own


def _text(node: yaml.Node) -> str:
    return str(node.value) if isinstance(node, yaml.ScalarNode) else "?"


def _boolean(word: str) -> bool:
    if word not in _BOOLEANS:
        raise BadValue("true or false")
    return _BOOLEANS[word]


def _number(word: str, least: int = 0) -> int:
    digits = word.replace("_", "")
    if not (digits.isdecimal() and len(digits) < 16 and int(digits) >= least):
        raise BadValue(f"a whole number, {least} or more, in digits alone")
    return int(digits)


def _number_or_auto(word: str) -> int | str:
    try:
        return AUTO if word == AUTO else _number(word)
    except BadValue as error:
        raise BadValue(f"`{AUTO}` or {error}") from None


def _tool(item: str) -> str:
    known = {name.lower(): name for name in Settings.tools} | {"notebookedit": "Edit"}
    if item.lower() not in known:
        raise BadValue(f"a list out of {', '.join(Settings.tools)}")
    return known[item.lower()]


def _host(item: str) -> str:
    if item.lower() not in HOST_NAMES:
        raise BadValue(f"true, false or a list out of {', '.join(HOST_NAMES)}")
    return item.lower()


def _source(item: str, project: str, is_personal: bool) -> str:
    """Read the name of a format, or a folder, which gets a trailing slash."""
    if item.lower() in FORMATS:
        return item.lower()
    written = item.replace("\\", "/")
    for variable in _HOME_VARIABLES:
        if written.startswith(variable):
            written = "~" + written.removeprefix(variable)
    folder = os.path.normpath(os.path.expanduser(written))
    real = os.path.realpath(os.path.join(project, folder))
    if not is_personal:
        if written.startswith("~"):
            raise BadValue(f"folders inside the project; only a person's own configuration may name `{item}`")
        is_inside = real.startswith(os.path.join(project, "")) and not os.path.isabs(folder)
        if not is_inside or ".git" in real[len(project) :].lower().split(os.sep):
            raise BadValue(f"folders inside the project, which `{item}` is not")
    if "/" not in written and not os.path.isdir(real):
        raise BadValue(f"folders, or formats out of {', '.join(FORMATS)}; `{item}` is neither")
    return folder.replace(os.sep, "/") + "/"


def _searched_place(item: str) -> str:
    """Read a Markdown file of the project, or a folder, which gets a trailing slash."""
    path = os.path.normpath(item.replace("\\", "/")).replace(os.sep, "/")
    names = path.lower().split("/")
    if os.path.isabs(path) or path.startswith("~") or ".." in names or ".git" in names or "*" in path:
        raise BadValue(f"folders and files inside the project, without wildcards, which `{item}` is not")
    return path if path.lower().endswith(MARKDOWN) else path + "/"


def _pattern(item: str, compile_item: Callable[[str], Pattern]) -> str:
    written = item.replace("\\", "/")
    try:
        compile_item(written)
    except BadPattern as error:
        raise BadValue(f"patterns of paths in the project; `{item}` is none, because {error.args[0]}") from None
    return written


_SINGLE_VALUES: dict[str, Callable[[str], object]] = {
    "enabled": _boolean,
    "max_spec_chars": _number,
    "max_total_chars": _number,
    "refresh_window_seconds": _number,
    "hold": _boolean,
    "max_hold_chars": _number_or_auto,
    "max_pages": partial(_number, least=1),
    "max_whole_chars": _number,
    "send_back": _boolean,
    "always_on": _boolean,
    "scan": _boolean,
    "notify": _boolean,
}
_LISTS: dict[str, Callable[[str], str]] = {
    "tools": _tool,
    "hold": _host,
    "search": _searched_place,
    "exclude": partial(_pattern, compile_item=exclusion),
    "checkouts": partial(_pattern, compile_item=checkout_pattern),
}
