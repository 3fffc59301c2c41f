"""Tells the user about problems in the rules, each once in a conversation."""

from collections.abc import Callable

from rulecue.core.events import Answer
from rulecue.core.flags import Flags
from rulecue.hook.lookup import Lookup

_MOST_SHOWN, _MOST_PROBLEMS = 5, 200


def with_problems(send: Callable[[Answer], None], found: Lookup, flags: Flags) -> Callable[[Answer], None]:
    """Return a `send` that adds the problems which the user has not been told about to the answer's notice."""

    def send_with_problems(answer: Answer) -> None:
        can_tell = found.is_on and found.event.conversation and found.event.kind in found.host.tells_user_at
        problems = [*found.problems, *found.library.problems()][:_MOST_PROBLEMS] if can_tell else []
        untold = [text for text in dict.fromkeys(map(str, problems)) if flags.mark(f"told {text}")]
        lines = [f"rulecue: {text}" for text in untold[:_MOST_SHOWN]]
        if len(untold) > _MOST_SHOWN:
            lines.append(f"rulecue: and {len(untold) - _MOST_SHOWN} more; `rulecue check` lists them")
        if lines:
            answer = answer.replace(notice="\n".join([answer.notice, *lines]).strip(), is_warning=True)
        try:
            send(answer)
        except OSError:
            for text in untold:
                flags.drop(f"told {text}")
            raise

    return send_with_problems
