"""The shell lines that start the hook: those that `init` writes, and what people make of them.

A teammate may not have rulecue, and several hosts deny a call whose hook fails. So a line must succeed without a word
when the program is missing, and the host may hand it to sh or to Windows PowerShell 5.1, which has no `||`.
"""

from __future__ import annotations

import os
import re
from dataclasses import dataclass

from rulecue.core import HOST_NAMES
from rulecue.install import shell_line
from rulecue.install.shell_line import Part

PROGRAM = "rulecue"
# To sh this is /dev/null, as the default of an unset variable. To PowerShell it is a variable of that whole name, and
# so $null. It has no colon, since Gemini CLI would fill in `:-` itself.
QUIET = "2>${null-/dev/null}"
# PowerShell reports a missing command past any redirection. Its trap holds for the whole line, wherever it stands,
# and sh has left by then. The program comes first, because Cursor pipes the payload into the line's first command.
_TRAP = "trap {continue}"
# Cursor is reported to take empty output for a denial, so there each shell prints `{}` in its own way. A variable's
# name in PowerShell cannot hold braces, and zsh refuses a word that ends with an unmatched one.
_SH_BRACES = r"echo ${null-$(if [ $? != 0 ]; then printf '\173\175'; fi)}"
_POWERSHELL_BRACES = "trap {'{}'; continue}exit"


def portable(host: str) -> str:
    """It must end at `exit 0`: under PowerShell, Gemini CLI appends a statement that passes on the program's status."""
    return f"{PROGRAM} hook {host} {QUIET}; exit 0; {_TRAP}"


def portable_with_braces(host: str) -> str:
    return f"{PROGRAM} hook {host} {QUIET}; {_SH_BRACES}; exit 0; {_POWERSHELL_BRACES}"


def for_sh(host: str) -> str:
    return f"{PROGRAM} hook {host} || true"


def for_powershell(host: str) -> str:
    return f"try {{ {PROGRAM} hook {host} }} catch {{ }}; exit 0"


def for_cmd(host: str) -> str:
    """PowerShell can run this too."""
    return f'cmd /c "{PROGRAM} hook {host} || exit 0"'


def _earlier(host: str) -> list[str]:
    return [for_sh(host), f"{PROGRAM} hook {host} || echo '{{}}' || true"]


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
# What only keeps a missing rulecue from failing the hook.
_PADDING = {"true", ":", "exit", "exit 0", "echo '{}'", "echo {}", _TRAP, _SH_BRACES, _POWERSHELL_BRACES}
_PROBE = re.compile(r"(command -v|which|type|hash) rulecue(\s+[\d&]?>+\s*\S+)*")
# Longer lines are scripts, and not worth the time that the patterns above could take on them.
_MAX_PART = 1000


@dataclass(frozen=True)
class Call:
    """Where a line starts the hook."""

    host: str
    # The words that stand for `rulecue`, such as a full path. Empty where the call is inside something else.
    launcher: str
    # The assignments before the launcher, as in `PATH=~/bin:$PATH rulecue`, with the space after them.
    variables: str = ""


def _own_call(part: Part) -> Call | None:
    if PROGRAM not in part.text or len(part.text) > _MAX_PART:
        return None
    for shape in _SHAPES:
        if found := shape.fullmatch(part.text):
            return Call(found["host"], found["launcher"], found["variables"])
    return None


def calls(line: str) -> list[Call]:
    found = []
    for part in shell_line.split(line):
        if call := _own_call(part):
            found.append(call)
        elif (wrapped := _WRAPPED.search(part.text)) and not _ONLY_NAMES_IT.match(part.text):
            found.append(Call(wrapped["host"], launcher=""))
    return found


def with_launcher(line: str, launcher: str) -> str:
    return line.replace(PROGRAM, launcher, 1)


def full_path(launcher: str) -> str | None:
    """The file that a launcher names, if it is no more than a full path."""
    words = launcher.removeprefix("&").strip()
    path = words[1:-1] if words[:1] in ("'", '"') and words[0] == words[-1] else words.replace("\\ ", " ")
    path = os.path.expanduser(os.path.expandvars(path))
    is_one_word = re.fullmatch(_PROGRAM, words) and "$" not in path and '"' not in path
    return path if is_one_word and os.path.isabs(path) else None


def upgraded(line: str, wanted: str) -> str | None:
    """`wanted` with the line's own launcher, if the line is otherwise as some `init` wrote it."""
    for call in calls(line):
        known = [with_launcher(each, call.launcher) for each in (wanted, *_earlier(call.host))]
        if call.launcher and line.strip() in known:
            return with_launcher(wanted, call.launcher)
    return None


def never_run(line: str) -> str:
    """What the user appended to a line that has ended by then, at the `exit 0` that follows the hook."""
    parts = shell_line.split(line)
    if shell_line.is_compound(parts):
        return ""
    has_called = has_ended = False
    for part in parts:
        if has_ended and part.text not in _PADDING:
            return line[part.start :].strip()
        has_called = has_called or bool(_own_call(part))
        has_ended = has_ended or (has_called and part.text == "exit 0" and part.before in (";", "\n"))
    return ""


def needs_sh(line: str) -> bool:
    """Whether the line has an operator that Windows PowerShell 5.1 cannot parse."""
    return any(part.after in ("||", "&&") for part in shell_line.split(line))


def without_hook(line: str, hosts: set[str]) -> str:
    """What the user chained to the hook of these hosts. A call that cannot be cut out safely stays."""
    parts = shell_line.split(line)
    if shell_line.is_compound(parts):
        return line
    for at, part in enumerate(parts):
        call = _own_call(part)
        if call and call.host in hosts and "|" not in (part.before, part.after):
            return without_hook(_cut(line, parts, at), hosts)
    return line


def _cut(line: str, parts: list[Part], at: int) -> str:
    end = at + 1
    while end < len(parts) and parts[end].text in _PADDING:
        end += 1
    before, after = parts[:at], parts[end:]
    if all(part.text in _PADDING or _PROBE.fullmatch(part.text) for part in before):
        return line[after[0].start :] if after else ""
    kept = line[: before[-1].end]
    if before[-1].after == "&":
        return f"{kept} & {line[after[0].start :]}" if after else f"{kept} &"
    # In `theirs && ours || true`, the last part excused their command too.
    if before[-1].after == "&&" and parts[at].after == "||" and end > at + 1:
        kept += " || true"
    return kept + line[parts[end - 1].end :] if after else kept
