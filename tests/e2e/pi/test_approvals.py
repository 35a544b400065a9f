"""Escalations and directory grants, as the user decides them or nobody does."""
import json

import pytest

from .steps import DENIED, MORE, WRITE_OUTSIDE, secret, start_escalation, start_grant, took_effect, untouched

pytestmark = pytest.mark.unprivileged


def test_the_user_decides_each_escalation(world, setup):
    setup.pi_sandbox(approvalMode="human")
    pi = setup.start()
    start_escalation(pi)
    dialog = pi.answer("Allow once")
    assert dialog["options"] == ["Allow once", "Deny"]
    assert WRITE_OUTSIDE in dialog["title"] and MORE["justification"] in dialog["title"]
    assert DENIED not in pi.result() and took_effect(world)

    start_escalation(pi)
    pi.answer("Deny")
    assert pi.answer("Use the copy.")["method"] == "input"
    assert "Use the copy." in pi.result()
    for answers, says in [(["Deny", None], "the user denied it"), ([None], "no answer"), (["allow"], "no answer")]:
        start_escalation(pi)
        for answer in answers:
            pi.answer(answer)
        assert says in pi.result()

    start_escalation(pi)
    late = pi.dialog()
    pi.abort()
    pi.answer("Allow once", late)
    assert pi.works("true") and untouched(world) and setup.model.reviews == []
    decisions = [json.loads(line)["decision"] for line in world.cordon("log", "--json").ok().splitlines()]
    assert decisions[:5] == ["allowed"] + ["denied"] * 4


def test_the_dialogs_of_parallel_calls_come_one_at_a_time(world, setup):
    setup.pi_sandbox(approvalMode="human")
    pi = setup.start()
    commands = [f"touch $O/{name}" for name in "abc"]
    pi.start_all(*[("bash", {"command": command}) for command in commands])
    assert all(DENIED in result for result in pi.results())
    pi.start_all(*[("bash", {"command": command, **MORE}) for command in commands], ("bash", {"command": "true"}))
    pi.event(type="tool_execution_end", toolCallId=pi.calls[-1])
    for count in (1, 2, 3):
        dialog = pi.dialog()
        pi.command("/permission")  # This passes through cordon, behind the questions.
        assert len(pi.dialogs) == count
        pi.answer("Allow once" if "$O/b" in dialog["title"] else None, dialog)
    pi.results()
    assert sorted(path.name for path in world.outside.iterdir()) == ["b", "file"]


def test_an_approved_edit_keeps_what_the_user_wrote_meanwhile(world, setup):
    setup.pi_sandbox(approvalMode="human")
    pi, file = setup.start(), world.outside / "file"
    edit = {"path": file, "edits": [{"oldText": "original", "newText": "changed"}]}
    for meanwhile in (None, "the user's own\n"):
        assert DENIED in pi.tool("edit", **edit)
        pi.start("edit", **edit, **MORE)
        dialog = pi.dialog()
        assert f"File: {file}" in dialog["title"]
        if meanwhile:
            world.write(file, meanwhile)
        pi.answer("Allow once", dialog)
        result = pi.result()
        assert "has changed" in result and world.read(file) == meanwhile if meanwhile else took_effect(world)


def test_only_the_denied_call_escalates_and_only_once(world, setup):
    setup.pi_sandbox(approvalMode="allow-all")
    setup.fs_sandbox(denyRead=["~/notes"])
    pi = setup.start()
    assert "ignored" in pi.bash(WRITE_OUTSIDE, **MORE)
    assert "ignored" in pi.bash(WRITE_OUTSIDE + " ", **MORE) and untouched(world)
    assert "ignored" not in pi.bash(WRITE_OUTSIDE, **MORE) and took_effect(world)
    assert "ignored" in pi.bash(WRITE_OUTSIDE, **MORE) and untouched(world)
    for placeholder in (None, "null", ""):
        assert pi.bash("echo plain", sandbox_permissions=placeholder, justification=placeholder) == "plain\n"
        assert "[sandbox" not in pi.tool("write", path="made", content="", sandbox_permissions=placeholder)

    write = {"path": world.outside / "file", "content": "changed\n"}
    assert DENIED in pi.tool("write", **write)
    assert "ignored" in pi.tool("write", **{**write, "content": "other"}, **MORE) and untouched(world)
    assert "Successfully" in pi.tool("write", **write, **MORE) and took_effect(world)

    hidden = secret(world, "notes/plan")
    assert "sandbox_request" in pi.bash(f"cat {hidden}")
    assert "TOP-SECRET" not in pi.bash(f"cat {hidden}", **MORE)

    pi.command("/permission read-only")
    command = f"touch inside; {WRITE_OUTSIDE}"
    assert DENIED in pi.bash(command) and not (world.ws / "inside").exists()
    assert DENIED in pi.bash(command, **{**MORE, "sandbox_permissions": "workspace-write"})
    assert (world.ws / "inside").exists() and untouched(world) and pi.dialogs == setup.model.reviews == []


def test_a_grant_lasts_until_the_request_ends_or_the_user_speaks(world, setup):
    setup.pi_sandbox(approvalMode="allow-all")
    pi, directory = setup.start(), world.outside / "made/deep"

    def speak(kind):
        pi.rpc(kind, message="One more thing.")
        pi.say() if kind == "follow_up" else pi.bash("true")
        assert "One more thing." in str(pi.listen().messages[-1])

    for end in (pi.finish, pi.abort, lambda: speak("steer"), lambda: speak("follow_up"), pi.new_session):
        start_grant(pi, directory)
        pi.result()
        assert "Successfully" in pi.tool("write", path=directory / "a", content="") and pi.works(f"rm {directory}/a")
        assert not pi.works(WRITE_OUTSIDE) and str(directory) in pi.command("/permission")
        end()
        assert str(directory) not in pi.command("/permission") and not directory.parent.exists()

    assert "[sandbox: " in pi.tool("sandbox_grant_write", path=world.mkdir(world.root / "other"), justification="x")
    assert not pi.works("touch $O/../other/made")
    for wide in ("/", "~", world.root):
        assert DENIED in pi.bash("touch ~/made")
        assert "home directory" in pi.tool("sandbox_grant_write", path=wide, justification="x")

    start_grant(pi, directory)
    pi.result()
    assert pi.works(f"touch {directory}/kept")
    pi.finish()
    assert not pi.works(f"rm {directory}/kept") and (directory / "kept").exists()


def test_the_user_decides_a_grant_and_quitting_removes_its_directory(world, setup):
    setup.pi_sandbox(approvalMode="human")
    pi, directory = setup.start(), world.outside / "made"
    start_grant(pi, directory)
    pi.answer(None)
    assert "no answer" in pi.result() and not directory.exists()
    start_grant(pi, directory)
    assert f"Directory: {directory}" in pi.answer("Allow")["title"]
    pi.result()
    assert pi.works(f"touch {directory}/a; rm {directory}/a")
    assert pi.quit() == 0 and not directory.exists()
