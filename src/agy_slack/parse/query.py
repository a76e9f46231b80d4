"""Finds the names in a search query. Everything else goes to Slack as it was typed."""

import re
from dataclasses import dataclass

_TERM = re.compile(r'(?P<key>-?(?:in|from|to|with):) ?(?P<value>@?"[^"]*"|<[^<>]*>|\S+)|"[^"]*"|\S+', re.IGNORECASE)


@dataclass(frozen=True)
class Term:
    modifier: str
    """Such as `in:` or `-from:`. Empty for any other term."""
    value: str

    @property
    def words(self) -> str:
        """What a hit must say. Empty for a term that only filters."""
        if self.modifier or re.match(r"-|[a-z]+:", self.value, re.IGNORECASE):
            return ""
        return self.value.strip('"*')


def parse_query(query: str) -> list[Term]:
    query = query.replace("“", '"').replace("”", '"')
    if query.count('"') % 2:  # An open quote would swallow the modifiers that we add.
        query += '"'
    return [
        Term(match["key"].lower(), match["value"].replace('"', "")) if match["key"] else Term("", match[0])
        for match in _TERM.finditer(query)
    ]
