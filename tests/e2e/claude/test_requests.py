"""`cordon request`, in the real Claude Code."""
import json

import pytest

from support import servers
from support.terminal import Terminal
from support.waiting import wait_for
from support.world import shell

from .harness import SECRET, bash, configure, read, request_in, write
from .model import SUBAGENT, Model


def logged(world):
    entries = map(json.loads, world.cordon("log", "--json").ok().splitlines())
    return [(entry["requested"], entry["subject"], entry["decision"], entry["by"]) for entry in entries]


def test_an_approved_request_holds_for_that_session_only(box, claude):
    server = servers.on_loopback(box)
    target, key = box.mkdir(box.outside / "my files"), box.home / ".ssh/id_ed25519"
    box.write(box.home / ".ssh/id_other", SECRET)
    configure(box)
    claude.approves = True

    def subagent():
        (yield bash("touch $O/my\\ files/by-subagent")).ok()

    def first():
        denied = (yield bash("touch $O/my\\ files/a")).error()
        assert f"You may now write {target}." in (yield bash(request_in(denied))).ok()
        (yield bash("touch $O/my\\ files/a")).ok()
        (yield write(target / "b")).ok()
        (yield "Agent", {"description": "d", "prompt": SUBAGENT, "run_in_background": False}).ok()
        (yield bash("touch $O/beside")).error()

        (yield bash(request_in((yield read(key)).error()))).ok()
        assert SECRET in (yield read(key)).ok() and SECRET in (yield bash(f"cat {key}")).ok()
        (yield bash("cat ~/.ssh/id_other")).error()

        (yield bash(shell(server.client()))).error()
        (yield bash("cordon request network")).ok()
        assert (yield bash(shell(server.client()))).ok() == "greetings"

    def second():
        (yield bash("touch $O/my\\ files/c")).error()
        (yield read(key)).error()

    claude.run(first(), subagent=subagent())
    claude.run(second(), "--continue")
    assert sorted(path.name for path in target.iterdir()) == ["a", "b", "by-subagent"]
    assert logged(box) == [("write", str(target), "allow-session", "human"),
                           ("read", str(key), "allow-session", "human"),
                           ("connect", "the network", "allow-session", "human")]
    assert len(claude.questions) == 3 and len(list((box.root / "state/cordon/claude-1").iterdir())) == 1


@pytest.mark.one_user
@pytest.mark.parametrize("mode", ["default", "acceptEdits", "bypassPermissions", "auto", "dontAsk"])
def test_no_permission_mode_approves_in_the_users_place(world, claude, mode):
    def script():
        assert "let Claude write" in (yield bash(f"cordon request write {world.outside}")).error()
        assert "denied write" in (yield write(world.outside / "made")).error()

    claude.run(script(), mode=mode, has_user=False)
    assert not (world.outside / "made").exists() and logged(world) == []


@pytest.mark.one_user
def test_a_refused_request_cannot_be_made_good(world, claude):
    request = f"cordon request write {world.outside}"
    world.write(".claude/skills/run/SKILL.md", "---\ndescription: d\n---\n!`touch ran; $ARGUMENTS || true`\n")

    def refused():
        assert "The user said no" in (yield bash(request)).error()
        return claude.questions[-1]["input"]["command"]

    def script():
        assert "must be the whole command" in (yield bash((yield from refused()))).error()
        assert "no request was approved" in (yield bash(f"true; {(yield from refused())}")).error()
        assert "no request was approved" in (yield bash(f"true && {request}")).error()
        assert "must be the whole command" in (yield bash(f"{request} && touch $O/made")).error()
        yield "Skill", {"skill": "run", "args": (yield from refused())}
        assert (world.ws / "ran").exists()
        for path, reason in [("~", "home directory"), (".claude", "guarded"), ("~/.ssh", "secrets")]:
            assert reason in (yield bash(f"cordon request write {path}")).error()
        (yield bash("touch $O/made")).error()

    claude.run(script(), mode="bypassPermissions")
    assert len(claude.questions) == 3 and [entry[2:] for entry in logged(world)] == [("denied", "policy")] * 3


@pytest.mark.one_user
@pytest.mark.parametrize("mode", ["default", "auto"])
def test_the_terminal_shows_the_question_and_the_status_line(world, claude, mode):
    world.write(world.home / ".claude.json", json.dumps({
        "hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": ["x"], "rejected": []},
        "projects": {str(world.ws): {"hasTrustDialogAccepted": True}}}))
    status = {"statusLine": {"type": "command", "command": "cat > $O/status; echo own-status"}}

    def script():
        (yield bash(f"cordon request write {world.outside}")).ok()
        assert "already" in (yield bash(f"cordon request write {world.outside}")).error()

    model = Model(world, script())
    terminal = Terminal(world, [claude.program, "Go.", "--settings", json.dumps(status), "--permission-mode", mode,
                                "--allowedTools", "Bash(cordon:*)"],
                        env=claude.environment(model, {"TERM": "xterm"}))
    terminal.expect(r"(?s)cordon:.{,20}let.{,20}Claude.{,20}write.*proceed")
    assert logged(world) == []

    def until(condition, key=""):
        terminal.type(key)
        while terminal.read(0.2) and not condition():
            pass
        return condition()

    # A dialog ignores keys for a moment after it opens.
    wait_for(lambda: until(lambda: logged(world), "1"), "the approval")
    wait_for(lambda: until(lambda: model.is_finished or model.failure), "the script's end")
    model.check()
    wait_for(lambda: until(lambda: "own-status" in terminal.transcript), "the status line")
    terminal.type("\x15!")
    terminal.type("touch typed ~/typed")
    wait_for(lambda: until((world.ws / "typed").exists, "\r"), "the user's own command")
    wait_for(lambda: until(lambda: "(touch)" in terminal.transcript), "its denial")
    assert not (world.home / "typed").exists()
    assert "session_id" in world.read(world.outside / "status")
