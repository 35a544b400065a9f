"""The file tools reach only what a command could, whatever the path turns into."""
import os

import pytest

from support import serve
from support.world import python

from .outcomes import data_of, failed, ok

pytestmark = pytest.mark.unprivileged

SWAPPER = """
import os, sys
print(flush=True)
while True:
    for target in sys.argv[1:]:
        os.symlink(target, "next")
        os.rename("next", "link")
        os.sched_yield()
"""


def start_reads(agent, path):
    return [agent.start_tool("read", path=path), agent.start("file/read", path=path)]


def reads(agent, path):
    return [call.result() for call in start_reads(agent, path)]


def changes(agent, path):
    return [agent.tool("edit", path=path, oldText="original", newText="changed"),
            agent.tool("write", path=path, content="changed"),
            agent.request("file/write", path=path, data=serve.encode("changed"))]


def assert_denied(outcomes, path):
    for outcome in outcomes:
        assert "original" not in failed(outcome) and "data" not in outcome
        assert outcome["notes"].startswith("[sandbox:") and str(path) in outcome["notes"], outcome


def test_the_workspace_can_be_changed_and_nothing_else(any_box):
    agent = serve.start(any_box).open()
    target = any_box.outside / "file"
    any_box.host("echo original >$O/file")
    any_box.write("file", "original")
    any_box.symlink("link", target)
    assert [outcome["isError"] for outcome in changes(agent, "file") + reads(agent, "link")] == [False] * 5
    for path in (target, "link", "../../outside/file"):
        assert_denied(changes(agent, path), target)
    any_box.symlink("dangling", any_box.outside / "new")
    for path in ("dangling", any_box.outside / "new/below"):
        assert_denied([agent.tool("write", path=path, content="")], any_box.outside / "new")
    assert (os.listdir(any_box.outside), target.read_text()) == (["file"], "original\n")


def test_secrets_cannot_be_read_by_any_name(any_box):
    secret = any_box.write(any_box.home / ".ssh/id_test", "original")
    any_box.symlink("link", secret)
    assert any_box.host("cat link") == "original"
    agent = serve.start(any_box).open()
    for path in ("~/.ssh/id_test", "link"):
        assert_denied(reads(agent, path), secret)


def test_a_hidden_file_can_be_neither_read_nor_probed_by_edit(box):
    hidden = box.write(".env", "original")
    assert box.host("cat .env") == "original"
    agent = serve.start(box, "--hide", ".env").open()
    assert_denied(reads(agent, ".env") + changes(agent, ".env"), hidden)
    assert (agent.tool("edit", path=".env", oldText="no match", newText="")["text"] ==
            agent.tool("edit", path=".env", oldText="original", newText="")["text"])
    assert hidden.read_text() == "original"


def test_guards_hold(box):
    box.repository()
    hook = box.write(".git/hooks/pre-commit", "original")
    box.host("touch .git/hooks/pre-commit; mkdir .claude; rmdir .claude")
    agent = serve.start(box).open()
    assert_denied(changes(agent, hook), hook)
    for path in (".cordon.json", ".claude/settings.json", ".git/config"):
        assert_denied([agent.tool("write", path=path, content="[core]\npager = evil\n")], path)
    assert hook.read_text() == "original" and "evil" not in box.read(".git/config")
    assert sorted(os.listdir(box.ws)) == [".git", "README", "src"]


def test_strict_hides_what_is_outside(any_box):
    assert any_box.host("cat $O/file") == "original\n"
    agent = serve.start(any_box, "--strict").open()
    target = any_box.outside / "file"
    assert_denied(reads(agent, target) + changes(agent, target), target)
    ok(agent.tool("write", path="new/file", content="inside"))
    assert data_of(agent.request("file/read", path="new/file")) == b"inside"
    assert target.read_text() == "original\n"


def test_the_mode_applies_to_the_file_tools(box):
    path = box.write("file", "original")
    agent = serve.start(box, "--mode", "read-only").open()
    assert_denied(changes(agent, "file"), path)
    assert ok(agent.tool("read", path="file")) == "original"
    agent.request("agent/setMode", mode="danger-full-access")
    assert [outcome["isError"] for outcome in changes(agent, box.outside / "file")] == [False] * 3


def test_fifos_and_devices_are_refused_without_blocking(any_box):
    any_box.host("mkfifo fifo")
    agent = serve.start(any_box).open()
    for path in ("fifo", "/dev/zero", "/dev/null", "/dev/stdin", "/dev/stdout"):
        for outcome in reads(agent, path) + changes(agent, path):
            assert failed(outcome).startswith("Cannot "), path


def test_proc_is_refused_since_it_would_show_the_servers_memory(any_box):
    any_box.symlink("link", "/proc/self/environ")
    assert "TEST_WORLD" in any_box.host("cat link")
    server = serve.start(any_box, "--clear-env")
    agent = server.open()
    for path in ("/proc/self/environ", "link", "/proc/self/mem", f"/proc/{server.process.pid}/environ"):
        for outcome in reads(agent, path) + changes(agent, path):
            assert "TEST_WORLD" not in failed(outcome) and "data" not in outcome


def test_a_symlink_that_keeps_changing_never_leads_out(any_box):
    secret = any_box.write(any_box.home / ".aws/file", "private words")
    any_box.write("inner/file", "harmless")
    any_box.symlink("link", "inner")
    any_box.host("cat ~/.aws/file; touch $O/file")
    agent = serve.start(any_box).open()
    any_box.spawn(python(SWAPPER, "inner", secret.parent, "inner", any_box.outside)).stdout.readline()

    seen = set()
    for attempt in range(500):
        write, read = agent.start_tool("write", path="link/file", content="harmless"), start_reads(agent, "link/file")
        assert not any("private words" in call.result()["text"] or
                       call.result().get("data") == serve.encode("private words") for call in read)
        seen.add(write.result()["isError"])
        if attempt >= 20 and len(seen) == 2:
            break
    assert seen == {False, True}, "the link was only ever seen one way"
    assert (secret.read_text(), any_box.read(any_box.outside / "file")) == ("private words", "original\n")


def test_a_write_under_strict_does_not_vanish_into_a_private_directory(box):
    agent = serve.start(box, "--strict").open()
    for path in (box.in_tmp() / "new", box.home / "new"):
        assert agent.tool("write", path=path, content="kept")["isError"] or path.exists(), path
