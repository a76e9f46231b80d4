"""Strategies for config files in the many ways that people and programs write them."""

import json

from hypothesis import strategies as st

TRICKY = [
    "//",
    "/*",
    "*/",
    ",}",
    ",]",
    '"',
    "\\",
    "C:\\xampp\\",
    "#",
    "[x]",
    "李伟",
    "😀",
    "{",
    "=",
    "'''",
    "\u2028",
    " ",
]
strings = st.lists(st.sampled_from([*TRICKY, "a", "agy-slack"]), max_size=3).map("".join)
keys = strings.filter(lambda key: key != "agy-slack")
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.just(1.5e300) | strings,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=6,
)
newlines = st.sampled_from(["\n", "\r\n"])
boms = st.sampled_from(["", "\ufeff"])


@st.composite
def json_files(draw):
    """A file's text, and what it means."""
    document = draw(st.dictionaries(keys, values, max_size=3))
    if draw(st.booleans()):
        servers = draw(st.dictionaries(keys, values, max_size=3))
        document = dict(draw(st.permutations([*document.items(), ("mcpServers", servers)])))
    newline, unit = draw(newlines), draw(st.sampled_from(["", "  ", "    ", "\t"]))
    relaxed, ascii_only, chance = draw(st.booleans()), draw(st.booleans()), draw(st.randoms(use_true_random=False))
    comments = ['/* "x": {, */', f"/* two{newline}lines */", f' // a "note", }}{newline}', "/**/", " "]

    def noise():
        return chance.choice(comments) if relaxed and chance.random() < 0.3 else ""

    def write(value, depth):
        if not isinstance(value, dict | list):
            return json.dumps(value, ensure_ascii=ascii_only)
        if isinstance(value, dict):
            items = [f"{write(key, 0)}{noise()}: {noise()}{write(item, depth + 1)}" for key, item in value.items()]
        else:
            items = [write(item, depth + 1) for item in value]
        inner, outer = (newline + unit * (depth + 1), newline + unit * depth) if unit else ("", "")
        body = ",".join(noise() + inner + item + noise() for item in items)
        trailing = "," if items and relaxed and chance.random() < 0.5 else ""
        opening, closing = "{}" if isinstance(value, dict) else "[]"
        return opening + body + trailing + noise() + (outer if items or chance.random() < 0.3 else "") + closing

    return draw(boms) + noise() + write(document, 0) + noise() + draw(st.sampled_from(["", newline])), document


_TOML_TOP = [
    'model = "o3"  # [mcp_servers.fake]',
    "# mcp_servers = 1",
    "",
    'notes = """\n[mcp_servers.agy-slack]\ncommand = "no\\"""""',
    "raw = '''\n# not a comment\n'''",
    'list = [\n  "a]", # one\n  [1, 2],\n]',
    "odd = nan",
    "\t\"a.b = c\".d = { x = 'y}', z = [] }",
]
_TOML_SERVERS = [
    "mcp_servers = {}",
    'mcp_servers = { x = { command = "x" } } # inline',
    'mcp_servers={x.command="x",y.url="u"}',
    'mcp_servers.dotted.command = "x"',
]
_TOML_TABLES = [
    '# About the profile.\n[profiles.fast]\nmodel = "mini"',
    '[[hooks]]\nrun = "a"\n\n[[hooks]]\nrun = "b"',
    '[projects."/home/李伟/[a]"]\ntrust_level = "trusted"\n# The end.',
]
_TOML_SERVER_TABLES = [
    '[mcp_servers.a]\ncommand = "a"\n\n[mcp_servers.a.env]\nK = "v"',
    '  [ "mcp_servers" . b ] # spaced\n  command = "b"',
    '[mcp_servers]\nc = { command = "c" }',
]


@st.composite
def toml_files(draw):
    top = draw(st.lists(st.sampled_from(_TOML_TOP), unique=True, max_size=4))
    at_top = draw(st.lists(st.sampled_from(_TOML_SERVERS), max_size=1))
    tables = draw(st.lists(st.sampled_from(_TOML_TABLES + ([] if at_top else _TOML_SERVER_TABLES)), unique=True))
    text = "\n".join([*top, *at_top, *tables]) + draw(st.sampled_from(["", "\n", "\n\n"]))
    return draw(boms) + text.replace("\n", draw(newlines))
