"""Finds the names and the alternatives in a search query. Everything else goes to Slack as it was typed."""

import re
from collections import Counter
from itertools import accumulate
from typing import NamedTuple

from agy_slack.errors import BadInput

MOST_ALTERNATIVES = 6
_MOST_KEYWORDS = 4
_TERM = r'(?i)(?P<key>-?(?:in|from|to|with):) ?(?P<value>@?"[^"]*"|<[^<>]*>|\S+)|"[^"]*"|\S+'
_TERM_OR_BRACKET = _TERM.replace(r"\S+", r"[^\s()]+") + "|[()]"
_OWN_FILTERS = r"(?i)-|(?:is|has|hasmy|before|after|on|during|type|creator):."
_MOST_BRACKETS = 6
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
        if self.modifier or re.match(_OWN_FILTERS, self.value):
            return ""
        return self.value.strip('"*')

    @property
    def kind(self) -> str:
        """Of a filter: `in:`, `has:` and so on, or `-` for a word that is left out."""
        key = re.match(r"(?i)-?[a-z]+:|-", self.modifier or self.value)
        return key[0].lower() if key else ""


_OR, _OPEN, _CLOSE = (Term("", word) for word in ("OR", "(", ")"))


class Query(NamedTuple):
    filters: tuple[Term, ...]
    """They hold for every alternative."""
    alternatives: tuple[tuple[Term, ...], ...]

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(term.words for terms in self.alternatives for term in terms if term.words)

    def __str__(self) -> str:
        return " OR ".join(" ".join(term.value for term in terms) for terms in self.alternatives)

    def loosened(self) -> list[Query]:
        """Ever wider: the stems of its key words, and then any one of them."""
        stems = tuple(filter(None, map(_keywords, self.alternatives)))
        wider = []
        if stems and stems != self.alternatives:
            wider.append(self._replace(alternatives=stems))
        if any(len(each) > 1 for each in stems):
            distinct = dict.fromkeys(stem for each in stems for stem in each)
            longest = sorted(distinct, key=lambda stem: -len(stem.value))[:_MOST_KEYWORDS]
            wider.append(self._replace(alternatives=tuple((stem,) for stem in longest)))
        return wider


def parse_query(query: str) -> Query:
    query = query.replace("“", '"').replace("”", '"')
    if query.count('"') % 2:  # An open quote would swallow the modifiers that we add.
        query += '"'
    terms = _terms(query, _TERM)
    if _OR not in terms:
        return _with_shared_filters([terms], set())
    typed = _terms(query, _TERM_OR_BRACKET)
    terms = _bracket_rivals(typed)
    if terms.count(_OPEN) > _MOST_BRACKETS:
        raise BadInput(f"The query has over {_MOST_BRACKETS} pairs of brackets, which is the limit.", "Use fewer.")
    groups = [group for part in _split(terms) for group in _expanded(part)]
    _check_count(groups)
    return _with_shared_filters(groups or [[]], _in_brackets(typed))


def _terms(query: str, pattern: str) -> list[Term]:
    return [
        Term(match["key"].lower(), match["value"].replace('"', "")) if match["key"] else Term("", match[0])
        for match in re.finditer(pattern, query)
    ]


def _check_count(groups: list[list[Term]]) -> None:
    if len(groups) > MOST_ALTERNATIVES:
        raise BadInput(f"The query has over {MOST_ALTERNATIVES} alternatives, which is the limit.", "Use fewer.")


def _bracket_rivals(terms: list[Term]) -> list[Term]:
    """In `postgres in:#a OR in:#b`, the choice is only between the two channels."""
    result: list[Term] = []
    position = 0
    while position < len(terms):
        modifier, end = terms[position].modifier, position + 1
        while modifier and _starts_with_rival(terms[end : end + 2], modifier):
            end += 2
        run = terms[position:end]
        result += [_OPEN, *run, _CLOSE] if len(run) > 1 else run
        position = end
    return result


def _starts_with_rival(terms: list[Term], modifier: str) -> bool:
    return len(terms) >= 2 and terms[0] == _OR and terms[1].modifier == modifier


def _split(terms: list[Term]) -> list[list[Term]]:
    """At each OR that is outside all brackets."""
    parts: list[list[Term]] = [[]]
    depth = 0
    for term in terms:
        if term == _OPEN:
            depth += 1
        elif term == _CLOSE:
            depth -= 1
        if term == _OR and depth <= 0:
            parts.append([])
        else:
            parts[-1].append(term)
    return [part for part in parts if part]


def _expanded(terms: list[Term]) -> list[list[Term]]:
    """`a (b OR c)` is `a b` and `a c`."""
    if _CLOSE not in terms or _OPEN not in terms[: terms.index(_CLOSE)]:
        return _split([term for term in terms if term not in (_OPEN, _CLOSE)])
    end = terms.index(_CLOSE)
    start = max(index for index in range(end) if terms[index] == _OPEN)
    groups: list[list[Term]] = []
    for choice in _split(terms[start + 1 : end]) or [[]]:
        groups += (group for group in _expanded([*terms[:start], *choice, *terms[end + 1 :]]) if group not in groups)
        _check_count(groups)
    return groups


def _in_brackets(terms: list[Term]) -> set[Term]:
    depths = accumulate((term == _OPEN) - (term == _CLOSE) for term in terms)
    return {term for term, depth in zip(terms, depths, strict=True) if depth > 0}


def _with_shared_filters(groups: list[list[Term]], in_brackets: set[Term]) -> Query:
    common = [term for term in groups[0] if not term.words and all(term in group for group in groups)]
    rest = [[term for term in group if term not in common] for group in groups]
    filters = tuple(dict.fromkeys([*common, *(term for term in _meant_for_all(rest) if term not in in_brackets)]))
    return Query(filters, tuple(tuple(term for term in group if term not in filters) for group in groups))


def _meant_for_all(groups: list[list[Term]]) -> list[Term]:
    """In `a OR b in:#eng`, the filter is for both. Where that is in doubt it stays in place, which loses no hit."""
    groups_with = Counter(kind for group in groups for kind in {term.kind for term in group if not term.words})

    def unrivalled_filters(group: list[Term]) -> list[Term]:
        """In `a from:@li OR b from:@maya`, each `from:` has a rival."""
        return [term for term in group if not term.words and groups_with[term.kind] == 1]

    match list(filter(unrivalled_filters, groups)):
        case [only_group] if any(term.words for term in only_group):
            return unrivalled_filters(only_group)
    return []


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
