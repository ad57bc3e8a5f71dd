"""What a column's name says about its being the label, short of being one of LABEL_NAMES."""

import re

from novikoff.ingest.cell_text import name_words

OUTCOME, CLASS, ATTRIBUTE = 4, 1, -2

_OUTCOME = re.compile(
    r"(?:.* )?(?:surviv(?:ed|al)|outcome|diagnosis|churn(?:ed)?|defaulted|species|fraud(?:ulent)?"
    r"|spam|attrition|exited|approved|purchased|bought|clicked|converted|passed|died|label|target)"
    r"(?: flag)?"
)
_CLASS = re.compile(
    r"(?:.* )?(?:class|category|type|kind|variety|segment|cluster|grade|quality|rating|risk|genre"
    r"|sentiment|topic|decision|result|response|status|default|disease|sick|malignant)(?: id)?"
)
# What a row is known by, rather than what is to be found out about it.
_ATTRIBUTE = re.compile(
    r"(?:.* )?(?:sex|gender|race|age|year|month|day|weekday|hour|region|country|city"
    r"|port|embarked|zone|site|colou?r|size|(?:bed)?rooms|children|count|quantity|id|fold|split"
    r"|(?:fe)?male|married|smoker|weekend)"
)
_QUESTION = re.compile(r"(?:is|was|did|will) .*")


def name_score(name: str) -> int:
    """
    >>> [name_score(name) for name in ("isFraud", "loan_status", "deposit", "Sex")]
    [4, 1, 0, -2]
    """
    words = name_words(name)
    if _OUTCOME.fullmatch(words):
        return OUTCOME
    if _CLASS.fullmatch(words):
        return CLASS
    if _ATTRIBUTE.fullmatch(words):
        return ATTRIBUTE
    return CLASS if _QUESTION.fullmatch(words) else 0
