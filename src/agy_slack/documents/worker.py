"""The sandbox's process: a file's bytes come on standard input, and its text leaves as JSON."""

import json
import sys
from importlib import import_module
lazy import resource

from agy_slack.documents.content import FILE_LIMIT, UNPACKS_TOO_LARGE, Unreadable

# Python loads these on first use, which is too late once no file can be opened.
_CODECS = ("utf-16-le", "cp437")


def _shut_in(seconds: int) -> None:
    """With no descriptor to spare, it can open neither a file nor a socket. It dies even if its parent is killed."""
    if sys.platform != "win32":
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
        for limit in (resource.RLIMIT_CORE, resource.RLIMIT_FSIZE, resource.RLIMIT_NOFILE):
            resource.setrlimit(limit, (0, 0))


def main(module: str, seconds: str) -> None:
    sys.set_lazy_imports_filter(lambda *_: False)  # Nothing can be imported once no file can be opened.
    convert = import_module(module).convert
    for codec in _CODECS:
        "".encode(codec)
    _shut_in(int(seconds))
    try:
        converted = convert(sys.stdin.buffer.read())
        if len(converted.text) > FILE_LIMIT:
            raise Unreadable(UNPACKS_TOO_LARGE)
        answer = converted._asdict()
    except Unreadable as unreadable:
        answer = {"unreadable": unreadable.what}
    json.dump(answer, sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
