"""Failures that we expect. Each says what happened and what to do next."""


class Problem(Exception):
    """Shown to the person or the model as it stands, so it must never hold a token."""

    def __init__(self, what: str, fix: str = "") -> None:
        super().__init__(f"{what} {fix}".strip())
        self.what = what
        self.fix = fix


class BadInput(Problem):
    """An argument that cannot be used as given."""


class NotFound(BadInput):
    """A name, link or message that matches nothing."""


class Ambiguous(BadInput):
    """A name that matches several people."""


class BadConfig(Problem):
    """A setting or a stored file that cannot be used."""


class NotSignedIn(Problem):
    """No token, or one that Slack no longer accepts."""


class Refused(Problem):
    """The user's mode or rules, or a safety check, forbid this."""


class Unavailable(Problem):
    """Slack is unreachable, failing or throttling. The same request may work later."""


class StillLoading(Unavailable):
    """The directory is incomplete, so a name cannot be called unique or missing."""


class OutcomeUnknown(Problem):
    """A write left this machine and no clear answer came back."""


class SlackRefusal(Problem):
    """Slack answered `ok: false`."""

    def __init__(self, code: str, what: str, fix: str = "") -> None:
        super().__init__(what, fix)
        self.code = code


SLACK_FAILURES = (Unavailable, SlackRefusal)
"""What optional work survives. A token that Slack no longer accepts is not among them."""
