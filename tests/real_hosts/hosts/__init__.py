"""The real hosts, by the names that tests use. The part before a hyphen is the name that `init` takes."""

from tests.real_hosts.hosts.base import BIN, PACKAGES
from tests.real_hosts.hosts.claude import Claude
from tests.real_hosts.hosts.codex import Codex, CodexCodeMode
from tests.real_hosts.hosts.copilot import Copilot, CopilotPatch
from tests.real_hosts.hosts.gemini import Gemini
from tests.real_hosts.hosts.opencode import OpenCode, OpenCode2, OpenCode2Patch, OpenCodeCodeMode, OpenCodePatch
from tests.real_hosts.hosts.pi import Pi, Pi1, PiCodeMode

__all__ = ["BIN", "HOSTS", "PACKAGES"]

HOSTS = {
    "claude": Claude,
    "codex": Codex,
    "codex-code": CodexCodeMode,
    "opencode": OpenCode,
    "opencode-patch": OpenCodePatch,
    "opencode-2": OpenCode2,
    "opencode-2-patch": OpenCode2Patch,
    "opencode-code": OpenCodeCodeMode,
    "gemini": Gemini,
    "copilot": Copilot,
    "copilot-patch": CopilotPatch,
    "pi": Pi,
    "pi-1": Pi1,
    "pi-code": PiCodeMode,
}
