"""The records that pass between a host and the rest of rulecue.

These are plain classes, here and on the rest of the hook's path, because importing dataclasses or typing would
cost more than all the hook's own work.
"""

from __future__ import annotations

# Kinds of event.
BEFORE = "before"  # a tool call is about to run, and can be held
AFTER = "after"  # a tool call has run
BOUNDARY = "boundary"  # the model is about to read everything that was sent so far
RESET = "reset"  # the context was cleared or compacted
START = "start"  # a conversation begins

# Kinds of call. The first four are the logical triggers of the `tools` key.
READ, EDIT, WRITE, MULTI_EDIT = "Read", "Edit", "Write", "MultiEdit"
PATCH, SHELL, PROMPT = "Patch", "Shell", "Prompt"


class Call:
    """What the agent asked for."""

    def __init__(self, kind: str, target: str, *, change: str = "", ranged: bool = False) -> None:
        self.kind = kind
        # A path, a patch, a command line or a prompt, as `kind` says.
        self.target = target
        # The text that an edit takes out and puts in.
        self.change = change
        # Whether a read asked for a part of the file.
        self.ranged = ranged


class Event:
    """One thing that a host reported. A host sets the fields that it has signs for."""

    def __init__(self, kind: str, conversation: str, cwd: str, call: Call | None = None) -> None:
        self.kind = kind
        self.conversation = conversation
        self.cwd = cwd
        self.call = call
        # The folders that the host was started in. Only their projects supply rules.
        self.started_in = [cwd]
        # Empty for the main agent.
        self.agent = ""
        # Shared by the copies of one event that two registrations cause.
        self.call_id = ""
        # What the call showed the model, where the host says.
        self.output: str | None = None
        self.failed = False
        # False where the payload shows a release of the host from before the one that was tested.
        self.as_tested = True
        # How much text can reach the model without a hold. None leaves it to the configuration.
        self.room: float | None = None
        # Names the model's reply, in a host that has no boundary event.
        self.reply = ""
        # Changes when the agent's context is replaced without an event of its own.
        self.epoch = ""
        # A boundary that hosts send even when they do not mark every reply.
        self.prompted = False
        # At a boundary: the denial that the model got for each denied call.
        self.denials: dict[str, str] = {}
        # At a boundary or reset: the calls whose results the host dropped from the context.
        self.dropped: list[str] = []


class Reply:
    """What rulecue answers."""

    def __init__(self, context: str = "", denial: str = "") -> None:
        # For the model.
        self.context = context
        # For the model, in place of the call's result. The call is held if there is one.
        self.denial = denial
        # For the user alone.
        self.notice = ""
