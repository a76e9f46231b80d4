"""Finds the names and the alternatives in a search query. Everything else goes to Slack as it was typed."""

import re
from typing import NamedTuple

from agy_slack.errors import BadInput

MOST_ALTERNATIVES = 6
_MOST_KEYWORDS = 4
_TERM = r'(?i)(?P<key>-?(?:in|from|to|with):) ?(?P<value>@?"[^"]*"|<[^<>]*>|\S+)|"[^"]*"|\S+'
_FILLER = """a about all an and any anybody anyone are as at be been but by can could did do does for from get got had
    has have how i if in is it its me my not of on or our out regarding said say should so some someone tell than that
    the their them there these they this those to up us use using was we were what when where whether which who whom
    why will with would you your"""
_ENDINGS = r"(?<=[a-z]{4})(?:ations?|ions?|ings?|ated|ates?|ed|es|e|s)$"
# The verb and the noun share too little for their endings alone to join them.
_STEMS = {"decid": "deci", "decis": "deci", "chos": "cho", "choos": "cho", "chosen": "cho", "choic": "cho"}


class Term(NamedTuple):
    modifier: str
    """Such as `in:` or `-from:`. Empty for any other term."""
    value: str

    @property
    def words(self) -> str:
        """What a hit must say. Empty for a term that only filters."""
        if self.modifier or re.match(r"-|[a-z]+:(?!//)", self.value, re.IGNORECASE):
            return ""
        return self.value.strip('"*')


class Query(NamedTuple):
    filters: tuple[Term, ...]
    """They hold for every alternative."""
    alternatives: tuple[tuple[Term, ...], ...]

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(term.words for terms in self.alternatives for term in terms if term.words)

    def __str__(self) -> str:
        return " OR ".join(" ".join(term.value for term in terms) for terms in self.alternatives)

    def loosened(self) -> list["Query"]:
        """Ever wider: the stems of its key words, and then any one of them."""
        stems = tuple(_keywords(terms) for terms in self.alternatives)
        longest = sorted(dict.fromkeys(stem for each in stems for stem in each), key=lambda stem: -len(stem.value))
        wider = (tuple(filter(None, stems)), tuple((stem,) for stem in longest[:_MOST_KEYWORDS]))
        new = dict.fromkeys(each for each in wider if each and each != self.alternatives)
        return [self._replace(alternatives=each) for each in new if set(each) != set(stems) or each == wider[0]]


def parse_query(query: str) -> Query:
    query = query.replace("“", '"').replace("”", '"')
    if query.count('"') % 2:  # An open quote would swallow the modifiers that we add.
        query += '"'
    terms = [
        Term(match["key"].lower(), match["value"].replace('"', "")) if match["key"] else Term("", match[0])
        for match in re.finditer(_TERM, query)
    ]
    has_alternatives = Term("", "OR") in terms
    groups: list[list[Term]] = [[]]
    for term in terms:
        if term == Term("", "OR"):
            groups.append([])
        elif not has_alternatives:
            groups[-1].append(term)
        elif value := term.value.strip("()"):
            groups[-1].append(term._replace(value=value))
    groups = [group for group in groups if group]
    if len(groups) > MOST_ALTERNATIVES:
        raise BadInput(f"The query has {len(groups)} alternatives; the limit is {MOST_ALTERNATIVES}.", "Use fewer.")
    return _with_shared_filters(groups or [[]])


def _with_shared_filters(groups: list[list[Term]]) -> Query:
    """`in:#a` holds for all alternatives, unless another has an `in:` of its own, as in `from:@li OR from:@maya`."""

    def is_shared(term: Term, group: list[Term]) -> bool:
        others = (other for each in groups if each is not group for other in each)
        has_rival = bool(term.modifier) and any(other.modifier == term.modifier for other in others)
        is_alone = len(groups) > 1 and len(group) == 1
        return not term.words and not has_rival and not is_alone

    filters = tuple(term for group in groups for term in group if is_shared(term, group))
    return Query(filters, tuple(tuple(term for term in group if term not in filters) for group in groups))


def _keywords(terms: tuple[Term, ...]) -> tuple[Term, ...]:
    if not all(term.words for term in terms):
        return ()
    words = re.findall(r"@?\w[\w.'’-]*\w|\w", " ".join(term.words for term in terms).lower())
    filler = _FILLER.split()
    return tuple(dict.fromkeys(Term("", _stem(word)) for word in words if re.split("['’]", word)[0] not in filler))


def _stem(word: str) -> str:
    if not re.fullmatch("[a-z]{4,}", word):
        return word
    stem = re.sub(_ENDINGS, "", word)
    return f"{_STEMS.get(stem, stem)}*"
