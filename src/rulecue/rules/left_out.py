"""Whatever looks like a rule and is not delivered, with the reason and the cure. For the commands, not the hook."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence

from rulecue.core.problems import NOTE, Problem
from rulecue.core.records import Record
from rulecue.core.settings import CONFIG_PATH
from rulecue.rules import copies, formats, personal
from rulecue.rules.build import hidden, namesakes, selection
from rulecue.rules.build.discovery import Listing
from rulecue.rules.library import Library
from rulecue.rules.model import PERSONAL, Rule
from rulecue.rules.parse import reader
from rulecue.rules.parse.scope import FOR_OTHER_AGENTS, NO_PATTERNS
from rulecue.rules.parse.source import Source, from_home, is_inside
from rulecue.rules.parse.trust import declares_patterns
from rulecue.rules.store.index import Given, Index
from rulecue.system.checkouts import home, is_checkout

# The rule folder of a tool that we do not know, and the suffixes that only rules have.
_RULE_LIKE = re.compile(r"(?:^|/)\.[\w-]+/(?:rules(?:-\w+)?|rule|steering|instructions)/|\.mdc$|\.instructions\.md$")
_NEARLY_NOTES = re.compile(r"(?:agents?(?:\.override|\.local)?|claude|gemini|qwen)\.md", re.IGNORECASE)
# What is in these has patterns for another purpose, or is about agents and not for them.
_NOT_RULES = re.compile(r"(?:^|/)(?:skills|commands|agents|prompts|workflows|fixtures|testdata|templates)/|SKILL\.md$")
# How a rule is renamed to turn it off, and what editors and merges leave behind.
_SET_ASIDE = (".off", ".disabled", ".bak", ".orig", ".old", "~", ".example", ".sample", ".template")
_DOCUMENTATION = re.compile(r"(?:^|/)(?:docs?|content|blog|pages)/")


class LeftOut(Record):
    # As a Rule's. A folder's ends with a slash.
    path: str
    # One of: no-paths, always-on, not-by-path, other-agent, link, excluded, not-in-sources, ignored, checkout, home,
    # missing, unknown-place.
    code: str
    reason: str
    cure: str

    def as_problem(self) -> Problem:
        return Problem(NOTE, "left-out", self.path, 1, f"it is not delivered: {self.reason}", self.cure)


def find(library: Library, files: Sequence[str]) -> list[LeftOut]:
    """`files` are the project's, from its root. A rule with an error or a warning of its own is not listed again."""
    root = library.project.roots[0]
    in_sight = dict.fromkeys(["", *(path[: path.rfind("/") + 1] for path in files)])
    out_of_sight = list(hidden.folders(root))
    found = (index for folder in (*in_sight, *out_of_sight) for index in library.indexes(_any_file(root, folder)))
    indexes = [index for index in dict.fromkeys(found) if index.root == root]
    rules = [rule for index in indexes for rule in index.rules()]
    delivered = _Delivered(rules)

    listed = {rule.file for rule in rules}
    left_out = [entry for rule in rules if (entry := _inactive(rule)) and not delivered.has_twin_of(rule)]
    for index in indexes:
        for source, entry in _unchosen(index, listed):
            listed.add(source.file)
            if not delivered.has_twin_of(reader.read(source).rule):
                left_out.append(entry)
    rule_like = [path for path in (*files, *hidden.files(root)) if _may_be_rule(path)]
    unlisted = [path for path in rule_like if os.path.normpath(os.path.join(root, path)) not in listed]
    checkouts = _in_other_checkouts(library, root, [*out_of_sight, *filter(None, map(_folder_of_rule, unlisted))])
    for path in unlisted:
        source = Source(os.path.normpath(os.path.join(root, path)), formats.FOLDER, indexes[0].site)
        entry = None if path.startswith(tuple(checkouts)) else _in_unknown_place(source)
        if entry and not delivered.has_twin_of(reader.read(source).rule):
            left_out.append(entry)
    left_out += [*checkouts.values(), *_in_the_home(library, indexes[0]), *_missing_sources(library, indexes)]
    left_out += _behind_links(root, files)
    return sorted(left_out, key=lambda entry: entry.path)


def named_checkouts(library: Library) -> list[str]:
    """The checkouts inside the project whose rules count, which git's list of its files leaves out."""
    root = library.project.roots[0]
    places = [place for path in hidden.folders(root) for place in library.places(_any_file(root, path))[:1]]
    return sorted({path for place in places if place.root == root for path in place.checkouts})


def _may_be_rule(path: str) -> bool:
    return path.lower().endswith(formats.RULE_ENDINGS) or bool(_RULE_LIKE.search(path)) or ".trellis/spec/" in path


def _any_file(root: str, folder: str) -> str:
    return os.path.normpath(os.path.join(root, folder, "any"))


def _is_read_by_hosts(rule: Rule) -> bool:
    """The root's AGENTS.md and its like."""
    return not rule.prefix and not formats.named(rule.format).keys


class _Delivered:
    """The texts that reach an agent."""

    def __init__(self, rules: list[Rule]) -> None:
        reaching = [rule for rule in rules if rule.is_active or (_is_read_by_hosts(rule) and rule.file_hash)]
        self._files = {file for rule in reaching for file in (rule.file, rule.target, *rule.included)}
        self._texts = {rule.content_id for rule in reaching}
        self._by_name: dict[str, list[Rule]] = {}
        for rule in reaching:
            self._by_name.setdefault(namesakes.name_of(rule), []).append(rule)

    def has_twin_of(self, rule: Rule) -> bool:
        if rule.file in self._files or rule.content_id in self._texts:
            return True
        named_alike = self._by_name.get(namesakes.name_of(rule), ())
        others = [other for other in named_alike if other.format != rule.format and other.prefix == rule.prefix]
        return any(copies.are_copies(_wording(rule), _wording(other)) for other in others if rule.size)


def _wording(rule: Rule) -> copies.Wording:
    reading = reader.read_again(rule)
    return copies.wording_of(reading.body if reading else "")


def _inactive(rule: Rule) -> LeftOut | None:
    if rule.is_active or _is_read_by_hosts(rule) or any(problem.level != NOTE for problem in rule.problems):
        return None
    folder, name = os.path.split(rule.file)
    explains_the_folder = name.lower() == "readme.md" and rule.format != "trellis"
    goes_with_a_rule = name != "RULE.md" and os.path.exists(os.path.join(folder, "RULE.md"))
    is_empty = bool(rule.file_hash) and not rule.size and rule.format != "trellis"
    if explains_the_folder or goes_with_a_rule or is_empty:
        return None
    if not rule.file_hash:
        code = "link"
    elif rule.unscoped == FOR_OTHER_AGENTS:
        code = "other-agent"
    elif rule.always and rule.unscoped:
        code = "always-on"
    else:
        code = "no-paths" if rule.format == "trellis" and rule.unscoped == NO_PATTERNS else "not-by-path"
    return LeftOut(rule.path, code, rule.unscoped, rule.cure)


def _unchosen(index: Index, listed: set[str]) -> Iterator[tuple[Source, LeftOut]]:
    """What lies in an index's own places, and is not in it."""
    site, given = index.site, Given(*index.stored.given)
    listing = Listing(site)
    chosen = selection.chosen_formats(site, given, index.settings)
    if given.personal_folders:
        listing.add_personal()
    elif site.folder != home():
        listing.add_project([*chosen, *formats.FORMATS.values()])
    is_ignored = not given.is_exempt and listing.is_ignored()
    for source in listing.sources():
        if source.file in listed or (not site.prefix and not source.format.keys):
            continue
        name = source.format.name
        if is_ignored and hidden.DEPENDENCIES.isdisjoint(site.prefix.split("/")):
            cure = "have git track that folder, or move the rule out of it"
            yield source, LeftOut(source.path, "ignored", f"git ignores {site.prefix}", cure)
        elif is_ignored:
            continue
        elif source.origin == PERSONAL or source.format in chosen or name == formats.FOLDER.name:
            yield source, LeftOut(source.path, "excluded", "`exclude` names it", "take it out of `exclude` to use it")
        else:
            reason = f"`sources` does not name the format `{name}`"
            yield source, LeftOut(source.path, "not-in-sources", reason, f"add `{name}` to `sources` to use it")


def _folder_of_rule(path: str) -> str:
    """The sub-project that a file in one of the known places belongs to."""
    for place in formats.PLACES:
        before, found, _ = f"{path}/".partition(f"/{place}/")
        if found:
            return before + "/"
    return ""


def _in_other_checkouts(library: Library, root: str, folders: Iterable[str]) -> dict[str, LeftOut]:
    """By the checkout's path."""
    found = {}
    for folder in dict.fromkeys(folders):
        places = library.places(_any_file(root, folder))
        if not places or places[0].root != root or not hidden.has_rules(os.path.join(root, folder)):
            continue
        names = folder.split("/")[:-1]
        above = ["/".join(names[:depth]) + "/" for depth in range(1, len(names) + 1)]
        others = (path for path in above if path not in places[0].checkouts and is_checkout(os.path.join(root, path)))
        if path := next(others, ""):
            cure = f"add `{path[:-1]}` to `checkouts` in {CONFIG_PATH}, if you trust its rules"
            found[path] = LeftOut(path, "checkout", "it is another checkout, whose rules do not count", cure)
    return found


def _is_in_known_place(path: str) -> bool:
    return bool(_folder_of_rule(f"./{path}"))


def _passed_over(source: Source) -> LeftOut | None:
    """For a file that lies where rules do, and that no format lists."""
    path = source.path
    if os.path.islink(source.file) and not os.path.exists(source.file):
        return LeftOut(path, "link", "it links to something that is not there", "mend the link")
    if path.lower().endswith((*formats.MARKDOWN, *_SET_ASIDE)):
        return None
    is_yaml_rule = ".continue/rules/" in path and path.endswith((".yaml", ".yml"))
    if is_yaml_rule or declares_patterns(source.file):
        return LeftOut(path, "unknown-place", "rules are read from Markdown files", "save it as one that ends in .md")
    return None


def _behind_links(root: str, files: Iterable[str]) -> Iterator[LeftOut]:
    """Another project that is linked into this one."""
    for path in files:
        link = os.path.join(root, path)
        if "." in os.path.basename(path) or not os.path.islink(link) or _is_in_known_place(path):
            continue
        if hidden.has_rules(link) and not is_inside(os.path.join(os.path.realpath(link), ""), root):
            cure = "move the folder into the project, or link its rules from a rule folder"
            yield LeftOut(
                path + "/", "link", "it links to a folder outside the project, whose rules do not count", cure
            )


def _in_unknown_place(source: Source) -> LeftOut | None:
    path = source.path
    folder, _, name = path.rpartition("/")
    if _is_in_known_place(path):
        return _passed_over(source)
    if _NOT_RULES.search(path) or name.lower() == "readme.md":
        return None
    if folder and _NEARLY_NOTES.fullmatch(name) and (name[:5].isupper() or not _DOCUMENTATION.search(path)):
        return LeftOut(path, "unknown-place", "no format has a file of this name", "rename it to AGENTS.md")
    if not name.lower().endswith(formats.MARKDOWN):
        return None
    has_patterns = declares_patterns(source.file)
    if not (has_patterns or _RULE_LIKE.search(path)):
        return None
    cure = f"add `{folder}/` to `sources`" if folder else "move it into a rule folder"
    return LeftOut(
        path, "unknown-place", "it is in no rule folder", cure if has_patterns else f"{cure}, and give it `paths`"
    )


def _missing_sources(library: Library, indexes: list[Index]) -> Iterator[LeftOut]:
    """A slip in a folder's name loses all its rules. The person's relative folders need not be in every project."""
    cure = "mend its name in `sources`, which takes folders and no patterns"
    for index in indexes:
        for source in (index.settings or {}).get("sources", ()):
            if source not in formats.FORMATS and not Listing(index.site).locate(source.rstrip("/"))[0]:
                yield LeftOut(index.prefix + source, "missing", "`sources` names it, and it is not there", cure)
    unnamed = os.path.normpath(os.path.join(personal.folder(), "rules"))
    for folder in library.personal.folders:
        if folder != unnamed and os.path.isabs(folder) and not os.path.exists(folder):
            yield LeftOut(from_home(folder) + "/", "missing", "your `sources` name it, and it is not there", cure)


def _in_the_home(library: Library, index: Index) -> Iterator[LeftOut]:
    """Other tools' rules by path that the person has for every project."""
    named = {os.path.realpath(folder) for folder in library.personal.folders}
    for place in formats.RULE_FOLDERS:
        folder = os.path.normpath(os.path.join(home(), place))
        if os.path.realpath(folder) in named or place.startswith(".trellis") or not os.path.isdir(folder):
            continue
        listing = Listing(index.site.replace(personal_folders=[folder]))
        listing.add_personal()
        if any(declares_patterns(source.file) for source in listing.sources()):
            shown, config = from_home(folder) + "/", from_home(os.path.join(personal.folder(), "config.yaml"))
            cure = f"add `{shown}` to `sources` in {config}"
            yield LeftOut(shown, "home", "another tool's rules in your home count only if you name them", cure)
