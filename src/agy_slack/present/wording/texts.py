"""Files, the hits of a file search, and the rest of a long message."""

from agy_slack.documents.content import Line
from agy_slack.errors import Hint
from agy_slack.present.clock import time_label
from agy_slack.present.outline import Document, Facts, Outline, Row, Sentence, Table, say
from agy_slack.present.wording.gaps import gap_sentences, way_on
from agy_slack.present.wording.searches import around_hits
from agy_slack.records.texts import FileContent, FileResults, FoundFile, LongText, Matches, MessageText
from agy_slack.text import count, file_size, quoted


def file_content(page: FileContent) -> Outline:
    """Even a file's link holds its name, so that is inside the fence."""
    title = ", ".join(filter(None, (f"File {page.file.id}", page.kind)))
    about = Facts([("", f"- {line}") for line in page.description.split("\n")])
    notes = [*gap_sentences(page), *(say(remark, tone="quiet") for remark in page.remarks)]
    if page.matches:
        return _matches(page, page.matches, title, about, notes)
    if page.image and page.image.is_thumbnail:
        notes.append(say("This is a thumbnail of it.", tone="quiet"))
    if page.excerpt is None:
        return [say(title, tone="title"), about, *notes]
    if not page.excerpt.total:
        return [say(title, tone="title"), about, *notes, say("It has no text.")]

    text = Document(page.excerpt.text.removesuffix("\n"), page.file.name, is_markdown=page.is_markdown)
    outline: Outline = [say(title, tone="title"), about, text, *notes]
    if page.cursor and not page.excerpt.start:
        ways = (Hint(find="TEXT"), " gives just the lines that match, and ", Hint(sort="newest"), " its end.")
        outline.append(say(*ways, tone="quiet"))
    return [*outline, *_place_in_text(page, "For what comes before: " if page.from_the_end else "To go on: ")]


def _matches(page: FileContent, matches: Matches, title: str, about: Facts, notes: list[Sentence]) -> Outline:
    found = f"{count(matches.total, 'match', 'matches')} for {quoted(matches.find)}"
    if matches.shown < matches.total:
        found = f"{matches.shown:,} of {found}" + (", from the end" if page.from_the_end else "")
    outline: Outline = [say(f"{title}: {found}", tone="title"), about]
    if matches.lines:
        outline.append(Document(_numbered(matches.lines), marked_words=(matches.find,)))
    outline += notes
    if page.read_on:
        which = "last" if page.from_the_end else "first"
        outline.append(say(f"To read on from the {which} one shown: ", Hint(cursor=page.read_on), tone="quiet"))
    return [*outline, *way_on(page, "More matches: ")]


def _numbered(lines: tuple[Line, ...]) -> str:
    """As grep does: `12:` is a match, `13-` is its context, and `--` is a gap."""
    rows = []
    for previous, line in zip((None, *lines), lines, strict=False):
        if previous and line.number > previous.number + 1:
            rows.append("--")
        rows.append(f"{line.number}{':' if line.is_match else '-'} {line.text}")
    return "\n".join(rows)


def file_results(page: FileResults) -> Outline:
    def row(found: FoundFile) -> Row:
        file = found.file
        cells = (
            found.title if found.title != file.name else "",
            found.owner.label if found.owner else "",
            time_label(found.at, page.now),
            " ".join(place.label for place in found.places),
            file.link if page.with_links else "",
        )
        return Row(file.name, file.id, tuple(filter(None, (found.kind, file_size(file.size or None)))), cells)

    columns = ("File", "Title", "From", "When", "Shared in", "Link")
    table = Table(columns, list(map(row, page.files)), needs_ids=True)
    how_to_open = say(Hint("slack_read", file="ID"), " opens one.", tone="quiet")
    return around_hits(page, len(page.files), "file", [table, how_to_open])


def message_text(page: MessageText) -> Outline:
    message = page.message
    title = say(f"{message.place.label}, {message.author.label} {message.ref}, continued", tone="title")
    return [title, Document(page.excerpt.text if page.excerpt else ""), *_place_in_text(page, "To go on: ")]


def _place_in_text(page: LongText, lead: str) -> list[Sentence]:
    excerpt = page.excerpt
    if excerpt is None or len(excerpt.text) == excerpt.total:
        return []
    characters = say(f"Characters {excerpt.start + 1:,} to {excerpt.end:,} of {excerpt.total:,}.", tone="quiet")
    return [characters, *way_on(page, lead)]
