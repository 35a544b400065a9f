"""Pi's terminal interface, in tmux."""
import json

import pytest

from support.hosts import need_program
from support.waiting import wait_for
from support.world import shell

from .model import Agent
from .steps import DENIED, MORE, OPTIONS, secret

pytestmark = pytest.mark.unprivileged


class Screen:
    def __init__(self, world, setup, **keywords):
        self.world, self.tmux = world, [need_program("tmux"), "-u", "-f", "/dev/null", "-S", world.root / "tmux"]
        setup.write_settings()
        world.host([*self.tmux, "new-session", "-d", "-x", 160, "-y", 50, "exec " + shell(setup.argv())],
                   env={"SHELL": "/bin/sh", **keywords})
        self.shows("cordon: workspace-write (")

    @property
    def text(self):
        return self.world.host([*self.tmux, "capture-pane", "-p", "-J"])

    def shows(self, *texts, without=None):
        seen = []

        def is_there():
            seen[:] = [self.text]
            return all(str(text) in seen[0] for text in texts) and not (without and without in seen[0])
        try:
            wait_for(is_there, texts)
        except AssertionError as error:
            raise AssertionError(f"{error} in\n{seen[0]}") from None
        return seen[0]

    def press(self, *keys):
        self.world.host([*self.tmux, "send-keys", *keys])

    def enter(self, line):
        self.press("-l", line)
        self.shows(line)
        self.press("Enter")


def test_the_dialogs_the_shortcut_and_the_status_line(world, setup):
    config, key = setup.fs_sandbox(denyRead=["~/.ssh"]), secret(world, ".ssh/id.pub")
    setup.save(world.home / ".config/cordon/config.json", {"approvalMode": "human"})
    # A multiplexer keeps the variables of whatever started it.
    screen, agent = Screen(world, setup, CORDON_PI_PARENT=f"{world.root.name}:ended:long-ago"), Agent(setup.model)
    screen.enter("!touch $O/mine && echo made-$((1+1))")
    screen.shows("made-2")

    screen.enter("Show my key.")
    agent.start("sandbox_request", access="read", path=key)
    screen.shows(f"Path: {key}", *OPTIONS)
    screen.press(*["Down"] * 4, "Enter")
    screen.shows("The path or pattern for the rule")
    screen.press(*["BSpace"] * len("id.pub"))
    screen.enter("*.pub")
    assert "You may now read" in agent.result() and agent.tool("read", path=key) == "TOP-SECRET\n"
    assert json.loads(config.read_text())["allowRead"] == [f"{key.parent}/*.pub"]

    hidden = world.write(world.home / ".ssh/other", "one\nTOP-SECRET\n")
    for path in (hidden, world.write("text", "one\nshown-in-the-diff\n")):
        agent.tool("edit", path=path, edits=[{"oldText": "one", "newText": "two"}])
    assert "2 TOP-SECRET" not in screen.shows("Cannot read", "2 shown-in-the-diff")

    calls = [("bash", {"command": f"touch $O/{name}"}) for name in ("one", "two")]
    agent.start_all(*calls)
    assert all(DENIED in result for result in agent.results())
    agent.start_all(*[(name, {**arguments, **MORE}) for name, arguments in calls])
    first, second = ("one", "two") if "Command: touch $O/one" in screen.shows("Allow once") else ("two", "one")
    screen.press("Enter")
    screen.shows(f"Command: touch $O/{second}")
    screen.press("Escape")
    agent.results()
    assert (world.outside / first).exists() and not (world.outside / second).exists()

    screen.press("M-r")
    screen.shows("), reject-all")
    agent.say("That is all.")
    screen.shows("That is all.", without="Working")
    screen.enter("/reload")
    screen.shows("Reloaded", "), reject-all")
    screen.enter("Try again.")
    assert "reject-all mode" in agent.tool("sandbox_request", access="write", path=world.outside)
    screen.press("M-r")
    screen.shows("Reject-all is off", without="), reject-all")
    screen.enter("/permission read-only")
    screen.shows("cordon: read-only (")
    assert not agent.works("touch made")
    agent.say()
    screen.enter("/quit")
    wait_for(lambda: not world.processes(), "every process to end")
