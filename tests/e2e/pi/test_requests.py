"""sandbox_request, its dialog and reject-all mode, with pi-fs-sandbox's file."""
import json

import pytest

from .steps import DENIED, MORE, OPTIONS, WRITE_OUTSIDE, secret, start_escalation, untouched

pytestmark = pytest.mark.unprivileged

DEFAULTS = {"enabled": True, "allowWrite": ["/tmp", "."], "allowRead": [], "denyWrite": [],
            "denyRead": ["~/.ssh", "~/.aws", "~/.gnupg", "~/.config/git", "~/.config/gh"]}


def ask(pi, access, path, *answers):
    pi.start("sandbox_request", access=access, path=path)
    for answer in answers:
        pi.answer(answer)
    return pi.result()


def test_the_files_rules_hold_for_bash_and_the_file_tools(world, setup):
    for name in (".ssh/id_ed25519", ".ssh/id_ed25519.pub", "notes/plan", "notes/other", ".netrc"):
        secret(world, name)
    world.write("locked/file")
    setup.fs_sandbox(allowWrite=[".", world.outside], allowRead=["~/.ssh/*.pub"], denyWrite=["locked"],
                     denyRead=["~/.ssh", "~/notes/plan"])
    tmp, pi = world.in_tmp(), setup.start()
    for path, shown in [("~/.ssh/id_ed25519", False), ("~/.ssh/id_ed25519.pub", True), ("~/notes/plan", False),
                        ("~/notes/other", True), ("~/.netrc", False)]:
        assert world.host(f"cat {path}") == "TOP-SECRET\n"
        for result in (pi.bash(f"cat {path}"), pi.tool("read", path=path)):
            assert ("TOP-SECRET" in result, "sandbox_request" in result) == (shown, not shown), path
    for path, allowed in [("made", True), (world.outside / "made", True), ("locked/file", False), (tmp / "a", False)]:
        assert pi.works(f"touch {path}") == allowed == (DENIED not in pi.tool("write", path=path, content="")), path
        world.host(f"touch {path}")
    assert pi.dialogs == []


def test_answers_for_the_session_outlast_a_reload_but_not_the_session(world, setup):
    config, key = setup.fs_sandbox(**DEFAULTS), secret(world)
    pi = setup.start()
    assert "no answer" in ask(pi, "read", key, None) and "no answer" in ask(pi, "read", key, "allow-session")
    assert pi.dialogs[0]["options"] == OPTIONS and f"Path: {key}" in pi.dialogs[0]["title"]
    assert "You may now read" in ask(pi, "read", "~/.ssh/id_ed25519", "Allow for session")
    assert "denied it" in ask(pi, "write", world.outside, "Deny for session")
    pi.reload()
    assert pi.tool("read", path=key) == pi.bash(f"cat {key}") == "TOP-SECRET\n"
    assert f"{key} (allowed for this session)" in pi.command("/fs-sandbox")
    assert "denied it for this session" in ask(pi, "write", world.outside / "file")
    start_escalation(pi)
    assert "denied that path" in pi.result() and untouched(world)

    pi.new_session()
    assert DENIED in pi.tool("read", path=key)
    assert "You may now write" in ask(pi, "write", world.outside, "Allow for session") and pi.works(WRITE_OUTSIDE)
    assert json.loads(config.read_text()) == DEFAULTS


def test_saved_answers_go_to_the_file_and_hold_in_a_new_session(world, setup):
    config, key, public = setup.fs_sandbox(**DEFAULTS), secret(world), secret(world, ".ssh/id_ed25519.pub")
    allowed, denied, edited = (world.mkdir(world.outside / name) for name in ("allowed", "denied", "edited"))
    pi = setup.start()
    ask(pi, "write", allowed, "Allow and save")
    ask(pi, "write", denied, "Deny and save")
    assert "no answer" in ask(pi, "read", public, "Edit, allow, save", None)
    ask(pi, "read", public, "Edit, allow, save", "~/.ssh/*.pub\n")
    assert pi.dialogs[-1]["prefill"] == str(public)
    ask(pi, "write", edited / "file", "Edit, deny, save", edited)
    assert json.loads(config.read_text()) == {**DEFAULTS, "allowWrite": [str(allowed), "/tmp", "."],
                                              "allowRead": ["~/.ssh/*.pub"], "denyWrite": [str(edited), str(denied)]}
    pi.new_session()
    assert pi.works(f"touch {allowed}/made; cat {public}") and not pi.works(f"cat {key}")
    assert "user's rules" in ask(pi, "write", denied)

    assert "no answer" in ask(pi, "write", world.home / "a\x1b]0;title\x07\nb\u202ec", "Edit, allow, save", None)
    assert pi.dialogs[-1]["prefill"] == ""

    pi.start("sandbox_request", access="read", path=key)
    pi.answer("Edit, allow, save")
    pi.dialog()
    pi.abort()
    assert "You may now" in ask(pi, "read", key, "Allow for session")


def test_reject_all_refuses_every_request_and_outlasts_a_reload(world, setup):
    pi = setup.start()
    pi.start("sandbox_request", access="write", path=world.outside)
    pi.dialog()
    assert "Reject-all is on" in pi.command("/fs-sandbox-reject")
    assert "reject-all mode" in pi.result()
    for renew in (pi.reload, pi.new_session):
        renew()
        assert "reject-all mode" in ask(pi, "write", world.outside)
        assert "reject-all mode" in pi.bash(WRITE_OUTSIDE) and "reject-all mode" in pi.bash(WRITE_OUTSIDE, **MORE)
        assert pi.status_line.endswith(", reject-all") and "Reject-all: on" in pi.command("/fs-sandbox")
    assert len(pi.dialogs) == 1 and setup.model.reviews == [] and untouched(world)
    assert "Reject-all is off" in pi.command("/fs-sandbox-reject") and "reject-all" not in pi.status_line
    assert "You may now" in ask(pi, "write", world.outside, "Allow for session")
