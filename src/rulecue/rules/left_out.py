"""Finds whatever looks like a rule and is not delivered, with the reason and the fix. Only the commands need this."""

import glob
import itertools
import os
import re
from collections.abc import Iterable, Iterator, Sequence

from rulecue.core import git
from rulecue.core.checkouts import git_folders, home, is_checkout
from rulecue.core.problems import NOTE, Problem
from rulecue.core.records import Record
from rulecue.core.settings import config_path
from rulecue.rules import copies, discovery, formats, personal
from rulecue.rules.discovery import Listing
from rulecue.rules.index import Index
from rulecue.rules.library import Library
from rulecue.rules.model import PERSONAL, Rule
from rulecue.rules.parse import reader
from rulecue.rules.parse.scope import FOR_OTHER_AGENTS, NO_PATTERNS
from rulecue.rules.parse.trust import declares_patterns
from rulecue.rules.project import RuleSource, Site, below, from_home, is_inside

# The rule folder of a tool that we do not know, and the suffixes that only rules have.
_RULE_LIKE = re.compile(r"(?:^|/)\.[\w-]+/(?:rules(?:-\w+)?|rule|steering|instructions)/|\.mdc$|\.instructions\.md$")
_NEARLY_INSTRUCTION_FILE = re.compile(r"(?:agents?(?:\.override|\.local)?|claude|gemini|qwen)\.md", re.IGNORECASE)
# What is in these has patterns for another purpose, or is about agents and not for them.
_NOT_RULES = re.compile(r"(?:^|/)(?:skills|commands|agents|prompts|workflows|fixtures|testdata|templates)/|SKILL\.md$")
# How a rule is renamed to turn it off, and what editors and merges leave behind.
_SET_ASIDE = (".off", ".disabled", ".bak", ".orig", ".old", "~", ".example", ".sample", ".template")
_DOCUMENTATION = re.compile(r"(?:^|/)(?:docs?|content|blog|pages)/")
# Nobody takes what a package manager fetched for the team's rules.
_DEPENDENCIES = frozenset(("node_modules", "site-packages", ".venv", "venv", ".tox", "Pods", "bower_components"))
_UNTRACKED = ("--others", "--exclude-standard")
_IGNORED = (*_UNTRACKED, "--ignored", "--directory")
# Each ignored folder is looked through only this far.
_MAX_DEPTH, _MAX_FOLDERS = 3, 500


class LeftOut(Record):
    """A file or a folder whose rules reach no agent."""

    # As a rule's path. A folder's ends with a slash.
    path: str
    # One of: no-paths, always-on, not-by-path, other-agent, link, excluded, not-in-sources, ignored, checkout, home,
    # missing, unknown-place.
    code: str
    reason: str
    fix: str

    def as_problem(self) -> Problem:
        """Return the entry as a note for `rulecue check`."""
        return Problem(NOTE, "left-out", self.path, 1, f"it is not delivered: {self.reason}", self.fix)


def find(library: Library, files: Sequence[str]) -> list[LeftOut]:
    """Return what is left out in a project that has `files`. A rule with an error or a warning is not listed again."""
    root = library.project.roots[0]
    ignored = _git_files(root, *_IGNORED)
    hidden_folders = list(_hidden_folders(root, ignored))
    folders = dict.fromkeys(["", *(path[: path.rfind("/") + 1] for path in files), *hidden_folders])
    found = (index for folder in folders for index in library.indexes(below(root, folder + "any")))
    indexes = [index for index in dict.fromkeys(found) if index.root == root]
    rules = [rule for index in indexes for rule in index.rules()]
    delivered = _Delivered(rules)

    left_out = [entry for rule in rules if (entry := _inactive(rule)) and not delivered.has_copy_of(rule)]
    listed = {rule.file for rule in rules}
    unread = []
    for index in indexes:
        for source, entry in _not_selected(index, listed):
            listed.add(source.file)
            unread.append((source, entry))
    candidates = filter(_may_be_rule, [*files, *_hidden_files(root, ignored)])
    unlisted = [path for path in candidates if below(root, path) not in listed]
    checkouts = _other_checkouts(library, root, [*hidden_folders, *filter(None, map(_sub_project_of, unlisted))])
    for path in unlisted:
        source = RuleSource(below(root, path), formats.FOLDER, indexes[0].site)
        if not path.startswith(tuple(checkouts)) and (entry := _in_unknown_place(source)):
            unread.append((source, entry))
    left_out += [entry for source, entry in unread if not delivered.has_copy_of(reader.read(source)[0])]
    left_out += [*checkouts.values(), *_in_the_home(library, indexes[0].site), *_missing_places(library, indexes)]
    left_out += _linked_projects(root, files)
    return sorted(left_out, key=lambda entry: entry.path)


def named_checkouts(library: Library) -> list[str]:
    """Return the checkouts inside the project whose rules count, which git's list of its files leaves out."""
    root = library.project.roots[0]
    hidden_folders = _hidden_folders(root, _git_files(root, *_IGNORED))
    places = [place for path in hidden_folders for place in library.places(below(root, path + "any"))[:1]]
    return sorted({path for place in places if place.root == root for path in place.checkouts})


class _Delivered:
    """The texts that reach an agent, through rulecue or through the host."""

    def __init__(self, rules: list[Rule]) -> None:
        reaching = [rule for rule in rules if _reaches_agents(rule) and rule.file_hash]
        self._files = {file for rule in reaching for file in (rule.file, rule.target, *rule.included)}
        self._texts = {rule.content_id for rule in reaching}
        self._by_name: dict[str, list[Rule]] = {}
        for rule in reaching:
            self._by_name.setdefault(copies.name_of(rule), []).append(rule)

    def has_copy_of(self, rule: Rule) -> bool:
        """Return whether a rule's text is delivered as another file: by a link, by an include or as a copy."""
        if rule.file in self._files or rule.content_id in self._texts:
            return True
        named_alike = self._by_name.get(copies.name_of(rule), ())
        others = [other for other in named_alike if other.format != rule.format and other.prefix == rule.prefix]
        return any(copies.are_copies(_wording(rule), _wording(other)) for other in others if rule.size)


def _reaches_agents(rule: Rule) -> bool:
    """Return whether a rule is delivered or searched, or is one that hosts load, such as the root's AGENTS.md."""
    return rule.is_active or rule.is_searched or not (rule.prefix or formats.named(rule.format).keys)


def _wording(rule: Rule) -> copies.Wording:
    reading = reader.read_again(rule)
    return copies.wording_of(reading.body if reading else "")


def _inactive(rule: Rule) -> LeftOut | None:
    """Explain a rule that is in an index and is never delivered, unless it is plainly not meant to be."""
    if _reaches_agents(rule) or any(problem.level != NOTE for problem in rule.problems):
        return None
    folder, name = os.path.split(rule.file)
    explains_the_folder = name.lower() == "readme.md" and rule.format != "trellis"
    goes_with_a_rule = name != "RULE.md" and os.path.exists(os.path.join(folder, "RULE.md"))
    is_empty = bool(rule.file_hash) and not rule.size and rule.format != "trellis"
    is_plain_document = rule.format == formats.DOCUMENT.name and not declares_patterns(rule.file)
    if explains_the_folder or goes_with_a_rule or is_empty or is_plain_document:
        return None
    code = "not-by-path"
    if not rule.file_hash:
        code = "link"
    elif rule.unscoped == FOR_OTHER_AGENTS:
        code = "other-agent"
    elif rule.always and rule.unscoped:
        code = "always-on"
    elif rule.format == "trellis" and rule.unscoped == NO_PATTERNS:
        code = "no-paths"
    return LeftOut(rule.path, code, rule.unscoped, rule.fix)


def _not_selected(index: Index, listed: set[str]) -> Iterator[tuple[RuleSource, LeftOut]]:
    """Explain the files in an index's own rule folders that its settings, or git's ignore files, keep out of it."""
    site = index.site
    if index.stored.is_ignored and not _DEPENDENCIES.isdisjoint(site.prefix.split("/")):
        return
    listing = Listing(site)
    chosen = discovery.chosen_formats(site, index.inherited, index.settings)
    if site.is_personal:
        listing.add_personal()
    elif site.folder != home():
        listing.add_formats([*chosen, *formats.FORMATS.values()])
    for source in listing.sources.values():
        name = source.format.name
        if source.file in listed or not (site.prefix or source.format.keys):
            continue
        if index.stored.is_ignored:
            fix = "have git track that folder, or move the rule out of it"
            yield source, LeftOut(source.path, "ignored", f"git ignores {site.prefix}", fix)
        elif source.origin == PERSONAL or source.format in chosen:
            yield source, LeftOut(source.path, "excluded", "`exclude` names it", "take it out of `exclude` to use it")
        else:
            reason = f"`sources` does not name the format `{name}`"
            yield source, LeftOut(source.path, "not-in-sources", reason, f"add `{name}` to `sources` to use it")


def _may_be_rule(path: str) -> bool:
    return path.lower().endswith(formats.RULE_ENDINGS) or bool(_RULE_LIKE.search(path)) or ".trellis/spec/" in path


def _sub_project_of(path: str) -> str:
    """Return the folder above the rule folder, or beside the AGENTS.md or its like, that a path is in, or ""."""
    for place in formats.PLACES:
        before, found, _ = f"{path}/".partition(f"/{place}/")
        if found:
            return before + "/"
    return ""


def _is_in_known_place(path: str) -> bool:
    return bool(_sub_project_of(f"./{path}"))


def _in_unknown_place(source: RuleSource) -> LeftOut | None:
    """Explain a file that looks like a rule and that no format lists."""
    path = source.path
    folder, _, name = path.rpartition("/")
    if _is_in_known_place(path):
        return _with_unknown_suffix(source)
    if _NOT_RULES.search(path) or name.lower() == "readme.md":
        return None
    if folder and _NEARLY_INSTRUCTION_FILE.fullmatch(name) and (name[:5].isupper() or not _DOCUMENTATION.search(path)):
        return LeftOut(path, "unknown-place", "no format has a file of this name", "rename it to AGENTS.md")
    if not name.lower().endswith(formats.MARKDOWN):
        return None
    fix = f"add `{folder}/` to `sources`" if folder else "move it into a rule folder"
    if declares_patterns(source.file):
        return LeftOut(path, "unknown-place", "it is in no rule folder", fix)
    if _RULE_LIKE.search(path):
        return LeftOut(path, "unknown-place", "it is in no rule folder", f"{fix}, and give it `paths`")
    return None


def _with_unknown_suffix(source: RuleSource) -> LeftOut | None:
    """Explain a file in a rule folder that is a broken link, or a rule that is not Markdown."""
    path = source.path
    if os.path.islink(source.file) and not os.path.exists(source.file):
        return LeftOut(path, "link", "it links to something that is not there", "fix the link")
    if path.lower().endswith((*formats.MARKDOWN, *_SET_ASIDE)):
        return None
    is_yaml_rule = ".continue/rules/" in path and path.endswith((".yaml", ".yml"))
    if is_yaml_rule or declares_patterns(source.file):
        return LeftOut(path, "unknown-place", "rules are read from Markdown files", "save it as one that ends in .md")
    return None


def _other_checkouts(library: Library, root: str, folders: Iterable[str]) -> dict[str, LeftOut]:
    """Explain, by its path, each checkout whose rules do not count and that holds one of the folders with rules."""
    found = {}
    for folder in dict.fromkeys(folders):
        places = library.places(below(root, folder + "any"))
        if not places or places[0].root != root or not _has_rules(below(root, folder)):
            continue
        above = [folder[: slash.end()] for slash in re.finditer("/", folder)]
        others = (path for path in above if path not in places[0].checkouts and is_checkout(below(root, path)))
        if path := next(others, ""):
            fix = f"add `{path[:-1]}` to `checkouts` in {config_path(root)}, if you trust its rules"
            found[path] = LeftOut(path, "checkout", "it is another checkout, whose rules do not count", fix)
    return found


def _linked_projects(root: str, files: Iterable[str]) -> Iterator[LeftOut]:
    """Explain each link to a folder outside the project that has rules."""
    for path in files:
        link = below(root, path)
        if "." in os.path.basename(path) or not os.path.islink(link) or _is_in_known_place(path):
            continue
        if _has_rules(link) and not is_inside(os.path.join(os.path.realpath(link), ""), root):
            reason = "it links to a folder outside the project, whose rules do not count"
            fix = "move the folder into the project, or link its rules from a rule folder"
            yield LeftOut(path + "/", "link", reason, fix)


def _missing_places(library: Library, indexes: list[Index]) -> Iterator[LeftOut]:
    """Explain what `sources` and `search` name in vain. The user's relative folders need not be in every project."""
    fix = "fix its name in `sources`, which takes folders, with a `*` only in your own"
    for index in indexes:
        settings = index.settings or {}
        for source in settings.get("sources", ()):
            if source not in formats.FORMATS and not Listing(index.site).locate(source.rstrip("/"))[0]:
                yield LeftOut(index.prefix + source, "missing", "`sources` names it, and it is not there", fix)
        for place in settings.get("search", ()):
            yield from _unsearched_place(index, place)
    unnamed = os.path.normpath(os.path.join(personal.folder(), "rules"))
    for folder in library.personal.folders:
        if folder != unnamed and os.path.isabs(folder) and not os.path.exists(folder):
            yield LeftOut(from_home(folder) + "/", "missing", "your `sources` name it, and it is not there", fix)


def _unsearched_place(index: Index, place: str) -> Iterator[LeftOut]:
    """Explain an item of `search` that is missing or ignored. `init` names Trellis's folder before it has specs."""
    site, path = index.site, index.prefix + place
    if _is_in_known_place(place + "any") or place == "./":
        return
    if not Listing(site).locate(place.rstrip("/"))[0]:
        yield LeftOut(path, "missing", "`search` names it, and it is not there", "fix its name in `search`")
    elif place.endswith("/") and os.path.isfile(below(site.root, path)):
        yield LeftOut(path[:-1], "unknown-place", "only Markdown is searched", "save it as a file that ends in .md")
    elif site.ignores(site.checkout_folder).why(path.removeprefix(site.checkout).rstrip("/")):
        yield LeftOut(path, "ignored", "`search` names it, and git ignores it", "have git track it")


def _in_the_home(library: Library, site: Site) -> Iterator[LeftOut]:
    """Explain other tools' folders in the home that have rules with patterns, and that the user has not named."""
    named = {os.path.realpath(folder) for folder in library.personal.folders}
    for place in formats.RULE_FOLDERS:
        folder = below(home(), place)
        if os.path.realpath(folder) in named or place.startswith(".trellis") or not os.path.isdir(folder):
            continue
        listing = Listing(site.replace(personal_folders=[folder]))
        listing.add_personal()
        if any(map(declares_patterns, listing.sources)):
            shown, config = from_home(folder) + "/", from_home(os.path.join(personal.folder(), "config.yaml"))
            fix = f"add `{shown}` to `sources` in {config}"
            yield LeftOut(shown, "home", "another tool's rules in your home count only if you name them", fix)


def _hidden_folders(root: str, ignored: list[str]) -> Iterator[str]:
    """Yield the folders that are checkouts or have rules, near the top of ignored folders and other checkouts."""
    # A checkout may have been added to git's index without being made a submodule.
    added = [entry.partition("\t")[2] + "/" for entry in _git_files(root, "--stage") if entry.startswith("160000")]
    for top in dict.fromkeys([*_git_files(root, *_UNTRACKED), *ignored, *added]):
        if not (top.endswith("/") and _may_matter(top)):
            continue
        found = [top]
        # The loop goes on through what it appends, so the nearest folders come first.
        for path in itertools.islice(found, _MAX_FOLDERS):
            folder = below(root, path)
            if is_checkout(folder) or _has_rules(folder):
                yield path
            if path.count("/") - top.count("/") < _MAX_DEPTH:
                found += [f"{path}{name}/" for name in _subfolders(folder) if _may_matter(name)]


def _hidden_files(root: str, ignored: list[str]) -> Iterator[str]:
    """Yield ignored files that stand alone, and those under `rules` in the ignored folder of a tool we do not know."""
    for name in filter(_may_matter, ignored):
        if not name.endswith("/"):
            yield name
        elif os.path.basename(name[:-1]).startswith("."):
            for file in glob.iglob("rules*/*", root_dir=below(root, name)):
                yield name + file.replace(os.sep, "/")


def _git_files(root: str, *options: str) -> list[str]:
    try:
        return git.names(git.run(root, "ls-files", "-z", *options)) if git_folders(root) else []
    except git.GitError:
        return []


def _has_rules(folder: str) -> bool:
    return any(os.path.lexists(below(folder, place)) for place in formats.PLACES)


def _may_matter(path: str) -> bool:
    """Return whether a path is outside dependencies, `.git` and the folders that the formats already cover."""
    return not any(name in _DEPENDENCIES or name in formats.MARKERS or name == ".git" for name in path.split("/"))


def _subfolders(folder: str) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            return sorted(entry.name for entry in entries if entry.is_dir(follow_symlinks=False))
    except OSError:
        return []
