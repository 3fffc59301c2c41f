"""Narrows a spec about one feature to the folders where that feature is."""

from __future__ import annotations

import re
from dataclasses import dataclass

from rulecue.core.text import count
from rulecue.reports.paths import below, is_within, name_of, parent, words_of
from rulecue.reports.scoping.placing import Place
from rulecue.reports.scoping.specs import Spec, feature_words

# A word, a folder or a feature that takes in more of the layer than this is not one feature's.
_COMMON_WORD = 0.25
_BROAD_FOLDER = 0.3
_BROAD_FEATURE = 0.6
# A word in more separate places than this is a kind of code that every feature has, such as `selectors`.
_MOST_HOMES = 8
_SPREAD = 3
_SCENARIO = re.compile(r"^#+ *(?:Scenario|场景)", re.MULTILINE)


@dataclass(frozen=True)
class Feature:
    files: list[str]
    evidence: str


def words(spec: Spec, place: Place) -> list[str]:
    """What the spec's name, and its folders inside the layer, add to the name of the layer."""
    if place.layer.is_one_spec:
        return feature_words(spec.stem)
    name = below(spec.path, place.layer.path).rpartition(".")[0]
    return [word for word in feature_words(name) if word not in words_of(place.layer.path)]


def find(spec: Spec, place: Place) -> Feature | None:
    """None where the spec is general, or where it is not plain which files are the feature's.

    Whole folders are taken, as a rule that comes too often does less harm than one that fails to come.
    """
    subject = words(spec, place)
    if not subject:
        return None
    alike = _named_alike(subject, place.files)
    named = _named_in_text(spec, place)
    # A general spec names files too, as examples. A feature has a folder, or is described as a scenario.
    has_folder = any(word in _path_words(parent(path)) for word, paths in alike.items() for path in paths)
    is_scenario = bool(_SCENARIO.search(spec.text)) and len(named) > 2
    if not (has_folder or is_scenario):
        return None
    files = _surroundings(named.union(*alike.values()), place)
    if len(files) > _BROAD_FEATURE * len(place.files):
        return None
    reasons = []
    if matched := [f"`{word}`" for word, paths in alike.items() if paths]:
        reasons.append(f"have {' or '.join(matched)} in a name")
    if named:
        reasons.append(f"hold the {count(len(named), 'file')} that it names")
    return Feature(files, f"it is about one feature: these folders {', or '.join(reasons)}")


def _surroundings(found: set[str], place: Place) -> list[str]:
    """The files of the folders that hold the found ones, and of their close relations."""
    folders = {parent(path) for path in found}
    # `OrderDetailPage.tsx` goes with `order-detail/`.
    for folder in list(folders):
        opening = words_of(name_of(folder))
        beside = (path for path in place.files_at[parent(folder)] if parent(path) == parent(folder))
        if opening and any(words_of(name_of(path))[: len(opening)] == opening for path in beside):
            folders.add(parent(folder))
    # A feature that is spread over one of the layer's services is taken to be that service's.
    services = [root for root in place.roots if sum(is_within(folder, root) for folder in folders) >= _SPREAD]
    if len(services) == len(place.roots):
        services = []
    return [path for path in place.files if parent(path) in folders or any(is_within(path, root) for root in services)]


def _singular(word: str) -> str:
    return word.removesuffix("s") if len(word) > 3 else word


def _path_words(path: str) -> set[str]:
    return {_singular(word) for word in words_of(path)}


def _named_alike(subject: list[str], files: list[str]) -> dict[str, set[str]]:
    """For each word of the subject that is rare in the layer, the files that have it in their paths."""
    found = {}
    for word in map(_singular, subject):
        having = {path for path in files if word in path.lower() and word in _path_words(path)}
        homes = {parent(path[: path.lower().index(word) + 1]) for path in having}
        if len(having) <= max(1, _COMMON_WORD * len(files)) and len(homes) <= _MOST_HOMES:
            found[word] = having
    return found


def _named_in_text(spec: Spec, place: Place) -> set[str]:
    named: set[str] = set()
    for mention in place.votes.mentions.get(spec, ()):
        fitting = [place.files_at[each] for each in mention.places if each in place.files_at]
        if len(fitting) == 1 and len(fitting[0]) <= max(1, _BROAD_FOLDER * len(place.files)):
            named.update(fitting[0])
    return named
