"""What kind of text a spec is, going by its name and its words."""

from __future__ import annotations

import re
from dataclasses import dataclass

from rulecue.reports.paths import vocabulary, words_of
from rulecue.reports.scoping import languages
from rulecue.reports.scoping.languages import LOOKS

_INDEXES = vocabulary("index readme _index")
_GUIDES = vocabulary("guides guide 指南")
# Words that say that a text is a rule, and nothing of its subject.
_FILLER = vocabulary(
    "guidelines guideline guide guides spec specs rules rule conventions convention standards standard patterns "
    "pattern practices best contracts contract and of the for in to project development dev code coding general core "
    "overview principles management handling design usage notes frontend backend"
)
_GENERAL = vocabulary(
    "directory structure layout architecture organization boundaries layering layers module modules database db data "
    "error errors exception exceptions logging log logs observability quality component components hook hooks "
    "composable composables state type types typing safety test tests testing unit style styles styling naming api ui "
    "ux security performance concurrency async dependencies dependency lint linting formatting comments review "
    "checklist pitfalls mistakes common forbidden anti tech stack i18n accessibility a11y validation system theme "
    "css config configuration service services widget widgets fetching endpoint endpoints route routes routing router "
    "controller controllers handler handlers repository repositories query queries command commands model models "
    "modeling domain entity entities dto schema schemas migration migrations validators form forms store stores page "
    "pages view views import imports event events cache caching transaction transactions translations setup tooling "
    "utils with application infrastructure integration integrations ipc middleware telemetry metrics tracing id ids "
    "typed strongly external internal time timestamp timestamps pagination serialization retry retries constants "
    "environment env helpers utilities shared client server interface interfaces request requests response responses"
)
_GENERAL_CHINESE = re.compile(
    "目录|结构|架构|数据库|错误|异常|日志|质量|组件|状态管理|类型|测试|命名|编码|代码|样式|安全|性能|开发规范"
)
_PROCESS = vocabulary("git commit commits branch branches branching pr prs pull changelog collaboration")
_OF_ALL_CODE = re.compile(r"quality|test|lint|coding|code-style|convention|质量|测试|编码", re.IGNORECASE)
_UNFILLED = re.compile(r"to be filled|待填写|待补充|待团队填写", re.IGNORECASE)
_FILLED_CHARS = 400
# Files in no language of their own, and the specs that are about them.
_COMPANIONS = (
    (re.compile(r"database|\bdb\b|sql|migration|schema|persistence|数据库"), vocabulary("sql prisma")),
    (re.compile(r"\bapi\b|rpc|proto|graphql|接口"), vocabulary("proto graphql")),
    (re.compile(r"component|styl|css|\bui\b|design|theme|template|page|layout|组件|样式|页面"), LOOKS),
)


@dataclass(frozen=True)
class Spec:
    # From the folder of specs, as in `backend/error-handling.md`.
    path: str
    text: str

    @property
    def folders(self) -> list[str]:
        return self.path.split("/")[:-1]

    @property
    def stem(self) -> str:
        return self.path.rpartition("/")[2].rpartition(".")[0]

    @property
    def is_index(self) -> bool:
        return self.stem.lower().partition(".")[0] in _INDEXES

    @property
    def is_guide(self) -> bool:
        return any(name.lower() in _GUIDES for name in self.folders) or self.stem.endswith("thinking-guide")

    @property
    def describes_layout(self) -> bool:
        return self.is_index or bool(re.search(r"structure|layout|architecture|目录|结构|架构", self.stem.lower()))

    @property
    def is_about_process(self) -> bool:
        """Commits and branches are no file's business."""
        return bool(_PROCESS.intersection(words_of(self.stem)))

    @property
    def is_about_all_code(self) -> bool:
        """Whether it holds for tests and scripts as it does for the product."""
        return bool(_OF_ALL_CODE.search(self.stem)) or not without_filler(self.stem)

    @property
    def is_unfilled(self) -> bool:
        """Whether it is still a template: headings, prompts in comments, and a promise to fill them in."""
        if not _UNFILLED.search(self.text):
            return False
        without_comments = re.sub(r"<!--.*?(?:-->|\Z)", "", self.text, flags=re.DOTALL)
        lines = [line.strip() for line in without_comments.split("\n") if not _UNFILLED.search(line)]
        return sum(len(line) for line in lines if not line.startswith(("#", ">", "---"))) < _FILLED_CHARS

    @property
    def companion_suffixes(self) -> set[str]:
        name = " ".join(words_of(self.stem))
        return {suffix for subject, suffixes in _COMPANIONS if subject.search(name) for suffix in suffixes}


def without_filler(name: str) -> list[str]:
    return [word for word in words_of(name) if word not in _FILLER]


def feature_words(name: str) -> list[str]:
    """The words of a spec's name that tell of one feature. A general spec has none."""
    words = [word for word in without_filler(name) if word not in _GENERAL and not languages.called(word)]
    return [word for word in words if not _GENERAL_CHINESE.search(word)]
