"""Groups specs into layers, and finds the folder of the package that a layer belongs to."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from rulecue.reports.paths import folders_of, name_of, parent, shown, vocabulary, words_of
from rulecue.reports.scoping import languages, parts, sides
from rulecue.reports.scoping.sides import Side
from rulecue.reports.scoping.specs import Spec

_FOR_ALL_CODE = vocabulary("shared common general global conventions standards engineering 通用 公共")


@dataclass(frozen=True, eq=False)
class Layer:
    # From the folder of specs: `backend`, `shop/frontend`, or `cicd.md` for a spec that is in no folder.
    path: str
    name: str
    specs: tuple[Spec, ...]
    # The name of its package, if it is one of a package's layers or is named like a package.
    package: str | None
    # The package's folder and how it is known. The project's root and None otherwise.
    top: str
    top_evidence: str | None

    @cached_property
    def side(self) -> Side:
        named = sides.of_name(self.name)
        if named != Side.BOTH or self.is_for_all_code:
            return named
        return sides.of_subjects([spec.stem for spec in self.specs])

    @property
    def is_for_all_code(self) -> bool:
        """Going by its name, though `shared` may also be a folder's."""
        return self.name.lower() in _FOR_ALL_CODE

    @property
    def is_one_spec(self) -> bool:
        return self.path == self.specs[0].path

    @property
    def is_unfilled(self) -> bool:
        return all(spec.is_unfilled for spec in self.specs if not spec.is_index)


def group(specs: list[Spec], files: list[str], packages: Mapping[str, str]) -> list[Layer]:
    """`packages` has the folder of each package that the configuration declares."""
    declared = {_spelling(name_of(name)): folder for name, folder in packages.items()}
    manifests = [path for path in files if languages.of_manifest(path) and parts.is_ours(path)]
    built = sorted({parent(path) for path in manifests} - {""})
    source = [path for path in files if languages.of_file(path) and parts.is_ours(path)]
    folders = sorted(folders_of(source))

    grouped: dict[tuple[str, ...], list[Spec]] = defaultdict(list)
    for spec in specs:
        if not spec.is_guide:
            grouped[_layer_folders(spec, declared, built)].append(spec)

    layers = []
    for names, members in sorted(grouped.items()):
        if all(spec.is_index for spec in members):
            continue
        name = members[0].stem if names == (members[0].path,) else names[-1]
        package = names[-2] if len(names) > 1 else None
        top, evidence = "", None
        if package is None and _spelling(name) in declared:
            package = name
        if package is not None and _spelling(package) in declared:
            top = declared[_spelling(package)]
            evidence = f"`packages` in the configuration puts `{package}` in {shown(top)}"
        elif package is not None and (found := _package_folder(package, built, folders)):
            top, evidence = found, f"the package `{package}` is named like {shown(found)}"
        layers.append(Layer("/".join(names), name, tuple(members), package, top, evidence))
    return layers


def _layer_folders(spec: Spec, declared: Mapping[str, str], built: list[str]) -> tuple[str, ...]:
    """Deeper folders only sort a layer's specs by subject."""
    folders = spec.folders
    if not folders:
        return (spec.path,)
    for at, name in enumerate(folders[1:], 1):
        holder = folders[at - 1]
        is_package = _spelling(holder) in declared or bool(named_like(holder, built))
        holder_is_layer = sides.of_name(holder) != Side.BOTH
        if name.lower() in ("frontend", "backend") or (is_package and not holder_is_layer):
            return tuple(folders[: at + 1])
        if named_like(name, built) and not any(each.lower() in ("frontend", "backend") for each in folders[at + 1 :]):
            return tuple(folders[: at + 1])
    return (folders[0],)


def _spelling(name: str) -> str:
    return "".join(words_of(name)) or name


def named_like(name: str, folders: list[str]) -> list[str]:
    """The folders of this name, in whatever style, from the shallowest."""
    wanted = _spelling(name)
    found = [folder for folder in folders if _spelling(name_of(folder)) == wanted]
    return sorted(found, key=lambda folder: folder.count("/"))


def named_in_part(name: str, folders: list[str]) -> list[str]:
    """The folders whose names have this one's words and more, or only its last: `admin-web` for `admin`."""
    ours = words_of(name)

    def fits(theirs: list[str]) -> bool:
        return bool(ours and theirs) and (set(ours) < set(theirs) or ours[-len(theirs) :] == theirs)

    return [folder for folder in folders if fits(words_of(name_of(folder)))]


def _package_folder(package: str, built: list[str], folders: list[str]) -> str | None:
    if same := named_like(package, built):
        return same[0]
    # A package `shop-web` may live in `apps/web`, and a package `web` in `shop-web`.
    words = words_of(package)
    for folder in built:
        theirs = words_of(name_of(folder))
        length = min(len(words), len(theirs))
        if length and words[-length:] == theirs[-length:]:
            return folder
    return next((folder for folder in named_like(package, folders) if folder.count("/") < 2), None)
