"""How flags and variables change the saved settings."""

from pathlib import Path
from zoneinfo import ZoneInfo

from agy_slack.config.model import RuleEntry
from agy_slack.config.profile import Choices
from agy_slack.install.choices import Flags, choose

ENG, HR = RuleEntry("#eng", "C0ENG"), RuleEntry("#hr", "C0HR")
SAVED = Choices("confirm", {"allow": (ENG, HR), "deny": (HR,)}, ZoneInfo("UTC"), (Path("/reports"),))


def variables(**values):
    return {f"SLACK_MCP_{name}": value for name, value in values.items()}


def test_leaving_a_flag_out_keeps_its_value():
    assert choose(SAVED, Flags(rules={"allow": (), "deny": ()}), {}) == (SAVED, [])


def test_an_empty_flag_clears_its_value():
    assert choose(SAVED, Flags("", {"allow": ("",), "deny": ("",)}, "", ("",)), {}) == (Choices(), [])


def test_a_flag_replaces_its_value_and_known_names_keep_their_ids():
    chosen, _ = choose(SAVED, Flags("write", {"deny": ("#HR", "#x")}), variables(MODE="readonly"))
    assert (chosen.mode, chosen.rules["deny"]) == ("write", (HR, RuleEntry("#x")))


def test_variables_are_saved_where_nothing_is():
    chosen, _ = choose(Choices(), Flags(), variables(MODE="write", WRITE_CHANNELS="#a", TZ="UTC", UPLOAD_DIRS="/a"))
    assert chosen == Choices("write", {"write": (RuleEntry("#a"),)}, ZoneInfo("UTC"), (Path("/a"),))


def test_variables_tighten_what_is_saved():
    given = variables(MODE="readonly", ALLOW_CHANNELS="#eng", DENY_CHANNELS="#x", UPLOAD_DIRS="/reports/a")
    rules = {"allow": (ENG,), "deny": (HR, RuleEntry("#x"))}
    assert choose(SAVED, Flags(), given) == (Choices("readonly", rules, SAVED.zone, (Path("/reports/a"),)), [])


def test_variables_never_loosen_it():
    chosen, notes = choose(SAVED, Flags(), variables(MODE="write", ALLOW_CHANNELS="#eng,#x", UPLOAD_DIRS="/"))
    assert chosen == SAVED
    assert [note.fix.split()[0] for note in notes] == ["--mode", "--upload-dir", "--allow"]
