"""What a harness with tools of its own needs: agent/configure, guard, inherit, file/edit and file/list."""
import json
import os

import pytest

from support import serve

from .outcomes import failed, ok

pytestmark = pytest.mark.unprivileged

MORE = {"sandbox_permissions": "danger-full-access", "justification": "The task needs it."}


def splice(agent, path, size, offset, old, new, **more):
    return agent.request("file/edit", path=path, size=size, offset=offset, old=serve.encode(old),
                         data=serve.encode(new), **more)


def test_configure_replaces_the_configuration_and_keeps_what_the_user_decided(world):
    server, other = serve.start(world, human=["allow-session"]), world.mkdir(world.root / "other")
    agent = server.open(config={"env": {"OLD": "old"}, "write": [str(other)]})
    child = agent.child()
    ok(agent.tool("sandbox_request", access="write", path=world.outside))
    ok(child.bash(f"touch {other}/made"))
    agent.request("agent/setMode", mode="workspace-write")
    agent.request("agent/setRejectAll", rejectAll=True)
    assert agent.request("agent/configure", config={"env": {"NEW": "new"}, "mode": "read-only"}) == {}
    for each in (agent, child):
        assert ok(each.bash("touch made $O/made; echo $OLD$NEW")) == "new\n"
        assert "reject-all" in failed(each.bash(f"touch {other}/made"))


def test_after_a_configure_that_failed_nothing_runs_until_one_works(world, agent):
    file, child = world.write(world.outside / "config.json", "{"), agent.child()
    files = [{"path": file, "trusted": True}]
    assert "did you mean" in agent.start("agent/configure", file=files).error().message
    ok(agent.bash("true"))
    assert agent.start("agent/configure", files=files).error().data["code"] == "bad-config"
    for each in (agent, child):
        assert str(file) in failed(each.bash("touch made")) and not (world.ws / "made").exists()
    assert agent.status()["error"]["code"] == "bad-config"
    world.write(file, json.dumps({"mode": "read-only"}))
    agent.request("agent/configure", files=files)
    assert child.bash("true")["mode"] == "read-only"


def test_a_guard_holds_in_a_writable_tree_whether_or_not_it_exists(box):
    present, absent = box.write("code/main", "code").parent, box.ws / "cache/deep"
    commands = ["echo >code/main", "touch code/new", "mv code moved", "ln -s code cache", "mkdir -p cache/deep"]
    server = serve.start(box)
    agent = server.open(guard=[present, absent], config={"approvalMode": "allow-all"})
    for command in commands:
        assert "[sandbox: denied" in failed(agent.child().bash(command)), command
    for more in ({}, MORE):
        assert "own configuration" in failed(agent.tool("write", path="code/main", content="", **more))
    assert ok(agent.bash("touch made; cat code/main")) == "code" and not absent.exists()

    agent.request("agent/configure")
    for command in commands:
        ok(agent.bash(f"rm -rf cache; {command}"))
    for bad in ("relative", 1):
        assert "absolute paths" in server.start("agent/open", guard=[bad]).error().message
    assert server.start("agent/open", parent=agent.id, guard=[present]).error().code == -32602


def test_inherit_stands_for_the_servers_environment_and_is_filtered_like_it(world):
    server = serve.start(world, env={"SERVERS": "servers"})
    inherit = {"PATH": os.defpath, "KEPT": "kept", "DROPPED": "dropped", "SET": "inherited"}

    def seen(config, **params):
        command = {"command": "echo $SERVERS $KEPT $DROPPED $SET"}
        return ok(server.open(config=config).request("tool/call", name="bash", arguments=command, **params)).split()
    assert seen({}) == ["servers"]
    assert seen({}, inherit=inherit) == ["kept", "dropped", "inherited"]
    assert seen({"unsetEnv": ["DROPPED"], "env": {"SET": "set"}}, inherit=inherit) == ["kept", "set"]
    assert seen({"clearEnv": True}, inherit=inherit, env={"SET": "added"}) == ["added"]
    for bad in ({"A": 1}, {"A=B": ""}, []):
        with pytest.raises(serve.RpcError, match="inherit"):
            seen({}, inherit=bad)


def test_file_edit_replaces_bytes_only_if_they_are_as_the_harness_read_them(world, agent):
    file = world.write("file", b"a\xff\0cd", 0o751)
    for size, offset, old in [(4, 1, b"\xff"), (5, 2, b"\xff"), (5, 6, ""), (5, 4, "de"), (5, 2 ** 62, "")]:
        assert "has changed" in failed(splice(agent, "file", size, offset, old, "x"))
    assert file.read_bytes() == b"a\xff\0cd"
    for size, offset, old, new, wanted in [(5, 1, b"\xff\0", "123", b"a123cd"), (6, 6, "", "!", b"a123cd!"),
                                           (7, 0, "a123cd!", "", b""), (0, 0, "", "new", b"new")]:
        ok(splice(agent, "file", size, offset, old, new))
        assert file.read_bytes() == wanted
    assert file.stat().st_mode & 0o777 == 0o751
    assert "No such file" in failed(splice(agent, "absent", 0, 0, "", "x")) and not (world.ws / "absent").exists()
    assert "base64" in agent.start("file/edit", path="file", size=3, offset=0, old="?", data="").error().message


def test_file_edit_is_confined_and_escalates_only_as_the_same_edit(box):
    agent, file = serve.start(box).open(config={"approvalMode": "allow-all"}), box.outside / "file"
    assert "[sandbox: denied write" in failed(splice(agent, file, 9, 0, "orig", "marg"))
    failed(splice(agent, file, 9, 0, "orig", "term", **MORE))
    assert file.read_text() == "original\n"
    ok(splice(agent, file, 9, 0, "orig", "marg", **MORE))
    assert file.read_text() == "marginal\n"


def test_file_list_marks_directories_and_refuses_hidden_ones(box):
    for name in ("dir/file", ".dot", "new\nline", "../.ssh/key"):
        box.write(name)
    for name, target in [("to-dir", "dir"), ("dangling", "nowhere"), ("to-keys", "../.ssh")]:
        box.symlink(f"links/{name}", f"../{target}")
    agent = serve.start(box).open()
    listing = agent.request("file/list", path=".")
    assert (sorted(listing["entries"]), listing["more"]) == ([".dot", "dir/", "links/", "new\nline"], False)
    assert {"dangling", "to-dir/"} < set(agent.request("file/list", path=".", cwd="links")["entries"])
    assert agent.request("file/list", path="dir/file")["entries"] is None
    assert "No such file" in failed(agent.request("file/list", path="absent"))
    for path in (box.home / ".ssh", "links/to-keys"):
        outcome = agent.request("file/list", path=path)
        assert "sandbox_request" in failed(outcome) and "entries" not in outcome
    agent.request("agent/setMode", mode="danger-full-access")
    assert agent.request("file/list", path="links/to-keys")["entries"] == ["key"]


def test_file_list_says_when_a_directory_is_too_large(world, agent):
    file = world.write("file")
    names = {f"{number:0250}" for number in range(8500)}
    for name in names:
        os.link(file, world.ws / name)
    listing = agent.request("file/list", path=".")
    assert listing["more"] and len(listing["entries"]) > 8000 and set(listing["entries"]) < {*names, "file"}
