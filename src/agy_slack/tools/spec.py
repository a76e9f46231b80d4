"""What a tool is. The terminal's `--help` imports this, so it stays light."""

from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

Arguments = Mapping[str, str | int | bool]


class Param(NamedTuple):
    name: str
    help: str
    """For people: the terminal's help and the reference."""
    hint: str = ""
    """For the model, which pays for every word in every conversation. Empty where the name says enough."""
    type: Literal["string", "boolean", "integer"] = "string"
    choices: tuple[str, ...] = ()
    names: Literal["channel", "person"] | None = None
    """What completion offers."""
    max_length: int = 2000
    many: bool = False
    """A list with commas."""
    verbatim: bool = False
    """The user's own text, whose spaces matter."""

    def schema(self) -> dict[str, object]:
        schema = {"type": self.type, "enum": list(self.choices), "description": self.hint}
        return {key: value for key, value in schema.items() if value}


class Tool(NamedTuple):
    name: str
    summary: str
    """One line for people."""
    description: str
    """For the model."""
    handler: str
    """`module:function` in this package, imported when first called. The session itself runs the doctor."""
    params: tuple[Param, ...] = ()
    required: tuple[str, ...] = ()
    positional: tuple[str, ...] = ()
    """The parameters that the terminal takes without a flag."""
    examples: tuple[str, ...] = ()
    read_scopes: tuple[str, ...] = ()
    write_scopes: tuple[str, ...] = ()
    reads_when: Callable[[Arguments], bool] | None = None
    """For a writing tool that can also just look."""
    reader: str = ""
    """Its handler for those calls."""
    destructive: bool = False
    idempotent: bool = True

    @property
    def read_only(self) -> bool:
        return not self.write_scopes

    @property
    def command(self) -> str:
        return self.name.removeprefix("slack_").replace("_", "-")

    def writes(self, arguments: Arguments) -> bool:
        return not self.read_only and not (self.reads_when and self.reads_when(arguments))

    def schema(self) -> dict[str, object]:
        schema: dict[str, object] = {"type": "object", "properties": {p.name: p.schema() for p in self.params}}
        return schema | {"required": list(self.required)} if self.required else schema
