"""Compiles a pattern as its author wrote it into the form that `globs` matches."""

import fnmatch
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence

from rulecue.rules.formats import ANCHORED, COMMON, GITIGNORE
from rulecue.rules.globs import MATCH_ALL, fold, with_stars
from rulecue.rules.model import Glob, Pattern, Rank, Segment

MAX_EXPANSIONS = 1000
MAX_LENGTH = 4096
_TOO_MANY = (f"it expands to over {MAX_EXPANSIONS:,} patterns", "use * in place of some braces")
_TOKEN = re.compile(r"\\.|\*+|.", re.DOTALL)
_TOKEN_OR_CLASS = re.compile(r"\\.|\*+|\[[!^]?+.[^\]]*\]|.", re.DOTALL)
_JOINED_STARS = re.compile(r"(?<=[^/*])\*\*+|\*\*++(?=[^/])")


class BadPattern(Exception):
    """A pattern cannot be used. The arguments are the cause and the fix."""


def compile_pattern(written: str, line: int, dialect: str, prefix: str = "") -> Pattern:
    """Compile a pattern, or raise BadPattern. `prefix` is the path from the root to the folder that it starts at."""
    excludes = written.startswith("!")
    text = fold(written.removeprefix("!").strip())
    _refuse_unsafe(written, text)
    # No vendor documents `*.(ts|tsx)`, but it can only mean alternatives.
    text = re.sub(r"@?\(([^()|]*(?:\|[^()|]*)+)\)", lambda group: "{" + group[1].replace("|", ",") + "}", text)
    text = re.sub(r"\\+", r"\\", text)
    globs = [glob for one in _expand(text) for glob in _globs(one, dialect, prefix)]
    if not globs:
        raise BadPattern("it is empty", "write a path or remove it")
    portable = not re.search(r"^!?\./|[\[(;\\]|//|, ", written) and not _JOINED_STARS.search(written.lstrip("!"))
    return Pattern(written, line, excludes, portable, sorted(globs, key=lambda glob: glob[0]))


def exclusion(written: str) -> Pattern:
    """Compile an item of the `exclude` setting. A leading `~` is a literal name, as in the paths of personal rules."""
    return compile_pattern("./" + written if written.startswith("~/") else written, 1, COMMON)


def checkout_pattern(written: str) -> Pattern:
    """Compile an item of the `checkouts` setting."""
    return compile_pattern(written, 1, ANCHORED)


def with_leading_exclusions_last(patterns: Sequence[Pattern]) -> tuple[Pattern, ...]:
    """Move the exclusions that come first to the end. Their author meant them for the whole list."""
    first = next((at for at, pattern in enumerate(patterns) if not pattern.excludes), 0)
    return (*patterns[first:], *patterns[:first])


def literals(segments: list[Segment]) -> list[str]:
    """Return texts that every path matching a glob contains, once the path is put between slashes."""
    runs = f"/{with_stars(segments)}/".split("*")
    return [run for run in runs if run.strip("/")] or ["/"]


def _refuse_unsafe(written: str, text: str) -> None:
    """Raise BadPattern for a pattern whose meaning we would have to guess."""
    if len(text) > MAX_LENGTH:
        raise BadPattern(f"it is over {MAX_LENGTH:,} characters", "split it into several")
    if re.search(r"\\(?![\\\[\](){}*?!,# ])", text) or ("\\*" in text and "/" not in text):
        raise BadPattern("it has backslashes between folders", "write / instead")
    if re.search(r"(?:^|/)!\(|[+?*]\([^()]*\|", written):
        raise BadPattern("extended globs such as !(a) and +(a|b) are not read", "use {a,b} and ! exclusions")
    if ".." in text.split("/") or re.match(r"~/|[A-Za-z]:/", text):
        raise BadPattern("it leaves the project", "write it from the project's root")
    bare = re.sub(r"\\.", "", text)
    if bare.count("{") != bare.count("}"):
        raise BadPattern("its braces do not pair up", "add the missing one, or escape it with a backslash")


def _expand(text: str) -> list[str]:
    """Return the globs that a pattern's braces and joined stars stand for."""
    # Spaces after a comma in braces are a habit from prose.
    text = re.sub(r"\{[^{}]*\}", lambda group: re.sub(r" *, *", ",", group[0]), text)
    expanded = (one for alternative in _without_braces(text) for one in _spread_stars(alternative))
    first = list(itertools.islice(expanded, MAX_EXPANSIONS + 1))
    if len(first) > MAX_EXPANSIONS:
        raise BadPattern(*_TOO_MANY)
    return [one for one in first if one]


def _without_braces(text: str) -> Iterable[str]:
    if "{" not in text:
        return [text]

    import bracex

    try:
        return bracex.expand(text, keep_escapes=True, limit=MAX_EXPANSIONS)
    except (bracex.ExpansionLimitException, RecursionError, ValueError, OverflowError):
        raise BadPattern(*_TOO_MANY) from None


def _spread_stars(text: str) -> Iterator[str]:
    """Yield both readings of a `**` that is joined to text, as in `**.go`: within one name, and across folders."""
    first, *rest = _JOINED_STARS.split(text)
    for stars in itertools.product(("*", "*/**/*"), repeat=len(rest)):
        yield first + "".join(star + part for star, part in zip(stars, rest, strict=True))


def _globs(text: str, dialect: str, prefix: str) -> list[Glob]:
    """Compile a glob without braces. Where it may name a file or a folder, return a glob for each."""
    names = [name for name in text.split("/") if name not in ("", ".")]
    is_folder = text.endswith("/") or not names
    slashes = "/" in (text.rstrip("/") if dialect == GITIGNORE else text)
    # We do not look at the disk, because a rule must govern a folder's first file before the folder exists.
    may_name_a_folder = dialect == GITIGNORE or (dialect != ANCHORED and not re.search(r"[*?]", text))
    if dialect != ANCHORED and not slashes:
        names.insert(0, "**")
    if is_folder:
        names.append("**")
    forms = [names]
    if not names[-1].endswith("**") and may_name_a_folder:
        forms.append([*names, "**"])
    return [(_rank(form, prefix), _segments(form, classes=dialect != ANCHORED)) for form in forms]


def _rank(names: list[str], prefix: str) -> Rank:
    """Return how narrow a glob is, counting the folder that it starts at."""
    if not prefix and "**" in names and all(name in ("*", "**") for name in names) and names.count("*") < 2:
        return MATCH_ALL
    tokens = [_TOKEN.findall(name) for name in names]
    wild = [sum(token[0] in "*?" for token in name) for name in tokens]
    characters = len(prefix) + sum(map(len, tokens)) + len(names) - 1 - sum(wild)
    return int(any(wild)), -wild.count(0) - prefix.count("/"), sum(wild), -characters


def _segments(names: list[str], *, classes: bool) -> list[Segment]:
    segments = [_segment(name, classes=classes) for name in names]
    # A final `**` is what lies below a folder, and not a file of the folder's name.
    return [*segments, ("", "")] if segments[-1] is None else segments


def _segment(name: str, *, classes: bool) -> Segment:
    """Compile one name of a glob. With `classes`, brackets may also be a character class."""
    tokens = _TOKEN.findall(name)
    if len(tokens) == 1 and name.startswith("**"):
        return None
    with_classes = _TOKEN_OR_CLASS.findall(name) if classes else tokens
    if "?" in tokens or with_classes != tokens:
        # Brackets are both a class and a literal name, such as a route folder's.
        return ["|".join(dict.fromkeys((_regex(tokens), _regex(with_classes))))]
    parts = [""]
    for token in tokens:
        if token[0] == "*":
            parts.append("")
        else:
            parts[-1] += token[-1]
    return parts[0] if len(parts) == 1 else tuple(parts)


def _regex(tokens: list[str]) -> str:
    """Return a regular expression for the tokens of one name. fnmatch writes one that never backtracks at a star."""
    glob = ""
    for token in tokens:
        if token[0] in "*?" or (token[0] == "[" and len(token) > 1):
            glob += re.sub(r"^\[\^", "[!", token)
        else:
            # fnmatch has no backslash escapes, and takes a class of one character in their place.
            glob += re.sub(r"[*?[]", r"[\g<0>]", token[-1])
    return fnmatch.translate(glob)
