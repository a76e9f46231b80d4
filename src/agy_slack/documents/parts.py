"""The XML parts inside a zipped document."""

import posixpath
import re
import zipfile
from collections.abc import Callable
from typing import NamedTuple
from xml.etree import ElementTree


class Rewrite(NamedTuple):
    parts: str
    """A pattern for their names."""
    pattern: bytes
    replacement: bytes | Callable[[re.Match[bytes]], bytes]
    remark: str = ""


def unpacked(package: zipfile.ZipFile, part: str) -> bytes:
    """No more than the size that the archive claims for it, which has been checked."""
    with package.open(part) as file:
        return file.read(package.getinfo(part).file_size)


def parsed(package: zipfile.ZipFile, part: str) -> ElementTree.Element:
    """A part that is absent is empty."""
    if part not in package.NameToInfo:
        return ElementTree.Element("absent")
    return ElementTree.fromstring(unpacked(package, part))


def targets(package: zipfile.ZipFile, part: str) -> dict[str, str]:
    """What a part links to, by the IDs that it uses for them."""
    folder, name = posixpath.split(part)
    links = parsed(package, f"{folder}/_rels/{name}.rels")
    return {link.get("Id", ""): link.get("Target", "") for link in links}
