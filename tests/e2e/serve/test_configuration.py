"""What agent/open loads, and what agent/status and policy/check say of it."""
import json

import pytest

from support import hosts, serve

from .outcomes import failed, ok

pytestmark = pytest.mark.unprivileged


def save(world, path, **settings):
    return world.write(path, json.dumps(settings))


def may_write(agent, path):
    return agent.request("policy/check", access="write", path=path)["allowed"]


def test_each_layer_beats_those_before_it(world):
    layers = ["user", "first", "second", "project", "config", "option"]
    env = {layer: {f"V{index}": layer for index in range(start, 6)} for start, layer in enumerate(layers)}
    user = save(world, world.home / ".config/cordon/config.json", env=env["user"])
    files = [save(world, world.outside / name, env=env[name]) for name in ("first", "second")]
    project = save(world, ".cordon.json", env=env["project"])
    world.cordon("trust").ok()
    agent = serve.start(world, "--env", "V5=option").open(files=[{"path": path, "trusted": True} for path in files],
                                                          config={"env": env["config"]})
    assert ok(agent.bash("echo $V0 $V1 $V2 $V3 $V4 $V5")).split() == layers
    assert agent.status()["files"][:4] == [{"path": str(path), "format": "cordon", "trusted": True}
                                           for path in (user, *files, project)]


def test_the_status_lists_only_real_files(server):
    assert server.open(config={"hide": ["notes"]}, files=[{"path": "absent.json"}]).status()["files"] == []


def test_a_file_only_narrows_until_it_is_trusted(world, server):
    path = save(world, world.home / "extra.json", write=[str(world.outside)], protect=["notes"])
    agent = server.open(files=[{"path": path}])
    assert (may_write(agent, world.outside), may_write(agent, "notes")) == (False, False)
    assert not agent.status()["files"][0]["trusted"] and "write" in agent.status()["warnings"][0]
    assert may_write(server.open(files=[{"path": path, "trusted": True}]), world.outside)
    world.cordon("trust", path).ok()
    assert may_write(server.open(files=[{"path": path}]), world.outside)


def test_a_file_may_have_another_format(world, server):
    path = save(world, world.home / "other.json", denyWrite=[str(world.ws / "notes")])
    agent = server.open(files=[{"path": path, "trusted": True}])
    assert agent.status()["files"][0]["format"] == "pi-fs-sandbox"
    assert not may_write(agent, "notes")


def test_no_call_can_change_a_listed_file_or_make_an_absent_one(box):
    present, absent = save(box, "present.json"), box.ws / "absent.json"
    server = serve.start(box)
    plain, agent = server.open(), server.open(files=[{"path": path, "trusted": True} for path in (present, absent)])
    for path in (present, absent):
        failed(agent.bash(f"echo changed >{path}"))
        failed(agent.tool("write", path=path, content="changed"))
    assert present.read_text() == "{}" and not absent.exists()
    ok(plain.bash("echo changed | tee present.json absent.json"))


def test_files_are_read_once_for_each_agent(world, server, agent):
    save(world, ".cordon.json", protect=["notes"])
    assert may_write(agent, "notes") and may_write(agent.child(), "notes")
    assert not may_write(server.open(), "notes")


def test_a_failed_open_has_a_stable_code_and_the_next_one_works(world, server):
    broken = world.write("broken.json", "{\n\n]")
    for params, code, says in [({"config": {"hidde": []}}, "bad-config", '"hide"'),
                               ({"config": {"mode": 3}}, "bad-config", "mode"),
                               ({"files": [{"path": broken}]}, "bad-config", f"{broken}:3")]:
        error = server.start("agent/open", **params).error()
        assert (error.code, error.data) == (-32000, {"code": code}) and says in error.message
    assert ok(server.open().bash("echo open")) == "open\n"


def test_a_workspace_must_be_a_directory(world, server):
    for path in (world.ws / "absent", world.outside / "file"):
        error = server.start("agent/open", workspace=path).error()
        assert (error.code, error.data) == (-32000, {"code": "bad-workspace"})
        world.cordon("mcp", "--workspace", path).failed_with("bad-workspace")


def test_a_misspelt_parameter_does_not_drop_its_rules_silently(server):
    for params, says in [({"conifg": {}}, '"config"'), ({"files": ["a.json"]}, "path"), ({"files": [{}]}, "path")]:
        error = server.start("agent/open", **params).error()
        assert error.code == -32602 and says in error.message


def test_the_status_tells_what_is_in_force(box):
    agent = serve.start(box, "--hide", "notes").open()
    status = agent.status()
    (rule,) = status.pop("rules")
    assert (rule["level"], rule["path"]) == ("hide", "notes") and rule["source"]
    assert status == {"agent": agent.id, "workspace": str(box.ws), "mode": "workspace-write", "modeSource": "default",
                      "approvalMode": "auto-review", "rejectAll": False, "grants": [], "files": [], "warnings": [],
                      "allowHosts": [], "resolve": [], "allowPorts": [], "publish": [], "hostGrants": [],
                      "askOnConnect": False,
                      "isolation": "none", "backend": box.backend, "network": "off", "lost": agent.bash("true")["lost"]}


def test_the_status_says_where_the_mode_came_from(world, server):
    assert serve.start(world, "--mode", "read-only").open().status()["modeSource"] == "--mode"
    path = save(world, ".cordon.json", mode="read-only")
    agent = server.open(config={"network": "on", "approvalMode": "human"})
    expected = {"mode": "read-only", "modeSource": str(path), "network": "on", "approvalMode": "human"}
    assert expected.items() <= agent.status().items()
    agent.request("agent/setMode", mode="workspace-write")
    assert {"mode": "workspace-write", "modeSource": "switched"}.items() <= agent.status().items()


def test_a_workspace_that_is_too_wide_is_mended_by_a_change_of_mode(world, server):
    agent = server.open(workspace=world.home)
    assert agent.status()["error"]["code"] == agent.bash("true")["error"]["code"] == "workspace-too-wide"
    assert agent.start("policy/check", access="read", path=".").error().data == {"code": "workspace-too-wide"}
    agent.request("agent/setMode", mode="read-only")
    assert "error" not in agent.status() and ok(agent.bash("pwd")) == f"{world.home}\n"


def test_nothing_runs_without_a_back_end(world):
    agent = serve.start(world, under=hosts.failing(world, *hosts.CONTAINER, *hosts.NO_LANDLOCK)).open()
    assert agent.status()["error"]["code"] == "no-backend" and "backend" not in agent.status()
    for outcome in (agent.bash("touch made"), agent.tool("write", path="made", content="")):
        assert outcome["error"]["code"] == "no-backend" and outcome["error"]["message"] in failed(outcome)
        assert "exitCode" not in outcome and "mode" not in outcome
    assert list(world.ws.iterdir()) == []


def test_the_user_hears_of_each_loss_once(world):
    server = serve.start(world, "--no-supervisor")
    agent = server.open()
    assert [ok(agent.bash("echo hi")) for _ in range(2)] == ["hi\n"] * 2
    (notice,) = server.notified("notice")
    assert notice["agent"] == agent.id and "denial-records" in notice["message"]


def test_a_check_resolves_the_path_and_names_the_rule_and_the_grant(world, agent):
    world.symlink("inner/link", world.outside)
    assert agent.request("policy/check", access="write", path="link/file", cwd="inner") == {
        "allowed": False, "path": f"{world.outside}/file", "rule": "default", "grant": str(world.outside)}
    assert agent.request("policy/check", access="read", path="inner/link/file")["allowed"]
    assert not agent.request("policy/check", access="read", path="~/.ssh/id_test")["allowed"]
    guard = agent.request("policy/check", access="write", path=".cordon.json")
    assert not guard["allowed"] and "grant" not in guard
