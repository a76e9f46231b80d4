"""Exit codes that a script can use."""

from agy_slack import errors

FAILED = 1
NOT_WRITTEN = 3
UNFINISHED = 5
INTERRUPTED = 130
BROKEN_PIPE = 141

_CODES = {
    errors.BadInput: 2,
    errors.Refused: NOT_WRITTEN,
    errors.NotSignedIn: 4,
    errors.BadConfig: 4,
    errors.Unavailable: UNFINISHED,
    errors.OutcomeUnknown: 6,
}

SUMMARY = """\b
Exit codes:
  0 done   1 failed   2 bad input   3 refused, declined or only previewed
  4 sign-in or settings   5 Slack unavailable, or --all did not finish
  6 a write's outcome is unknown"""


def code_for(problem: errors.Problem) -> int:
    return next((code for kind, code in _CODES.items() if isinstance(problem, kind)), FAILED)
