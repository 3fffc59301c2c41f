"""The words by which a heading shows what its section is, as regular expressions in lower case."""

from __future__ import annotations

from rulecue.core.records import Record


class Words(Record):
    # It lists what not to do.
    forbidding: str
    # It lists what must be done.
    demanding: str
    # As the whole heading, it says that the section is rules and nothing else.
    just_rules: str
    # It may state rules.
    rule_like: str
    # Before a colon or a number, it names one thing that the section is about.
    topic: str
    # As the first heading inside a section, it says where that section applies.
    scope: str


LANGUAGES = {
    "English": Words(
        forbidding=r"^(?:never|avoid)\b|\b(?:don'?ts?|do not|must not|not to do|to avoid|forbidden|prohibited"
        r"|prohibitions?|banned|disallowed|mistakes?|pitfalls?|gotchas?|footguns?|anti[- ]?patterns?|red flags"
        r"|common (?:errors|traps))\b",
        demanding=r"^(?:do|dos|do's|required)(?:$|\s*[:/(&,-]|\s(?:and|vs|or|this|these)\b)|^(?:always|must)\b"
        r"|^required (?:patterns?|practices?|rules?)|\b(?:mandatory|non[- ]?negotiables?"
        r"|(?:hard|golden|critical|iron) rules?)\b",
        just_rules=r"(?:(?:the|general|key|core|basic|main|important|coding|project|strict) )?rules",
        rule_like=r"\b(?:rules?|conventions?|guidelines?|guardrails?|invariants?|constraints?|requirements?|required"
        r"|checklists?|wrong|bad|best practices?|important|critical|warnings?|cautions?|polic(?:y|ies)|standards?)\b",
        topic=r"scenario|convention|pattern|(?:design )?decision|(?:use )?case|feature|contract|recipe",
        scope=r"scope|trigger|applies to|when (?:to use|this applies)",
    ),
    "Chinese": Words(
        forbidding=r"禁止|严禁|嚴禁|禁忌|不要|不得|不可|不应|不應|切勿|红线|紅線|避免|常见错误|常見錯誤|误区|誤區|易错"
        r"|陷阱|踩坑|避坑|常见坑|反模式",
        demanding=r"必须|必須|务必|務必|强制|強制|注意事项|注意事項|^(?:要做|应该|應該|应当|该做)",
        just_rules=r"(?:核心|基本|通用|重要)?(?:规则|規則)",
        rule_like=r"反例|规则|規則|规范|規範|约定|約定|约束|約束|原则|原則|要求|检查清单|最佳实践",
        topic=r"场景|場景|约定|約定|模式|设计决策",
        scope=r"适用范围|范围|範圍|触发",
    ),
    "Japanese": Words(
        forbidding=r"禁止|厳禁|[てで]は(?:いけない|ならない|だめ)|ないこと|避ける|べからず|アンチパターン|落とし穴"
        r"|よくある(?:間違|ミス|誤り|失敗)|ハマりどころ|^ng(?![a-z])",
        demanding=r"必須|必ず|厳守|遵守|注意(?:事項|点)|(?:やる|す|守る)べきこと|^やること",
        just_rules=r"(?:基本|共通|重要な?)?(?:ルール|規則)",
        rule_like=r"ルール|規約|規則|ガイドライン|制約|要件|方針|原則|チェックリスト|ベストプラクティス",
        topic=r"シナリオ|ケース|パターン|規約",
        scope=r"適用範囲|対象|スコープ",
    ),
    "Korean": Words(
        forbidding=r"금지|지 ?(?:말|마)|[면서]는? ?안 ?[되됩]|피해야|안티 ?패턴|실수|함정|흔한 오류",
        demanding=r"필수|반드시|준수|[주유]의 ?사항|주의할|해야 ?할|지켜야",
        just_rules=r"(?:(?:핵심|기본|공통|일반) ?)?규칙",
        rule_like=r"규칙|규약|컨벤션|가이드라인|지침|제약|요구 ?사항|원칙|체크리스트|모범 사례",
        topic=r"시나리오|사례|패턴|규약",
        scope=r"(?:적용 )?범위|적용 대상",
    ),
    "Russian": Words(
        forbidding=r"запре[тщ]|нельзя|никогда|недопустим|избега|анти-?паттерн|подводные камни|\bне (?:делать|делай|надо"
        r"|нужно|следует|стоит)|(?:частые|типичные|типовые|распростран[её]нные) ошибки",
        demanding=r"\bобязательн|^всегда\b|(?:ж[её]сткие|строгие|золотые) правила",
        just_rules=r"(?:(?:общие|основные|ключевые) )?правила",
        rule_like=r"\bправил[оа]?\b|соглашени|конвенци|требовани|ограничени|рекомендаци|чек-?лист|стандарт|\bважно\b",
        topic=r"сценарий|соглашение|паттерн|решение",
        scope=r"область",
    ),
    "German": Words(
        forbidding=r"verbot|untersagt|vermeid|niemals|^nie\b|nicht (?:erlaubt|tun|zulässig)|unzulässig|fallstrick"
        r"|stolper(?:fall|stein)|(?:häufige|typische) fehler|anti-?muster|\bno-gos?\b",
        demanding=r"^pflicht(?:en|regeln)?\b|verpflichtend|verbindlich|zwingend|^immer\b|obligatorisch",
        just_rules=r"(?:(?:allgemeine|wichtige) |grund)?regeln",
        rule_like=r"regeln?\b|konvention|richtlinie|vorgabe|anforderung|einschränkung|checkliste|\bwichtig",
        topic=r"szenario|konvention|muster|entscheidung",
        scope=r"geltungsbereich|anwendungsbereich",
    ),
    "French": Words(
        forbidding=r"\binterdi[ct]|éviter|^ne (?:pas|jamais)\b|ne (?:faut )?(?:pas|jamais) faire|^jamais\b|\bpièges?\b"
        r"|proscri|erreurs (?:courantes|fréquentes|classiques)|anti-?patrons?",
        demanding=r"obligatoire|impérati[fv]|^toujours\b|^à faire\b",
        just_rules=r"règles(?: générales| de base| clés)?",
        rule_like=r"\brègles?\b|consigne|directive|contrainte|exigence|bonnes pratiques",
        topic=r"scénario|convention|cas|décision",
        scope=r"portée|périmètre",
    ),
    "Spanish": Words(
        forbidding=r"prohibi[dc]|\bevit(?:ar|a|e)\b|^nunca\b|\bno (?:hacer|hagas|se debe|permitid)|antipatr[oó]n"
        r"|errores (?:comunes|frecuentes|habituales|típicos)|\btrampas\b",
        demanding=r"obligatori|^siempre\b|imprescindible",
        just_rules=r"reglas(?: generales| básicas| clave)?",
        rule_like=r"\breglas?\b|\bnormas?\b|convenci[oó]n|directrices|pautas|restricci|requisito|buenas prácticas",
        topic=r"escenario|convención|patrón|caso|decisión",
        scope=r"alcance|ámbito",
    ),
    "Portuguese": Words(
        forbidding=r"proibi[dç]|\bevit(?:ar|e)\b|^nunca\b|\bnão (?:fazer|faça|permitid)|anti-?padr[ãõ]|armadilha"
        r"|erros (?:comuns|frequentes)|\bvedad[oa]",
        demanding=r"obrigatóri|^sempre\b",
        just_rules=r"regras(?: gerais| básicas)?",
        rule_like=r"\bregras?\b|convenç|diretriz|restriç|requisito|boas práticas",
        topic=r"cenário|convenção|padrão|caso|decisão",
        scope=r"escopo|âmbito",
    ),
}

# Besides the words of headings, these turn what a lead-in introduces into its opposite.
NEGATING = (
    r"\b(?:not|no|never|avoid|wrong|bad|incorrect|deprecated|instead of|away from|refrain|reject(?:ed)?|unsupported"
    r"|nicht|keine?|falsch|pas|jamais|mauvais"
    r"|nunca|não|incorrect[oa]|errado|не|плохо|неправильно)\b|n't\b|[❌✗✘🚫⛔]|错误|錯誤|反例|悪い|ない|나쁜|잘못|않"
)
# A passage with many of these states rules, whatever its heading.
INSISTING = (
    r"\b(?:must|never|always|do not|don't|forbidden|muss|müssen|niemals|immer|doit|doivent|jamais|toujours|deben?"
    r"|devem?|nunca|siempre|sempre|должн\w*|нельзя|никогда|всегда)\b|必须|必須|禁止|不要|不得|必ず|반드시|금지"
)
