"""Turns what happens when an entry is started into checks, for `install` and `doctor` alike."""

import json
import socket
import subprocess
import time
from contextlib import suppress
from dataclasses import replace
from typing import Literal
from urllib.parse import urlsplit

from agy_slack.config import credentials, vault
from agy_slack.config.model import Settings
from agy_slack.errors import Problem
from agy_slack.install.config_file import ConfigFile
from agy_slack.install.entry import DEFAULT_PORT, Http, Stdio, launch_of, server_name
from agy_slack.install.probe import NotListening, Proof, probe, started
from agy_slack.models import Check
from agy_slack.text import count, one_line, redact
from agy_slack.wire import Json


class Prover:
    """Starts each distinct entry once, however many clients have it."""

    def __init__(self, settings: Settings, *, slack_works: bool, installed_command: tuple[str, ...] = ()) -> None:
        """During an install, `installed_command` starts a short-lived server for an HTTP entry that has none."""
        self._settings, self._slack_works, self._command = settings, slack_works, installed_command
        # An install has done its part even so.
        self._if_unreadable: Literal["warn", "fail"] = "warn" if installed_command else "fail"
        self._outcomes: list[tuple[Stdio | Http, Proof | Problem]] = []
        self.needs_serving: str | None = None
        """The command that the person must keep running."""

    def keyring_is_out_of_reach(self) -> bool:
        proofs = (outcome for _, outcome in self._outcomes if isinstance(outcome, Proof))
        return any(proof.is_error and vault.OUT_OF_REACH in proof.whoami for proof in proofs)

    def check(self, file: ConfigFile, entry: Json) -> list[Check]:
        checks = [self._start(file, entry)]
        if unreadable := file.unreadable_by_client():
            what = f"{file.path} has {' and '.join(unreadable)}, so {file.client.title} cannot read it."
            checks.append(Check(file.client.title, self._if_unreadable, what, "Remove that from the file."))
        if entry.get("disabled") is True or entry.get("enabled") is False:
            fix = f"Switch it on in the client, or in {file.path}."
            checks.append(Check(file.client.title, "warn", "The entry is switched off.", fix))
        if redact(text := json.dumps(entry, default=str)) != text:
            login = self._settings.command("login")
            fix = f"Run `{login}`, then delete the token from the entry, and its backups in {file.backup.parent}."
            checks.append(Check(file.client.title, "warn", f"{file.path} holds a Slack token.", fix))
        return checks

    def _start(self, file: ConfigFile, entry: Json) -> Check:
        title = file.client.title
        reinstall = f"Run `{self._settings.command('install', '--client', file.client.name)}`"
        reinstall += "." if file.user_level else " with --workspace."
        try:
            launch = launch_of(file.client, entry)
        except Problem as problem:
            return Check(title, "fail", f"{file.path}: {problem.what}", reinstall)
        outcome = next((outcome for tried, outcome in self._outcomes if tried == launch), None)
        if outcome is None:
            outcome = self._attempt(launch)
            self._outcomes.append((launch, outcome))

        name = server_name(self._settings)
        if isinstance(outcome, Problem):
            fix = f"Check `{self._serve_command(launch)}`." if isinstance(launch, Http) else reinstall
            return Check(title, "fail", f"{name} in {file.path}: {outcome.what}", outcome.fix or fix)
        served = f"{name} {'answers' if isinstance(launch, Http) else 'starts'} with {count(outcome.tools, 'tool')}."
        if outcome.is_error and not self._slack_works:
            return Check(title, "warn", f"{served} It cannot use Slack yet: {one_line(outcome.whoami, 400)}")
        if outcome.is_error:
            fix = f"Clients may not pass on your shell's variables. {reinstall}"
            return Check(title, "fail", f"{served} But slack_whoami fails: {one_line(outcome.whoami, 400)}", fix)
        first_line = outcome.whoami.partition("\n")[0]
        if not first_line:
            return Check(title, "ok", f"{served} It was not tried on Slack, since slack_whoami is not among them.")
        if isinstance(launch, Http) and ("(demo)" in first_line) != self._settings.demo:
            fix = f"Stop that server, and start `{self._serve_command(launch)}`."
            return Check(title, "fail", f"{launch.url} serves another workspace: {one_line(first_line)}", fix)
        return Check(title, "ok", f"{served} {one_line(first_line)}")

    def _attempt(self, launch: Stdio | Http) -> Proof | Problem:
        try:
            try:
                return probe(launch)
            except NotListening as problem:
                if not isinstance(launch, Http) or not launch.url.startswith("http://"):
                    raise
                if not self._command:
                    raise NotListening(problem.what, f"Start `{self._serve_command(launch)}`.") from None
                self.needs_serving = self._serve_command(launch)
                return self._probe_stand_in(launch)
        except Problem as problem:
            return problem

    def _probe_stand_in(self, launch: Http) -> Proof:
        program, *arguments = (*self._command, *_serve_words(launch), *self._settings.selection_flags)
        server = Stdio(program, tuple(arguments))
        if key := launch.headers.get("Authorization"):
            server = replace(server, env={credentials.KEY_VARIABLE: key.removeprefix("Bearer ")})
        url = urlsplit(launch.url)
        with started(server, subprocess.DEVNULL) as process:
            while process.poll() is None:
                with suppress(OSError), socket.create_connection((url.hostname, url.port or 80), timeout=1):
                    break
                time.sleep(0.05)
            return probe(launch)

    def _serve_command(self, launch: Http) -> str:
        return self._settings.command(*_serve_words(launch))


def _serve_words(launch: Http) -> list[str]:
    words = ["serve", "--http"]
    with suppress(ValueError):
        url = urlsplit(launch.url)
        if url.scheme == "http" and url.hostname not in (None, "127.0.0.1", "localhost"):
            words += ["--host", str(url.hostname)]
        if url.scheme == "http" and url.port != DEFAULT_PORT:
            words += ["--port", str(url.port or 80)]
    return words
