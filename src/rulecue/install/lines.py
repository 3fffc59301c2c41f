"""Writes the shell lines that start the hook, and recognises them again after people have edited them.

A teammate may not have rulecue, and several hosts deny a call whose hook fails. So a line must succeed without a word
when the program is missing, and the host may hand it to sh or to Windows PowerShell 5.1, which has no `||`.
"""

import os
import re
from dataclasses import dataclass

from rulecue.core import HOST_NAMES

_TOKEN = re.compile(
    r"""
    (?P<text> '[^']*' | "(?:[^"\\]|\\.)*" | `[^`]*` | \\. | [<>]& | &> )
    | (?P<comment> (?<!\S)\#[^\n]* )
    | (?P<opens> [({] ) | (?P<closes> [)}] )
    | (?P<separator> && | \|\| | [;|&\n] )
    """,
    re.VERBOSE | re.DOTALL,
)
_KEYWORD = re.compile(r"(if|then|else|elif|fi|for|while|until|do|done|case|esac)(\s|$)")
PROGRAM = "rulecue"
# To sh this is /dev/null, as the default of an unset variable. To PowerShell it is a variable of that whole name, and
# so $null. It has no colon, since Gemini CLI would fill in `:-` itself.
QUIET = "2>${null-/dev/null}"
# PowerShell reports a missing command in spite of any redirection. Its trap holds for the whole line, wherever it
# stands, and sh has exited before it gets there.
_TRAP = "trap {continue}"


@dataclass(frozen=True)
class LinePart:
    """One command of a line, and where it stands."""

    text: str
    start: int
    end: int
    # The separators on either side, or "" at an end of the line.
    before: str
    after: str


def split(line: str) -> list[LinePart]:
    """Return the line's commands, without its comments. Text in quotes or brackets is never split."""
    parts: list[LinePart] = []
    start = depth = 0

    def close(end: int, separator: str) -> None:
        raw = line[start:end]
        if text := raw.strip():
            at = start + raw.index(text)
            parts.append(LinePart(text, at, at + len(text), parts[-1].after if parts else "", separator))

    for token in _TOKEN.finditer(line):
        if token["opens"]:
            depth += 1
        elif token["closes"]:
            depth = max(0, depth - 1)
        elif token["separator"] == "&" and not line[start : token.start()].strip():
            # PowerShell's call operator belongs to its command.
            continue
        elif depth == 0 and (token["separator"] or token["comment"]):
            close(token.start(), token["separator"] or "\n")
            start = token.end()
    close(len(line), "")
    return parts


def is_compound(parts: list[LinePart]) -> bool:
    """Return whether the line has an `if` or a loop, which taking a command out could leave unfinished."""
    return any(_KEYWORD.match(part.text) for part in parts)


def bare(host: str) -> str:
    """Return the command alone, for a host that ignores a missing program."""
    return f"{PROGRAM} hook {host}"


def portable(host: str) -> str:
    """Return a line that works in sh and in PowerShell."""
    # It must end at `exit 0`: under PowerShell, Gemini CLI appends a statement that passes on the program's status.
    return f"{bare(host)} {QUIET}; exit 0; {_TRAP}"


def for_sh(host: str) -> str:
    """Return a line that only sh runs."""
    return f"{bare(host)} || true"


def for_powershell(host: str) -> str:
    """Return a line that only PowerShell runs."""
    return f"try {{ {bare(host)} }} catch {{ }}; exit 0"


def for_cmd(host: str) -> str:
    """Return a line for cmd.exe, which PowerShell can run too."""
    return f'cmd /c "{bare(host)} || exit 0"'


_NAME = r"rulecue(?i:\.exe|\.cmd)?"
_BARE_PATH = r"""(?:(?:"[^"]*"|\\\ |[^\s"'])*?[/\\])?"""
_PROGRAM = rf"""(?:"(?:[^"]*[/\\])?{_NAME}"|'(?:[^']*[/\\])?{_NAME}'|{_BARE_PATH}{_NAME})"""
_HOOK = rf"\s+hook\s+(?P<host>{'|'.join(HOST_NAMES)})\b"
_RUNNERS = (
    r"&|exec|env|command|nice|timeout\s+\w+",
    r"\S*uvx|\S*uv\s+(?:tool\s+)?run|(?:pipx|poetry|pdm|pixi|hatch)\s+run|mise\s+(?:exec|x)",
    r"""(?:"[^"]*"|\S*py(?:thon)?[\d.]*(?:\.exe)?)(?=(?:\s+-\w+)*\s+-m\s)""",
    r"--(?:from|spec|with|python|project|directory)\s+\S+|-\S+",
)
_LAUNCH = rf"""(?P<variables>(?:(?:env\s+)?\w+=(?:"[^"]*"|'[^']*'|[^\s"'])*\s+)*)
    (?P<launcher>(?>(?:{"|".join(_RUNNERS)})\s+)*{_PROGRAM})"""
_CALL = rf"{_LAUNCH}{_HOOK}(?:\s+(?:-|[\d&*]?>+\s*)[^\s\"]+)*"
_SHAPES = [
    re.compile(shape, re.VERBOSE)
    for shape in (
        _CALL,
        rf"try\s*\{{\s*{_CALL}\s*\}}\s*catch\s*\{{\s*\}}",
        rf"""cmd\s+/c\s+"{_CALL}(?:\s*\|\|\s*exit\s+0)?["]""",
    )
]
_WRAPPED = re.compile(rf"(?<![\w.-]){_NAME}[\"']?{_HOOK}")
_ONLY_NAMES_IT = re.compile(r"(?i)(echo|printf|grep|rg|logger|write-\w+)\s")
# Commands that only keep a missing rulecue from failing the hook, by succeeding or by printing an empty answer.
_PADDING = re.compile(r"true|:|exit( 0)?|trap \{.*continue\}(exit)?|echo ('?\{\}'?|\$\{null-.*\})")
_PROBE = re.compile(r"(command -v|which|type|hash) rulecue(\s+[\d&]?>+\s*\S+)*")
# Longer lines are scripts, and not worth the time that the patterns above could take on them.
_MAX_PART = 1000


@dataclass(frozen=True)
class HookCall:
    """One place at which a line starts the hook."""

    host: str
    # The words that stand for `rulecue`, such as a full path. It is empty if another command wraps the call.
    launcher: str
    # The assignments before the launcher, as in `PATH=~/bin:$PATH rulecue`, with the space after them.
    variables: str = ""


def _own_call(part: LinePart) -> HookCall | None:
    """Return the call, if this command is one and nothing else."""
    if PROGRAM not in part.text or len(part.text) > _MAX_PART:
        return None
    for shape in _SHAPES:
        if found := shape.fullmatch(part.text):
            return HookCall(found["host"], found["launcher"], found["variables"])
    return None


def calls(line: str) -> list[HookCall]:
    """Return each place at which the line starts the hook, even from inside another command."""
    found = []
    for part in split(line):
        if call := _own_call(part):
            found.append(call)
        elif (wrapped := _WRAPPED.search(part.text)) and not _ONLY_NAMES_IT.match(part.text):
            found.append(HookCall(wrapped["host"], launcher=""))
    return found


def with_launcher(line: str, launcher: str) -> str:
    """Return one of our lines with these words in place of `rulecue`."""
    return line.replace(PROGRAM, launcher, 1)


def full_path(launcher: str) -> str | None:
    """Return the file that a launcher names, if the launcher is nothing but a full path."""
    words = launcher.removeprefix("&").strip()
    path = words[1:-1] if words[:1] in ("'", '"') and words[0] == words[-1] else words.replace("\\ ", " ")
    path = os.path.expanduser(os.path.expandvars(path))
    is_one_word = re.fullmatch(_PROGRAM, words) and "$" not in path and '"' not in path
    return path if is_one_word and os.path.isabs(path) else None


def plain_call(line: str) -> HookCall | None:
    """Return the line's call if the user has added nothing to it but a launcher and variables."""
    parts = split(line)
    call = _own_call(parts[0]) if parts else None
    if not call or line.strip() != line[parts[0].start : parts[-1].end]:
        return None
    forms = [split(form(call.host))[0].text for form in (bare, portable, for_powershell, for_cmd)]
    is_plain = parts[0].text.replace(call.variables + call.launcher, PROGRAM, 1) in forms
    return call if is_plain and all(_PADDING.fullmatch(part.text) for part in parts[1:]) else None


def upgraded(line: str, wanted: str) -> str | None:
    """Return `wanted` with the line's own launcher and variables, or None if the user has added more than those."""
    call = plain_call(line)
    return with_launcher(wanted, call.variables + call.launcher) if call else None


def ends_with_hook(line: str) -> bool:
    """Return whether the line's last command starts the hook."""
    return any(calls(part.text) for part in split(line)[-1:])


def never_run(line: str) -> str:
    """Return what the user appended after the `exit 0` that follows the hook, where it can never run."""
    parts = split(line)
    if is_compound(parts):
        return ""
    has_called = has_ended = False
    for part in parts:
        if has_ended and not _PADDING.fullmatch(part.text):
            return line[part.start :].strip()
        has_called = has_called or bool(_own_call(part))
        has_ended = has_ended or (has_called and part.text == "exit 0" and part.before in (";", "\n"))
    return ""


def needs_sh(line: str) -> bool:
    """Return whether the line has an operator that Windows PowerShell 5.1 cannot parse."""
    return any(part.after in ("||", "&&") for part in split(line))


def without_hook(line: str, hosts: set[str]) -> str:
    """Return the line without its calls for these hosts. A call that cannot be cut out safely stays."""
    parts = split(line)
    if is_compound(parts):
        return line
    for at, part in enumerate(parts):
        call = _own_call(part)
        if call and call.host in hosts and "|" not in (part.before, part.after):
            return without_hook(_cut(line, parts, at), hosts)
    return line


def _cut(line: str, parts: list[LinePart], at: int) -> str:
    """Return the line without the command at this position and the padding that follows it."""
    end = at + 1
    while end < len(parts) and _PADDING.fullmatch(parts[end].text):
        end += 1
    before, after = parts[:at], parts[end:]
    if all(_PADDING.fullmatch(part.text) or _PROBE.fullmatch(part.text) for part in before):
        return line[after[0].start :] if after else ""
    kept = line[: before[-1].end]
    if before[-1].after == "&":
        return f"{kept} & {line[after[0].start :]}" if after else f"{kept} &"
    # In `theirs && ours || true`, the `true` also hides a failure of their command.
    if before[-1].after == "&&" and parts[at].after == "||" and end > at + 1:
        kept += " || true"
    return kept + line[parts[end - 1].end :] if after else kept
