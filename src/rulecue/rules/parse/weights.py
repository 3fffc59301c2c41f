"""Guesses from a heading or a passage how surely it states rules."""

from __future__ import annotations

import re

from rulecue.rules.body import INSISTENT, PLAIN, RULE_LIKE, RULES

_RULES = re.compile(
    r"""
    ^(?:do|dos|do's|always|never|must|avoid|required)(?:$|\s*[:/(&,-]|\s(?:and|vs|or|not|this|these)\b)
    | ^(?:never|always|avoid|must)\b | ^required\ (?:patterns?|practices?|rules?)
    | \b(?:don'?ts?|do\ not|must\ not|not\ to\ do|to\ avoid|forbidden|prohibited|prohibitions?|banned|disallowed
         |mandatory|mistakes?|pitfalls?|gotchas?|footguns?|anti[- ]?patterns?|non[- ]?negotiables?|red\ flags
         |(?:hard|golden|critical|iron)\ rules?|common\ (?:errors|traps))\b
    | 禁止|严禁|嚴禁|禁忌|不要|不得|不可|不应|不應|切勿|必须|必須|务必|務必|强制|強制|红线|紅線|避免
    | 常见错误|常見錯誤|常见误区|误区|誤區|易错|陷阱|踩坑|避坑|常见坑
    | 反模式|注意事项|注意事項|^(?:要做|应该|應該|应当|该做)
    """,
    re.VERBOSE,
)
_RULE_LIKE = re.compile(
    r"\b(?:rules?|conventions?|guidelines?|guardrails?|invariants?|constraints?|requirements?|required|checklists?"
    r"|wrong|bad|best practices?|important|critical|warnings?|cautions?|polic(?:y|ies)|standards?)\b"
    r"|反例|规则|規則|规范|規範|约定|約定|约束|約束|原则|原則|要求|检查清单|最佳实践"
)
_INSISTENCE = re.compile(r"\b(?:must|never|always|do not|don['’]t|forbidden)\b|必须|必須|禁止|不要|不得", re.IGNORECASE)
_CHARACTERS_PER_MUST = 250


def of_heading(title: str) -> int:
    # Numbers, emoji and emphasis come before the words.
    words = re.sub(r"^[\W\d_]+|[\W_]+$", "", re.sub(r"[*`]", "", title[:200].lower().replace("’", "'")))
    if _RULES.search(words):
        return RULES
    return RULE_LIKE if _RULE_LIKE.search(words) else PLAIN


def of_passage(text: str) -> int:
    return INSISTENT if len(_INSISTENCE.findall(text)) * _CHARACTERS_PER_MUST >= max(len(text), 1) else PLAIN
