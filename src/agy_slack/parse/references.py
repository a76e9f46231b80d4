"""References: short words that name one message each."""

import hashlib
import re
from collections.abc import Iterator
from itertools import count

from agy_slack.errors import BadInput
from agy_slack.text import split_list

MOST_MESSAGES = 50
# Syllables cost a model fewer tokens than random letters do, and a person can say them.
# With these letters, each of the three million shortest words is at most four o200k tokens.
_CONSONANTS, _VOWELS, _ENDINGS = "bdfhklmnprstvz", "aeiou", "dklmnprst"
_SYLLABLES = 3
_REFERENCE = re.compile(f"(?:[{_CONSONANTS}][{_VOWELS}]){{{_SYLLABLES},}}[{_ENDINGS}]")


def words_for(team: str, channel: str, at: int) -> Iterator[str]:
    """The message's word, then ever longer ones in case that is taken."""
    for syllables in count(_SYLLABLES):
        number = int.from_bytes(hashlib.sha256(f"{team} {channel} {at} {syllables}".encode()).digest())
        word = ""
        for letters in [_CONSONANTS, _VOWELS] * syllables + [_ENDINGS]:
            number, index = divmod(number, len(letters))
            word += letters[index]
        yield word


def parse_reference(text: str) -> str | None:
    word = text.strip().strip("`'\"[]:.").lower()
    return word if _REFERENCE.fullmatch(word) else None


def message_list(listed: str) -> list[str]:
    names = split_list(listed) or [listed]
    if len(names) > MOST_MESSAGES:
        raise BadInput(f"message lists {len(names)} messages; the limit is {MOST_MESSAGES}.", "Give fewer at once.")
    return names
