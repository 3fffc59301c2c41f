"""Which lines of a file hold nothing but a comment, going by the file's name."""

from __future__ import annotations

import os
import re

from rulecue.core.records import Record


class Syntax(Record):
    line_marks: tuple[str, ...] = ()
    # What opens and what closes a comment that may run over lines.
    blocks: tuple[tuple[str, str], ...] = ()
    # Code that starts as a comment does.
    lookalikes: tuple[str, ...] = ()


_C, _MARKUP, _JSX = ("/*", "*/"), ("<!--", "-->"), ("{/*", "*/}")
_HASH = Syntax(("#",), lookalikes=("#!/",))
# Each is for these endings and whole names, in lower case.
_LANGUAGES = (
    (
        _HASH,
        "py pyi pyx sh bash zsh fish ksh pl pm r ex exs yml yaml toml mk cmake dockerfile containerfile makefile"
        " gnumakefile justfile cmakelists.txt requirements.txt env gitignore dockerignore gitattributes codeowners"
        " graphql gql conf bzl bazel star cr nim tcl awk gd feature coffee rego",
    ),
    (Syntax(("#",), (("=begin", "=end"),), ("#!/", "#{")), "rb rake gemspec gemfile rakefile podfile"),
    # In a notebook's file, each line of a cell stands in quotes.
    (Syntax(("#", '"#')), "ipynb"),
    (Syntax(("#",), (("#=", "=#"),)), "jl"),
    (Syntax(("#",), (("<#", "#>"),)), "ps1 psm1 psd1"),
    (Syntax(("#",), (_C,)), "nix"),
    (Syntax(("#", ";")), "ini cfg editorconfig service npmrc"),
    (Syntax(("#", "!")), "properties"),
    (
        Syntax(("//",), (_C,)),
        "c h cc cpp cxx hh hpp hxx cu m mm cs java kt kts scala sc groovy gradle jenkinsfile go rs swift dart zig d"
        " proto sol v sv scss sass less styl json jsonc json5 prisma glsl hlsl wgsl bicep cue ts mts cts mjs cjs",
    ),
    (Syntax(("//",), (_JSX, _C)), "js jsx tsx"),
    (Syntax(("//", "#"), (_C, _MARKUP), ("#[",)), "php"),
    (Syntax(("//", "#"), (_C,)), "tf tfvars hcl thrift"),
    (Syntax((), (_C,)), "css"),
    (Syntax(("--",), (_C,)), "sql psql pgsql ddl cql"),
    (Syntax(("--",), (("--[[", "]]"),)), "lua"),
    (Syntax(("--",), (("{-", "-}"),), ("{-#",)), "hs elm purs"),
    (Syntax(("--",)), "adb ads vhd vhdl"),
    (Syntax(("//",), (("(*", "*)"),)), "fs fsx fsi ml mli pas"),
    (Syntax((), (_MARKUP,)), "md mdc markdown xml xsd xsl svg xaml axaml csproj fsproj props targets plist resx"),
    (Syntax((), (_JSX, _MARKUP)), "mdx"),
    (Syntax(("//",), (_MARKUP, _JSX, _C)), "html htm vue svelte astro"),
    (Syntax(("//",), (("@*", "*@"), _MARKUP, _C)), "cshtml razor"),
    (Syntax((), (("{#", "#}"), _MARKUP)), "j2 jinja jinja2 twig njk"),
    (Syntax((), (("<%#", "%>"), _MARKUP)), "erb ejs"),
    (Syntax((";",)), "clj cljs cljc edn el lisp scm rkt asm"),
    (Syntax(("%",)), "tex sty erl hrl"),
    (Syntax(("'",)), "vb vbs bas"),
    (Syntax(("!",)), "f90 f95"),
    (Syntax(("::", "rem ", "REM ", "@rem ", "@REM ")), "bat cmd"),
)
_QUOTED = r""""(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'|`[^`]*+`"""


def syntax_of(path: str, start: str) -> Syntax:
    """`start` is how the file's text begins. A language that is not known has no comments."""
    name = os.path.basename(path).lower()
    stem = name.lstrip(".").partition(".")[0]
    # `Dockerfile.dev` and `.env.local` go by their first part.
    by_stem = stem if stem in ("dockerfile", "makefile", "env") else name
    for word in (name.rpartition(".")[2], by_stem):
        for syntax, names in _LANGUAGES:
            if f" {word} " in f" {names} ":
                return syntax
    if start.startswith("#!"):
        return syntax_of("a.js", "") if "node" in start.partition("\n")[0] else _HASH
    return Syntax()


def comment_lines(lines: list[str], syntax: Syntax) -> set[int]:
    """Their numbers, from 0."""
    found = set()
    closer = ""
    for number, line in enumerate(lines):
        rest, closer = _past_blocks(line.strip(), closer, syntax)
        if rest.startswith(syntax.line_marks) and not rest.startswith(syntax.lookalikes):
            found.add(number)
        elif rest:
            closer = _opened_after_code(rest, syntax)
        elif line.strip():
            found.add(number)
    return found


def _past_blocks(rest: str, closer: str, syntax: Syntax) -> tuple[str, str]:
    """What follows the block comments at a line's start, and what closes one that is still open."""
    while rest:
        if closer:
            _, closed, rest = rest.partition(closer)
            if not closed:
                return "", closer
            rest, closer = rest.lstrip(), ""
            continue
        for opener, its_closer in syntax.blocks:
            if rest.startswith(opener) and not rest.startswith(syntax.lookalikes):
                rest, closer = rest[len(opener) :], its_closer
                break
        else:
            break
    return rest, closer


def _opened_after_code(line: str, syntax: Syntax) -> str:
    """Only a mark that stands alone counts, since `src/*` and "/* in a string" open nothing."""
    for opener, closer in syntax.blocks:
        if opener not in line or closer in line[line.rindex(opener) + len(opener) :]:
            continue
        code = re.sub(_QUOTED, "", line)
        for mark in syntax.line_marks:
            code = code.partition(mark)[0]
        if re.search(rf"[\s;,(>]{re.escape(opener)}\*?(?:\s|$)", code):
            return closer
    return ""
