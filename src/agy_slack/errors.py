"""Failures that we expect. Each says what happened and what to do next."""

from collections.abc import Iterable
from typing import Self

lazy from agy_slack.models import Conversation, Person


class Hint:
    """A call to suggest, which each front end spells in its own way. With no tool, arguments for the call in hand."""

    def __init__(self, tool: str = "", /, **arguments: str | int | bool) -> None:
        self.tool = tool
        self.arguments = arguments

    def __str__(self) -> str:
        """As a model would make it."""
        words = [self.tool] if self.tool else []
        for name, value in self.arguments.items():
            words.append(f"{name}={str(value).lower() if isinstance(value, bool) else value}")
        return " ".join(words)


Phrase = tuple[str | Hint, ...]
"""Words with hints among them. They are joined as they are, with no spaces added."""


class Problem(Exception):
    """Shown to the person or the model, so it must never hold a token."""

    code = "failed"

    def __init__(self, what: str, *advice: str | Hint, candidates: Iterable[Person | Conversation] = ()) -> None:
        self.what = what
        self.advice: Phrase = advice
        self.candidates = tuple(candidates)
        super().__init__(f"{what} {self.fix}".strip())

    def reworded(self, what: str, *advice: str | Hint) -> Self:
        """It keeps its kind, its code and its candidates."""
        other = type(self).__new__(type(self))  # One problem can be shared, so this one stays as it is.
        vars(other).update(vars(self))
        Problem.__init__(other, what, *advice, candidates=self.candidates)
        return other

    @property
    def fix(self) -> str:
        return "".join(map(str, self.advice))

    @property
    def phrase(self) -> Phrase:
        return (self.what, " ", *self.advice) if self.fix else (self.what,)


class BadInput(Problem):
    """An argument that cannot be used as given."""

    code = "bad_input"


class NotFound(BadInput):
    """A name, link or message that matches nothing."""

    code = "not_found"


class Ambiguous(BadInput):
    """A name that matches several people or channels."""

    code = "ambiguous"


class BadConfig(Problem):
    """A setting or a stored file that cannot be used."""

    code = "bad_config"


class WhichTeam(BadConfig):
    """The token spans several workspaces, and none has been picked."""


class NotSignedIn(Problem):
    """No token, or one that Slack no longer accepts."""

    code = "not_signed_in"


class Refused(Problem):
    """The user's mode or rules, or a safety check, forbid this."""

    code = "refused"


class Unavailable(Problem):
    """Slack is unreachable, failing or throttling. The same request may work later."""

    code = "unavailable"


class Throttled(Unavailable):
    code = "rate_limited"

    def __init__(self, what: str, seconds: int) -> None:
        super().__init__(what, f"Try again in {seconds} s.")
        self.seconds = seconds


class StillLoading(Unavailable):
    """The directory is incomplete, so a name cannot be called unique or missing."""

    code = "still_loading"


class NotLoaded(StillLoading):
    """The same, because loading it failed."""


class OutcomeUnknown(Problem):
    """A write left this machine and no clear answer came back."""

    code = "outcome_unknown"


class SlackRefusal(Problem):
    """Slack answered `ok: false`, or is known to. The code is Slack's own."""

    def __init__(self, code: str, what: str, *advice: str | Hint) -> None:
        super().__init__(what, *advice)
        self.code = code


SLACK_FAILURES = (Unavailable, SlackRefusal)
"""What optional work survives. A token that Slack no longer accepts is not among them."""
