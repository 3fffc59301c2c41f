"""Tells from a heading's words, in nine languages, whether its section states rules or is about one feature."""

import re
import unicodedata
from functools import lru_cache

from rulecue.core.records import Record
from rulecue.rules.text.body import FEATURE, MAY_STATE_RULES, PLAIN, STATES_RULES


class _HeadingWords(Record):
    """The regular expressions of one language, in lower case."""

    # The section lists what not to do.
    forbidding: str
    # The section lists what must be done.
    demanding: str
    # As the whole heading, these say that the section is rules and nothing else.
    just_rules: str
    # The section may state rules. "Validation rules" may as well describe what the code does.
    rule_like: str
    # Before a colon or a number, these name one feature, as in "Scenario: refunds".
    feature: str


_LANGUAGES = {
    "English": _HeadingWords(
        forbidding=r"^(?:never|avoid)\b|\b(?:don'?ts?|do not|must not|not to do|to avoid|forbidden|prohibited"
        r"|prohibitions?|banned|disallowed|mistakes?|pitfalls?|gotchas?|footguns?|anti[- ]?patterns?|red flags"
        r"|common (?:errors|traps))\b",
        demanding=r"^(?:do|dos|do's|required)(?:$|\s*[:/(&,-]|\s(?:and|vs|or|this|these)\b)|^(?:always|must)\b"
        r"|^required (?:patterns?|practices?|rules?)|\b(?:mandatory|non[- ]?negotiables?"
        r"|(?:hard|golden|critical|iron) rules?)\b",
        just_rules=r"(?:(?:the|general|key|core|basic|main|important|coding|project|strict) )?rules",
        rule_like=r"\b(?:rules?|conventions?|guidelines?|guardrails?|invariants?|constraints?|requirements?|required"
        r"|checklists?|wrong|bad|best practices?|important|critical|warnings?|cautions?|polic(?:y|ies)|standards?)\b",
        feature=r"scenario|(?:design )?decision|(?:use )?case|feature",
    ),
    "Chinese": _HeadingWords(
        forbidding=r"禁止|严禁|嚴禁|禁忌|不要|不得|不可|不应|不應|切勿|红线|紅線|避免|常见错误|常見錯誤|误区|誤區|易错"
        r"|陷阱|踩坑|避坑|常见坑|反模式",
        demanding=r"必须|必須|务必|務必|强制|強制|注意事项|注意事項|^(?:要做|应该|應該|应当|该做)",
        just_rules=r"(?:核心|基本|通用|重要)?(?:规则|規則)",
        rule_like=r"反例|规则|規則|规范|規範|约定|約定|约束|約束|原则|原則|要求|检查清单|最佳实践",
        feature=r"场景|場景|设计决策",
    ),
    "Japanese": _HeadingWords(
        forbidding=r"禁止|厳禁|[てで]は(?:いけない|ならない|だめ)|ないこと|避ける|べからず|アンチパターン|落とし穴"
        r"|よくある(?:間違|ミス|誤り|失敗)|ハマりどころ|^ng(?![a-z])",
        demanding=r"必須|必ず|厳守|遵守|注意(?:事項|点)|(?:やる|す|守る)べきこと|^やること",
        just_rules=r"(?:基本|共通|重要な?)?(?:ルール|規則)",
        rule_like=r"ルール|規約|規則|ガイドライン|制約|要件|方針|原則|チェックリスト|ベストプラクティス",
        feature=r"シナリオ|ケース",
    ),
    "Korean": _HeadingWords(
        forbidding=r"금지|지 ?(?:말|마)|[면서]는? ?안 ?[되됩]|피해야|안티 ?패턴|실수|함정|흔한 오류",
        demanding=r"필수|반드시|준수|[주유]의 ?사항|주의할|해야 ?할|지켜야",
        just_rules=r"(?:(?:핵심|기본|공통|일반) ?)?규칙",
        rule_like=r"규칙|규약|컨벤션|가이드라인|지침|제약|요구 ?사항|원칙|체크리스트|모범 사례",
        feature=r"시나리오|사례",
    ),
    "Russian": _HeadingWords(
        forbidding=r"запре[тщ]|нельзя|никогда|недопустим|избега|анти-?паттерн|подводные камни|\bне (?:делать|делай|надо"
        r"|нужно|следует|стоит)|(?:частые|типичные|типовые|распростран[её]нные) ошибки",
        demanding=r"\bобязательн|^всегда\b|(?:ж[её]сткие|строгие|золотые) правила",
        just_rules=r"(?:(?:общие|основные|ключевые) )?правила",
        rule_like=r"\bправил[оа]?\b|соглашени|конвенци|требовани|ограничени|рекомендаци|чек-?лист|стандарт|\bважно\b",
        feature=r"сценарий|решение",
    ),
    "German": _HeadingWords(
        forbidding=r"verbot|untersagt|vermeid|niemals|^nie\b|nicht (?:erlaubt|tun|zulässig)|unzulässig|fallstrick"
        r"|stolper(?:fall|stein)|(?:häufige|typische) fehler|anti-?muster|\bno-gos?\b",
        demanding=r"^pflicht(?:en|regeln)?\b|verpflichtend|verbindlich|zwingend|^immer\b|obligatorisch",
        just_rules=r"(?:(?:allgemeine|wichtige) |grund)?regeln",
        rule_like=r"regeln?\b|konvention|richtlinie|vorgabe|anforderung|einschränkung|checkliste|\bwichtig",
        feature=r"szenario|entscheidung",
    ),
    "French": _HeadingWords(
        forbidding=r"\binterdi[ct]|éviter|^ne (?:pas|jamais)\b|ne (?:faut )?(?:pas|jamais) faire|^jamais\b|\bpièges?\b"
        r"|proscri|erreurs (?:courantes|fréquentes|classiques)|anti-?patrons?",
        demanding=r"obligatoire|impérati[fv]|^toujours\b|^à faire\b",
        just_rules=r"règles(?: générales| de base| clés)?",
        rule_like=r"\brègles?\b|consigne|directive|contrainte|exigence|bonnes pratiques",
        feature=r"scénario|cas|décision",
    ),
    "Spanish": _HeadingWords(
        forbidding=r"prohibi[dc]|\bevit(?:ar|a|e)\b|^nunca\b|\bno (?:hacer|hagas|se debe|permitid)|antipatr[oó]n"
        r"|errores (?:comunes|frecuentes|habituales|típicos)|\btrampas\b",
        demanding=r"obligatori|^siempre\b|imprescindible",
        just_rules=r"reglas(?: generales| básicas| clave)?",
        rule_like=r"\breglas?\b|\bnormas?\b|convenci[oó]n|directrices|pautas|restricci|requisito|buenas prácticas",
        feature=r"escenario|caso|decisión",
    ),
    "Portuguese": _HeadingWords(
        forbidding=r"proibi[dç]|\bevit(?:ar|e)\b|^nunca\b|\bnão (?:fazer|faça|permitid)|anti-?padr[ãõ]|armadilha"
        r"|erros (?:comuns|frequentes)|\bvedad[oa]",
        demanding=r"obrigatóri|^sempre\b",
        just_rules=r"regras(?: gerais| básicas)?",
        rule_like=r"\bregras?\b|convenç|diretriz|restriç|requisito|boas práticas",
        feature=r"cenário|caso|decisão",
    ),
}


@lru_cache(maxsize=1000)
def kind_of(title: str) -> str:
    """Return what a heading says about its section: PLAIN, FEATURE, MAY_STATE_RULES or STATES_RULES."""
    plain = unicodedata.normalize("NFKC", title).lower().replace("’", "'").replace("*", "").replace("`", "")
    # Headings often start with a number or an emoji.
    text = re.sub(r"^[\W\d_]+|[\W_]+$", "", plain)
    # Compiling the expressions is slow, and an ASCII heading needs none in another script.
    languages = [words for words in _LANGUAGES.values() if not text.isascii() or words.feature[0].isascii()]
    if any(re.match(rf"(?:{words.feature})\s*\d*\s*(?:[:—–.]|- )", text) for words in languages):
        return FEATURE
    if any(re.search(f"{words.forbidding}|{words.demanding}|^(?:{words.just_rules})$", text) for words in languages):
        return STATES_RULES
    if any(re.search(words.rule_like, text) for words in languages):
        return MAY_STATE_RULES
    return PLAIN
