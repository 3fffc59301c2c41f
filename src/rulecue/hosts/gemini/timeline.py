"""Works out the agent, the reply and any compaction from the order of events, since Gemini's payloads name none."""

from __future__ import annotations

from rulecue.core.flags import Flags
from rulecue.core.state import short_hash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.core.events import Event

# Past 256 KiB of history the host cuts old results short, with no event. We see only the tools' share of that
# history, so from 192 KiB on, every further 64 KiB counts as a loss.
_SAFE_KIB, _STEP_KIB, _MAX_KIB = 128, 64, 256
_REQUESTS, _STARTED, _ENDED, _EVER = "requests", "agents started", "agents ended", "agents ever"
_PROMPTS = "prompts"


class Timeline:
    """Counts one conversation's requests, sub-agents and growth, in flag files."""

    def __init__(self, conversation: str) -> None:
        self._flags = Flags("gemini", conversation)

    def _agent(self) -> str:
        flags = self._flags
        return f"sub-agent {flags.total(_EVER)}" if flags.total(_STARTED) > flags.total(_ENDED) else ""

    def _has_several_sub_agents(self) -> bool:
        return self._flags.total(_STARTED) > 1

    def note_request(self, first_message: str, prompts: int) -> None:
        """Record a model request. Its first message tells agents apart, and changes when the history is compressed."""
        flags, opening = self._flags, short_hash(first_message)
        flags.add(_REQUESTS)
        if not self._agent() or (first_message and opening == flags.get("opening of ")):
            # The main agent is speaking, so no sub-agent runs, even if one was refused and never reported its end.
            flags.drop(_STARTED)
            flags.drop(_ENDED)
        agent = self._agent()
        if not agent and str(prompts or "") != flags.get(_PROMPTS):
            flags.put(_PROMPTS, str(prompts or ""))
        if not self._has_several_sub_agents() and opening != flags.get(f"opening of {agent}"):
            flags.put(f"opening of {agent}", opening)
            flags.drop(f"KiB of {agent}")

    def note_sub_agent(self, *, starts: bool) -> None:
        self._flags.add(_STARTED if starts else _ENDED)
        if starts:
            self._flags.add(_EVER)

    def note_growth(self, size: int) -> None:
        """Record that a call has added this many bytes to the current agent's history."""
        if kib := round(size / 1024):
            self._flags.add(f"KiB of {self._agent()}", min(kib, _MAX_KIB))

    def place(self, event: Event) -> Event:
        """Return the event with the agent, the reply, the prompt and the epoch that its call belongs to."""
        flags, agent = self._flags, self._agent()
        losses = max(0, flags.total(f"KiB of {agent}") - _SAFE_KIB) // _STEP_KIB
        epoch = f"{flags.get(f'opening of {agent}')} {losses}"
        if agent and event.call and self._has_several_sub_agents():
            # Any of them may have made the call, so each set of files counts as an agent and gets its own rules.
            from rulecue import touches

            touched = touches.find(event.call, event.cwd)
            agent += " or another, on " + short_hash(f"{list(touched.writes) or (list(touched.reads),)}")
        prompt = "" if agent else flags.get(_PROMPTS)
        return event.replace(agent=agent, reply=str(flags.total(_REQUESTS) or ""), epoch=epoch, prompt=prompt)
