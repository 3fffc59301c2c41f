"""Defines the records that pass between a host and the rest of rulecue."""

from rulecue.core.records import Record

# Kinds of event.
BEFORE = "before"  # a tool call is about to run, and can be held
AFTER = "after"  # a tool call has run
BOUNDARY = "boundary"  # the model is about to read everything that was sent so far
RESET = "reset"  # the context was cleared or compacted
START = "start"  # a conversation begins
NEW_PROMPT = "new prompt"  # the user has sent a prompt, in a host that has no boundary event
STOP = "stop"  # the model has ended its turn, and can be sent back to work

# The text that sends the model back starts with this. Some hosts report that text as if it were a prompt of the user's.
SENT_BACK = "rulecue checked this turn's change"

# Kinds of call. The first four are the logical triggers of the `tools` key.
READ, EDIT, WRITE, MULTI_EDIT = "Read", "Edit", "Write", "MultiEdit"
PATCH, SHELL, POWERSHELL, PROMPT = "Patch", "Shell", "PowerShell", "Prompt"


class Replacement(Record):
    """One edit of a file tool."""

    old: str
    new: str
    everywhere: bool = False


class CellEdit(Record):
    """New text for one cell of a notebook."""

    source: str
    # The id of the cell that it takes the place of. Empty for a cell that is inserted.
    replaces: str


class Call(Record):
    """A tool call, in a form that is the same for every host."""

    kind: str
    # A path, a patch, a command line or a prompt, as `kind` says.
    target: str
    # All the text that the call takes out and puts in, whatever form the tool gives it.
    change: str = ""
    # The file's whole new text, or the edits to make in it, where a file tool gives one of these.
    content: str | None = None
    edits: tuple[Replacement, ...] = ()
    # Whether a read asked for a part of the file.
    ranged: bool = False
    # The first and the last line of that part, counted from 1, where the host gives both.
    lines: tuple[int, int] | None = None
    # Whether the tool is an MCP server's, after which no host loads rules of its own.
    by_server: bool = False
    cell: CellEdit | None = None


class Denial(Record):
    """What the model got in place of a denied call's result."""

    call_id: str
    text: str


class Event(Record):
    """One thing that a host reported. Each host fills in the fields that its payloads have information for."""

    kind: str
    conversation: str
    cwd: str
    # The folders that the host was started in. Only their projects supply rules.
    started_in: tuple[str, ...]
    call: Call | None = None
    # Empty for the main agent.
    agent: str = ""
    # For a sub-agent that has a conversation id of its own: the conversation that started it.
    parent: str = ""
    # The host's name for this kind of agent, where it gives one.
    agent_type: str = ""
    # False for an agent that has no tool to write with.
    can_write: bool = True
    # Changes with each prompt of the user, and never between a hold and its retry. Empty if the host does not say.
    prompt: str = ""
    # Shared by the copies of one event that two registrations cause.
    call_id: str = ""
    # What the call showed the model, where the host says.
    output: str | None = None
    failed: bool = False
    # How long the call took, where the host says.
    seconds_run: float | None = None
    # Whether a script made the call. A script can retry at once, so its retries say nothing of what the model has read.
    in_script: bool = False
    # Whether only a script gets the answer. A hold is then not recorded, and the plugin asks again after the script.
    is_trial: bool = False
    # False if the payload is from an older release of the host than the one that was tested.
    is_recent_release: bool = True
    # How much text can reach the model without a hold, as far as the host is concerned.
    room: float = float("inf")
    # Names the model's reply, in a host that has no boundary event.
    reply: str = ""
    # Changes when the agent's context is replaced without an event of its own.
    epoch: str = ""
    # Whether this boundary comes with the user's prompt. Hosts send that one even if they send no other.
    prompted: bool = False
    # At a start: the conversation is an earlier one that goes on. A plugin cannot tell, and says so of a new one too.
    resumed: bool = False
    # At a stop: the host says that a hook has already sent the model back since the prompt.
    was_sent_back: bool = False
    # At a boundary: the calls of the reply that were denied, by whichever hook.
    denials: tuple[Denial, ...] = ()
    # The calls whose results are no longer in the model's context, or never reached it.
    dropped: tuple[str, ...] = ()
    # Which generation of the host sent it, where they differ in what they load.
    generation: int = 1
    # The instruction files in the agent's system prompt, where the host shows it.
    instructions: tuple[str, ...] | None = None


class Answer(Record):
    """What rulecue says to the model and to the user in reply to an event."""

    # For the model.
    context: str = ""
    # For the model, in place of the call's result. The call is held if there is one. At a stop, it sends back.
    denial: str = ""
    # For the user alone.
    notice: str = ""
    # Whether the notice reports a problem, and not only a delivery.
    is_warning: bool = False
