"""Finds comments and docstrings with Pygments. It takes about 50 ms to load, so import it only once a line matches."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from pygments import lexers
from pygments.token import Comment, String
from pygments.util import ClassNotFound

# For common endings that Pygments does not know or misreads, a lexer that has the same comments.
_LEXER_BY_ENDING = {
    ending: lexer
    for lexer, endings in (
        ("bash", "env conf gitignore dockerignore"),
        ("fsharp", "fs"),
        ("html", "md mdc mdx svelte astro csproj xaml"),
        ("perl", "pm"),
        ("python", "ipynb bazel"),
        ("terraform", "tfvars"),
        ("typescript", "mts cts jsonc prisma"),
    )
    for ending in endings.split()
}
# Pygments files `#include`, `#[derive]` and `#!/bin/sh` under comments.
_CODE = (Comment.Preproc, Comment.PreprocFile, Comment.Hashbang)


def spans_by_line(text: str, path: str, require_time: Callable[[], None]) -> Iterator[list[range]]:
    """Yield, for each line of a file in turn, the columns that its comments and docstrings take up.

    A file in a language that Pygments does not know has none. `require_time` may raise to end the work.
    """
    lexer = _lexer(path.rpartition("/")[2], text.partition("\n")[0] if text.startswith("#!") else "")
    spans: list[range] = []
    column, last_code = 0, ""
    for _, kind, value in lexer.get_tokens_unprocessed(text + "\n"):
        require_time()
        is_comment = _is_comment(kind, value, last_code)
        if not is_comment and value.strip():
            last_code = value
        for number, part in enumerate(value.split("\n")):
            if number:
                yield spans
                spans, column = [], 0
            if is_comment and part:
                spans.append(range(column, column + len(part)))
            column += len(part)


def _is_comment(kind: Any, value: str, last_code: str) -> bool:
    if kind in String.Doc:
        # Pygments takes any triple-quoted string that starts a line for a docstring, even an argument of a call.
        return not (value.startswith(('"""', "'''")) and last_code.rstrip().endswith(tuple("([,=+\\")))
    return kind in Comment and kind not in _CODE


@lru_cache(maxsize=100)
def _lexer(name: str, shebang: str) -> Any:
    """Choose a lexer by a file's name, and failing that by its `#!` line."""
    ending = name.rpartition(".")[2].lower()
    try:
        # Most endings are also a lexer's name, and that lookup is far quicker than the one by file name.
        return lexers.get_lexer_by_name(_LEXER_BY_ENDING.get(ending, ending))
    except ClassNotFound:
        pass
    # `Dockerfile.dev` goes by its first part.
    if found := lexers.find_lexer_class_for_filename(name) or lexers.find_lexer_class_for_filename(name.split(".")[0]):
        return found()
    for word, language in (("python", "python"), ("node", "javascript"), ("#!", "bash")):
        if word in shebang:
            return lexers.get_lexer_by_name(language)
    return lexers.get_lexer_by_name("bash" if name.startswith(".env") else "text")
