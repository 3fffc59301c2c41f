"""Asks the library of rules about a project, in this process."""

from rulecue.rules.library import Library


def governing(repo, path):
    return [match.rule.path for match in Library([str(repo.root)]).match([str(repo.root / path)])]


def text_for(repo, path):
    """The bodies of the rules that govern a file."""
    library = Library([str(repo.root)])
    return "\n".join(library.body(match.rule).text for match in library.match([str(repo.root / path)]))


def problems_at(repo, path):
    """The notes too."""
    library = Library([str(repo.root)])
    found = [problem for index in library.indexes(str(repo.root / path)) for problem in index.problems()]
    return [str(problem) for problem in (*library.personal.problems, *found)]
