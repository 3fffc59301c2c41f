"""Tells from the words around a path whether its rule says that it exists. English and Chinese are read."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import IntEnum

# Stands for each path and each piece of code in a context.
MARK = "\ufffc"


class Claim(IntEnum):
    """From the firmest."""

    EXISTS = 0
    # It may be made up, as an example is, or is only taken for granted, as in "never edit it".
    LIKELY = 1
    # A program writes it, it is yet to be made, or the sentence is hard to read.
    UNSURE = 2
    # The rule forbids it, sets it against the right one, or tells its history.
    DENIED = 3


@dataclass(frozen=True)
class Context:
    heading: str = ""
    # What leads into the path's list, or its column's title.
    lead: str = ""
    before: str = ""
    after: str = ""


def _words(english: str, others: str = "") -> re.Pattern[str]:
    """Whole English words, which may touch Chinese ones, and any of the others."""
    alternatives = rf"(?<![a-z0-9_-])(?:{english})(?![a-z0-9_-])"
    return re.compile(f"{alternatives}|{others}" if others else alternatives, re.IGNORECASE)


_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)(?<!\bvs)(?<!\betc)[.!?][*_)]*\s|[。！？]", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[;；|]| [—–-]{1,2} |—")
_ASIDE = re.compile(r"\([^()]*\)|（[^（）]*）")
_NEGATION = _words(
    r"not(?! only| just)|no|never|nor|neither|nothing|cannot|\w+n['’]t|avoid\w*|without|instead of|rather than"
    r"|unlike|versus|as opposed to|in place of|refrain|resist|nobody|rid of"
    r"|(?:away|clear) (?:from|of)|(?:mistake|wrong|error) to|out of the question"
    r"|vs|over(?=\W*$)|forbid\w*|prohibit\w*|disallow\w*|ban|banned|reject\w*|stop"
    r"|(?:bad|wrong|incorrect|anti-pattern)(?=\W{0,3}:)",
    r"不[要得能应可许准再在是用放建使存]|不允许|不推荐|禁止|严禁|避免|而非|勿|别[再把在用]|没有|暂无|无需|反例|错误[示做写]|❌|🚫|✗|✘",
)
# After a negation, these turn to what is right, or to an exception.
_TURN = re.compile(
    r"\b(?:but|except|outside|other than|unless|besides|beyond|because|since|see|per|(?:defined|declared|listed) in)\b"
    r"|(?:[,:(]|\bso\b)[\s*]*(?:(?:and|then|just|always|instead|only),? )*"
    r"(?:use|prefer|put|keep|call|go|follow|import|read|edit|add|extend|reuse|they|it|that)\b"
    r"|而[是应要]|除了?|参[见考]|详见|[，：,:]\s*(?:请|应|必须|统一|一律|改用|使用)|✅|→|->",
    re.IGNORECASE,
)
_SETTING_ASIDE = ("instead of", "rather than", "unlike", "without")
# What is not to be edited or bypassed is there.
_PRESUPPOSING = _words(
    r"(?:hand-)?edit\w*|modif\w+|chang\w+|touch\w*|bypass\w*|skip\w*|forget|duplicat\w+", "修改|编辑|绕过"
)
_LOCATING = re.compile(r"\b(?:lives?|is|are|located|found) (?:in|at|under)\s*$|位于\s*$", re.IGNORECASE)
# Only source does these things, whatever else the sentence speaks of.
_ACTING = re.compile(
    r"[\s:*]+(?:owns|defines|declares|exports|implements|handles|generates|writes|creates|builds|produces|emits|saves)\b"
    r"|[\s：]*负责",
    re.IGNORECASE,
)
# In "use X to generate ids", it is not X that is generated.
_RELYING = re.compile(r"(?:\b(?:use|call)(?: the \w+ (?:in|from))?|\b(?:through|via|by)|通过|调用)\s*$", re.IGNORECASE)
_PASSIVE = re.compile(r"\W*(?:which )?(?:is |gets )?(?:generated|created|written)|\s*(?:as|for)\b", re.IGNORECASE)
_CONDITION = _words(
    r"(?:if|when|unless|whether|where|once)\b.{0,60}?\b(?:exists?|present|available|missing|absent|needed|added)"
)
_HISTORY = (
    r"deleted?|removed?|retired|dropped|renamed|moved|migrated|replaced|superseded|deprecated|obsolete|gone|no longer"
    r"|went away|off limits"
)
_HISTORY_ANYWHERE = _words(
    rf"{_HISTORY}|former(?:ly)?|previous(?:ly)?|used to|was|were|old|legacy|once|originally|historical\w*",
    "删除|移除|废弃|弃用|曾经|原来|原先|以前|旧|迁移[到至]|重命名",
)
_HISTORY_BEFORE = _words(
    r"deleted?|removed?|retired|dropped|deprecated|obsolete|former(?:ly)?|previous(?:ly)?|used to|old|legacy|was|were"
    r"|(?:moved?|migrated?|renamed?|extracted|split|ported)(?: \w+){0,2} (?:from|out of)|moved|renamed?"
    r"|replace[sd]?|supersede[sd]?|restor\w+|reintroduc\w+",
    "删除|移除|废弃|曾经|原来|原先|以前|旧",
)
_ARRIVAL = re.compile(r"\b(?:to|into|by|with|now(?: \w+){0,2}|new)[\s*]*$|(?:[到至为]|现在.{0,4})\s*$", re.IGNORECASE)
_DENIAL_AFTER = re.compile(
    rf"\W{{0,4}}(?:(?:,|and|or|{MARK})\s*)*(?:(?!(?:the|an?|all)\s)[\w-]+\s+){{0,2}}?"
    r"(?:(?:is|are|was|were|has|have|had|been|now|got|which|being)\s+)*\W{0,2}"
    rf"(?:(?:{_HISTORY}|forbidden|banned|wrong|prohibited|unused|used to|discouraged)\b"
    r"|an? (?:\w+ )?(?:bad|poor|anti-?pattern|smell|mistake)\b"
    r"|\w*\s*(?:not|n['’]t|never)\W+(?:yet |be |ever )*"
    r"(?:exist|allowed|permitted|created|restored|used|added|re-?\w+ed|come back|return|a |the |where))"
    r"|.{0,10}(?:已经?被?(?:删除|移除|废弃|弃用|迁移)|不存在|不再)",
    re.IGNORECASE,
)
# From an old path to a new one, or from one step to the next.
_LEADING_ON = re.compile(rf"\s*(?:→|->|=>)\s*{MARK}")
_WRITTEN = _words(
    r"(?:re|auto-?)?generat\w+|(?:re)?creat\w+|writes|written|wrote|emit\w*|outputs?|produc(?:e[sd]?|ing)|populat\w+"
    r"|(?:write|sav|log|record|dump|export|download|compil|cop|install|render|upload|bundl|extract|unpack|sync|publish"
    r"|persist|serializ|flush|append)\w* (?:\S+ ){0,5}?(?:in)?to|appears?|shows? up"
    r"|saved|saves|builds|built|cached|caches|scaffold\w*|artifacts?|(?:git-?)?ignored|untracked|uncommitted"
    r"|(?:stores|keeps|puts|places|leaves|drops) (?:\S+ ){1,4}?(?:in|into|at|under)|stored|lands?|ends? up|download\w*"
    r"|local overrides?|at runtime|temporary"
    r"|log (?:file|path)s?|logs (?:go|are|land)",
    "生成|创建|新建|新增|写入|写到|输出|产物|保存|导出|缓存|下载|运行时",
)
# Often added after a semicolon or a dash.
_UNCOMMITTED = _words(r"(?:not|never|\w+n['’]t) (?:be )?(?:committed|tracked|checked in|in git)", "不提交|不入库")
_TO_COME = _words(
    r"new (?:\w+ ){1,2}(?:go|goes)|(?:can|may) (?:also )?(?:add|place|put|drop|provide|supply)|plans? to|intends? to"
    r"|planned|future|later|todo|proposed|will|would|optional(?:ly)?|yet|a new|add new"
    r"|new files?|eventually|should be moved|(?:make|name it|call it)(?=\W*$)"
    r"|upstream|(?:other|another|separate|their|user['’]s) (?:repos?|repository|repositories|projects?)"
    r"|add(?: an?| the)?(?=\W*$)",
    "计划|未来|后续|将来|可选|如果|若|存在时|如有",
)
_EXAMPLE = _words(
    r"e\.g|for (?:example|instance)|such as|like|say|suppose|imagine|examples?(?=\W{0,3}(?::|$))|hypothetical"
    r"|(?:good|base)(?=\W{0,3}:)|might|could|belongs?",
    "命名为|格式为|例如|比如|示例|举例|形如|[，（(]如",
)
# The reader is sent to the path, whatever else the sentence says.
_POINTING = re.compile(
    r"(?:\b(?:see|read|use|run|call|edit|update|extend|reuse|check|consult|via|through|lives? in"
    r"|(?:defined|declared|registered|listed|found) in|(?:use|import|call|find)\b.{0,40}\b(?:from|in))(?: the)?"
    r"|[详参]见|参考|使用|位于|定义在)[\s*]*$",
    re.IGNORECASE,
)
# What holds only in some case, or once held.
_HEDGE = _words(
    r"if|when(?:ever)?|after|until|may|can|consider|free to|tempt\w*|branch|kept|lived",
    "需要时|建议|可以|尚未|暂|之?后[，,得]|会(?![话员议])",
)
# These lead to a name or a place for something, which need not have been used yet.
_NAMING = re.compile(
    r"(?:\b(?:an? (?:file|folder|directory|module)|called|named|the form|introduce"
    r"|(?:put|placed?|write|save|record|store|move|extract)s?\b.{0,40}\b(?:in|into|to|under|at|as)|go(?:es)? to)"
    r"|[存放移取]到)[\s*]*$",
    re.IGNORECASE,
)
# A program does something to the path, other than to read it.
_PROGRAM_ACTS = re.compile(
    rf"(?:\b(?:scripts?|job|ci|build|tool|daemon|server|cli|generator|pipeline|compiler|task|command|runner)|^\W*{MARK})"
    r" (?!(?:i|wa|ha|read|load|use|import|live|call|run|expect|need|wrap|extend|mirror|re-export|start|follow)s )"
    r"[a-z]+s (?:\S+ ){0,3}$",
    re.IGNORECASE,
)
_BAD_TITLE = re.compile(
    r"\W*(?:\w+ )?(?:forbidden|prohibited|banned|don['’]?ts?|do not|never|avoid|not|wrong|bad|incorrect|anti-?patterns?"
    r"|mistakes|removed|deleted|retired|deprecated|legacy|old|instead of)"
    r"(?: \w+){0,2}\W*$|\W*(?:before|was|from|history)\W*$"
    r"|.*(?:禁止|反模式|常见错误|错误[示做写]|已删除|废弃|旧|❌)",
    re.IGNORECASE,
)
# How many words a negation reaches, and a word of history or a list's lead-in.
_NEGATION_REACH, _SHORT_REACH = 12, 4


def claim_of(context: Context) -> Claim:
    before = _SENTENCE_END.split(context.before)[-1]
    after = _SENTENCE_END.split(context.after)[0]
    lead = _SENTENCE_END.split(context.lead)[-1].strip(" *_")
    if not lead.endswith((":", "：")):
        lead = context.lead if _BAD_TITLE.match(context.lead) and len(context.lead) < 40 else ""
    clause = _CLAUSE_END.split(_ASIDE.sub("", before))[-1]
    rest = _CLAUSE_END.split(after)[0]
    # An item that is only a list of paths goes on with the sentence that leads into it.
    is_short = _length(context.before.rpartition("|")[2]) <= _SHORT_REACH
    is_bare = is_short and not _TURN.search(f",{clause.lstrip(' -*+')}") and not _LOCATING.search(clause)
    if _DENIAL_AFTER.match(after) or _is_history(clause):
        return Claim.DENIED
    if is_bare and any(_BAD_TITLE.match(title) for title in (lead, context.heading)):
        return Claim.UNSURE if _PRESUPPOSING.search(lead + context.heading) else Claim.DENIED
    negated = _negated(f"{lead} {clause}" if is_bare else clause)
    if negated in (Claim.DENIED, Claim.UNSURE):
        return negated
    is_tool = _RELYING.search(clause) and not _CONDITION.search(f"{clause} {rest}") and not _PASSIVE.match(rest)
    if not negated and (is_tool or (_ACTING.match(after) and not _length(clause))):
        return Claim.EXISTS
    if _LEADING_ON.match(after):
        return Claim.UNSURE
    near = f"{lead} {clause} {MARK} {rest}"
    is_past = _HISTORY_ANYWHERE.search(near) and not _ARRIVAL.search(clause)
    is_to_come = _TO_COME.search(near) or _TO_COME.search(clause) or _CONDITION.search(near)
    if is_past or is_to_come or _UNCOMMITTED.search(f"{near} {after}"):
        return Claim.UNSURE
    if _WRITTEN.search(near):
        # "Output formatting lives in" is about source, and "the output lives in" is not. History tells which.
        return Claim.LIKELY if _LOCATING.search(clause) else Claim.UNSURE
    # Under "Wrong", the first sentence shows the mistake, and a later one may say where the right thing is.
    is_remedy = before != context.before and _LOCATING.search(clause)
    if not is_remedy and any(_BAD_TITLE.match(title) for title in (lead, context.heading)):
        return Claim.UNSURE
    if is_bare and (_WRITTEN.search(context.heading) or _TO_COME.search(context.heading)):
        return Claim.UNSURE
    if negated or _EXAMPLE.search(f"{lead} {before}") or _EXAMPLE.search(context.heading):
        return Claim.LIKELY
    is_made = _PROGRAM_ACTS.search(clause) and not _LOCATING.search(clause)
    is_hedged = is_made or _HEDGE.search(f"{clause} {rest}") or _NAMING.search(clause)
    return Claim.LIKELY if is_hedged and not _POINTING.search(clause) else Claim.EXISTS


def _negated(clause: str) -> Claim | None:
    negations = list(_NEGATION.finditer(clause))
    if not negations:
        return None
    since = clause[negations[-1].end() :]
    has_comma = bool(re.search(r"[,，]\s*(?!or\b|nor\b|and \W|e\.g)\w", since))
    # In "instead of X, look in Y", the comma ends what is set aside.
    if _TURN.search(since.lstrip(" :：*")) or (has_comma and negations[-1][0].lower() in _SETTING_ASIDE):
        return None
    goes_on = has_comma or re.search(rf"\w:\s*{MARK}?\s*\w", since)
    if goes_on or _length(since) > _NEGATION_REACH:
        return Claim.UNSURE
    return Claim.LIKELY if _PRESUPPOSING.search(since) else Claim.DENIED


def _is_history(clause: str) -> bool:
    cues = list(_HISTORY_BEFORE.finditer(clause))
    return bool(cues) and _length(clause[cues[-1].end() :]) <= _SHORT_REACH and not _ARRIVAL.search(clause)


def _length(text: str) -> int:
    """In words, of which Chinese has about one to two characters."""
    return len(re.findall(r"[A-Za-z]+|[\u4e00-\u9fff]{1,2}", text))
