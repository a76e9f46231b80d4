"""Builds rich text, and writes it out briefly enough to read in an assertion."""

import json

_SIGILS = {"user": "@", "usergroup": "@", "channel": "#", "broadcast": "!"}


def text(words, *styles):
    return {"type": "text", "text": words} | ({"style": dict.fromkeys(styles, True)} if styles else {})


def box(kind, *elements, **fields):
    inline = [text(element) if isinstance(element, str) else element for element in elements]
    return {"type": f"rich_text_{kind}", **fields, "elements": inline}


def section(*elements):
    return box("section", *elements)


def bullets(*items, style="bullet", **fields):
    return box("list", *map(section, items), style=style, **fields)


def blocks(*boxes):
    return [{"type": "rich_text", "block_id": "typed", "elements": list(boxes)}]


def sent_blocks(world):
    return json.loads(world.slack.writes[-1].params["blocks"])


def sketch(node):
    """Plain text as it is, `{bold:word}`, `{@U1}`, `{url|label}`, and `quote[…]` for all but a section."""
    if isinstance(node, list):
        return "".join(map(sketch, node))
    kind = node["type"]
    if kind in ("rich_text", "rich_text_section"):
        return sketch(node["elements"])
    if kind == "rich_text_list":
        name = f"{node['style']}{'>' * node.get('indent', 0)}{node.get('offset', '')}"
        return f"{name}[{' | '.join(map(sketch, node['elements']))}]"
    if "elements" in node:
        return f"{node.get('language') or kind.removeprefix('rich_text_')}[{sketch(node['elements'])}]"
    style = "".join(f"{name}:" for name in sorted(node.get("style", ())))
    if kind == "text":
        return f"{{{style}{node['text']}}}" if style else node["text"]
    values = "|".join(str(value) for key, value in node.items() if key not in ("type", "style"))
    return f"{{{style}{_SIGILS.get(kind, '')}{values}}}"
