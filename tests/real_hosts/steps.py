"""The words that scenarios are written in."""

HELD = "rulecue held this call"


def step(label, *calls, **more):
    """A reply. Its label names what the model saw just before it."""
    return {"label": label, "calls": [list(call) for call in calls], **more}


def read(path):
    return "read", path


def write(path):
    return "write", path


def edit(path):
    return "edit", path


def shell(command):
    return "shell", command


def powershell(command):
    return "powershell", command


def server(tool, **arguments):
    """A call of the filesystem MCP server."""
    return "server", [tool, arguments]


def script(code):
    """For a host in code mode."""
    return "script", code


def agent(*steps):
    return "agent", list(steps)


def prompt(text):
    return {"prompt": text}


def until_connected():
    """Some hosts connect to MCP servers in the background."""
    return {"await": "read_text_file"}


COMPACT = {"compact": True}
