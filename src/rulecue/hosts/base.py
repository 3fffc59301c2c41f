"""What every host module provides, with the defaults that most share."""

from __future__ import annotations

import os

from rulecue.events import PATCH, READ, SHELL, Call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any, TypeAlias

    from rulecue.events import Event, Reply
    from rulecue.rules.library import Hit

    Json: TypeAlias = dict[str, Any]

# Seconds. Above the hook's own deadline, so that the hook is the one to give up.
TIMEOUT = 10
_RANGE_KEYS = ("offset", "limit", "start_line", "end_line", "view_range")


class Registration:
    """A file that makes a host run rulecue: a settings file with hooks, or a plugin."""

    def __init__(self, path: str, hooks: dict[str, Json] | None = None, *, plugin: str = "") -> None:
        self.path = path
        # The entry to append to each event's list under "hooks".
        self.hooks = hooks or {}
        # Top-level keys that the file must have.
        self.header: Json = {}
        self.allows_comments = False
        # The name of a script in this package.
        self.plugin = plugin


class Host:
    name: str
    title: str
    # What shows that the host is in use: programs on PATH, and paths in a project.
    programs: tuple[str, ...] = ()
    signs: tuple[str, ...] = ()
    # What the user must still do after `init`.
    next_steps: tuple[str, ...] = ()
    # Whether the user must approve each hook, and again when it changes.
    asks_approval = False
    # Whether a linked worktree runs the main checkout's hooks, and not its own.
    reads_main_checkout = False
    holds_by_default = True
    # Whether text reaches the model from before a call that is not held.
    speaks_before = False
    # How much of a hold's text can go beside the denial, where the user does not have to see it.
    room_beside_denial = 0.0
    # False if old text may vanish with no sign.
    keeps_context = True
    # The UTF-16 units that surely arrive whole, as context and in a hold.
    context_cap = float("inf")
    hold_cap = float("inf")
    # What to print when there is nothing to say.
    silence = ""

    def sender(self, payload: Json) -> str:
        """The host that sent the payload. Some hosts also run other hosts' hooks."""
        return self.name

    def read(self, payload: Json) -> Event | None:
        raise NotImplementedError

    def write(self, payload: Json, reply: Reply) -> Json:
        raise NotImplementedError

    def sample(self, file: str, cwd: str, conversation: str) -> Json:
        """The payload of a call that has read `file`, for `rulecue doctor` to send."""
        raise NotImplementedError

    def user_folder(self) -> str:
        return home(f".{self.name}")

    def registration(self, root: str | None) -> Registration:
        """For the project at `root`, or with None for all of the user's projects."""
        raise NotImplementedError

    def unapproved(self, registration: Registration, root: str, keys: list[tuple[str, int, int]]) -> str | None:
        """Why the host will not run the handlers at these events and positions, if it asks for approval."""
        return None

    def tells_user(self, event: Event) -> bool:
        return True

    def starts_with(self, hit: Hit, event: Event) -> bool:
        """Whether the host puts this rule in every request, so that it never needs sending."""
        return False

    def loads(self, hit: Hit, event: Event, resets: int) -> bool:
        """Whether the host is known to load this rule for this call. A wrong yes loses it; a wrong no repeats it."""
        return False

    def appends(self, hit: Hit) -> bool:
        """Whether the host may have added this rule to the call's output, where it can be looked for."""
        return False


def home(*parts: str) -> str:
    return os.path.join(os.path.expanduser("~"), *parts)


def command(host: str) -> str:
    """Several hosts deny a call when its hook fails, which it does for a teammate without rulecue."""
    return f"rulecue hook {host} || true"


def windows_command(host: str) -> str:
    return f"try {{ rulecue hook {host} }} catch {{ }}; exit 0"


def group(handler: Json, matcher: str = "") -> Json:
    return {**({"matcher": matcher} if matcher else {}), "hooks": [handler]}


def string(source: object, *keys: str) -> str:
    """The first of these keys that holds text. Payloads are not trusted to have any shape."""
    if isinstance(source, dict):
        for key in keys:
            if isinstance(value := source.get(key), str) and value:
                return value
    return ""


def identifier(source: object, *keys: str) -> str:
    """An id that is safe to store, whatever it held."""
    return string(source, *keys)[:500].encode("utf-8", "backslashreplace").decode()


def texts(value: object) -> list[str]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [text for item in value for text in texts(item)]
    return [value] if isinstance(value, str) else []


def tool_call(tools: Mapping[str, str], name: str, arguments: object, *path_keys: str) -> Call | None:
    """A call from a tool's name and arguments. `tools` gives the kind of each tool that touches files."""
    kind = tools.get(name)
    if kind in (SHELL, PATCH):
        text = arguments if isinstance(arguments, str) else string(arguments, "command", "patchText", "patch", "input")
        return Call(kind, text, change=text) if text else None
    if not kind or not isinstance(arguments, dict) or not (path := string(arguments, *path_keys)):
        return None
    if kind == READ:
        return Call(kind, path, ranged=any(arguments.get(key) for key in _RANGE_KEYS))
    return Call(
        kind, path, change="\n".join(texts([value for key, value in arguments.items() if key not in path_keys]))
    )


def root_of(hit: Hit) -> str:
    """The checkout that a rule came from, with a separator at its end."""
    return hit.rule.file[: -len(hit.rule.path)]


def is_at_or_above_start(hit: Hit, event: Event) -> bool:
    """Whether a rule is an AGENTS.md in the folder that the host was started in, or one around it."""
    if hit.rule.format != "agents":
        return False
    start = os.path.join(os.path.realpath(event.started_in[0]), "")
    folder = os.path.dirname(hit.rule.file)
    return start.startswith(os.path.join(folder, "")) and not os.path.exists(os.path.join(folder, "AGENTS.override.md"))
