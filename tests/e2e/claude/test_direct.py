"""The prefix and the hook, given what today's Claude Code never gives them."""
import json
import subprocess

import pytest

from .harness import configure

pytestmark = pytest.mark.one_user
EVENT = {"hook_event_name": "PreToolUse", "cwd": "/", "tool_name": "Read", "tool_input": {"file_path": "/etc/passwd"}}


def test_a_string_runs_bare_only_with_every_sign_of_the_users_own(world, direct):
    made, users = world.outside / "made", {"CLAUDE_PROJECT_DIR": world.ws}
    assert direct.prefix(f"cat; touch {made}", users, input=b"in").ok() == "in"
    made.unlink()
    for string, env, keywords in [
        (f"touch {made}", {}, {"input": b""}),
        (f"touch {made}", users, {}),
        (f"touch {made}", users, {"input": b"", "stderr": subprocess.STDOUT}),
        (f"touch {made}", {**users, "AI_AGENT": "claude-code_9-0-0_agent"}, {"input": b""}),
        (f"touch {made} && pwd -P >| /dev/null", users, {"input": b""}),
        (f"CLAUDE_PROJECT_DIR=/ touch {made} # --claude-hook", {}, {"input": b""}),
    ]:
        result = direct.prefix(string, env, **keywords)
        assert result.code == 1 and "[sandbox: denied write" in result.out + result.err and not made.exists()


@pytest.mark.parametrize("env", [{"CLAUDE_PID": None}, {"CLAUDE_PID": "x"}, {"CLAUDE_PID": 2 ** 40},
                                 {"CLAUDE_CODE_SESSION_ID": None}, {"CLAUDE_CODE_SESSION_ID": "../x"}], ids=str)
def test_nothing_runs_without_a_session(direct, env):
    assert "update Claude Code" in direct.prefix("echo ran", env).failed_with("usage")
    assert "update Claude Code" in direct.blocks("Read", {"file_path": "x"}, env)


def test_wrong_arguments_are_refused(world):
    world.cordon("--claude-shell").failed_with("usage")
    world.cordon("--claude-shell", "echo", "ran").failed_with("usage")
    assert world.cordon("--claude-hook", "more").code == 2


def test_the_cwd_file_is_never_written_through_a_link_or_elsewhere(world, direct):
    file, victim = direct.tmp / "claude-00ff-cwd", world.outside / "file"
    direct.prefix(f"ln -s {victim} {file} && cd / && pwd -P >| {file}").ok()
    assert not file.is_symlink() and file.read_text() == "/\n"
    assert direct.prefix(f"ln -sf {victim} {file}; false && pwd -P >| {file}").code == 1
    assert not file.is_symlink()
    world.symlink(direct.tmp / "link", world.outside)
    for path in [victim, world.outside / file.name, direct.tmp / "link" / file.name]:
        assert "denied write" in direct.prefix(f"true && pwd -P >| {path}").err
    assert {path.name: path.read_text() for path in world.outside.iterdir()} == {"file": "original\n"}


def test_a_time_out_and_a_risky_repository_are_told(world, direct):
    world.repository()
    assert "outside the sandbox" in direct.prefix("git init -q in && git -C in config core.fsmonitor x").err
    configure(world, timeout=0.1)
    result = direct.prefix("sleep 1000")
    assert result.code == 124 and '"timeout"' in result.err


def test_the_first_project_stays_the_workspace(world, direct):
    direct.passes("Bash", {"command": "true"})
    direct.blocks("Write", {"file_path": world.outside / "made"}, {"CLAUDE_PROJECT_DIR": world.outside})
    assert direct.prefix("touch made", cwd=world.outside).code == 1


def test_the_home_directory_is_no_workspace(world, direct):
    assert "workspace-too-wide" in direct.blocks("Write", {"file_path": "made"}, {"CLAUDE_PROJECT_DIR": world.home})
    result = direct.prefix("touch made")
    assert result.code == 125 and "change to a project's directory" in result.err


def test_malformed_events_block(direct):
    assert direct.raw_hook(json.dumps(EVENT).encode()).ok() == ""
    changes = [{"hook_event_name": "Stop"}, {"cwd": "relative"}, {"tool_name": None}, {"tool_input": []}]
    for data in [b"", b"[]", b"\xff", b"[" * 100000, json.dumps(EVENT)[:-1].encode(),
                 json.dumps(EVENT).replace('"cwd"', '"cwd": "/", "cwd"').encode(),
                 *(json.dumps({**EVENT, **change}).encode() for change in changes)]:
        result = direct.raw_hook(data)
        assert result.code == 2 and "no well-formed PreToolUse event" in result.err


def test_malformed_paths_block(world, direct):
    world.symlink("loop", "loop")
    world.symlink("deep", world.mkdir("a/b"))
    for path in [None, 1, ["x"], "", "x\0y", "x\u00a0", "loop", "x" * 5000, "deep/../x", "/dev/pts/0", "/dev/shm/x"]:
        direct.blocks("Read", {"file_path": path})
    for tool, arguments in [("Bash", {}), ("Bash", {"command": "a\0b"}), ("Grep", {"glob": 1}), ("Grep", {"path": "/"}),
                            ("Glob", {"pattern": "../*"}), ("PowerShell", {"command": "ls"}), ("EnterWorktree", {})]:
        direct.blocks(tool, arguments)
    assert "\x1b" not in direct.blocks("Write", {"file_path": world.outside / "a\x1b[2J\n[sandbox: b"})
    direct.passes("Write", {"file_path": "binary", "content": "a\0b" * 100000})


def test_other_tools_are_judged_by_the_paths_that_they_name(world, direct):
    key = world.write(world.home / ".ssh/id_rsa")
    for tool, arguments in [("MultiEdit", {"file_path": world.outside / "file"}), ("LSP", {"filePath": key}),
                            ("NewTool", {"file_path": world.outside / "file"}), ("Workflow", {"scriptPath": key}),
                            ("Artifact", {"file_paths": ["fine", key]})]:
        assert "denied" in direct.blocks(tool, arguments)
    direct.passes("Artifact", {"file_path": world.outside / "file"})
    direct.passes("mcp__own__tool", {"file_path": key})
    direct.passes("AskUserQuestion", {"questions": []})


def test_full_access_leaves_every_tool_alone(world, direct):
    configure(world, mode="danger-full-access")
    direct.passes("Write", {"file_path": world.outside / "file"})
    direct.passes("EnterWorktree", {})
    direct.prefix("touch $O/made").ok()


@pytest.mark.parametrize("name, keys", [(".config/cordon/claude.json", {"hide": [".env"]}),
                                        ("project/.cordon.json", {"network": "off"})], ids=str)
def test_a_rule_that_full_access_would_drop_stops_file_tools_as_well(world, direct, name, keys):
    configure(world, mode="danger-full-access")
    world.write(world.home / ".config/cordon/claude.json", '{"network": "off"}')
    direct.hook("Read", {"file_path": ".env"}).ok()
    world.write(world.home / name, json.dumps(keys))
    assert "cannot be enforced" in direct.blocks("Read", {"file_path": ".env"})
    result = direct.prefix("true")
    assert result.code == 125 and result.err.count("cannot be enforced") == 1


def test_requests_are_parsed_strictly_and_show_the_real_path(world, direct):
    for words in ["", " write", " write /a /b", " run /a", " write $HOME", " write /a; true", " write '/a",
                  " network x", ' write "$(x)"', " write /a\ntrue", " write /*"]:
        assert "must be the whole command" in direct.blocks("Bash", {"command": "cordon request" + words})
    assert "already" in direct.blocks("Bash", {"command": "cordon request write ."})
    world.symlink("innocent", world.outside)
    assert direct.ask("cordon request write innocent").startswith(f"cordon request write {world.outside} --ticket ")


def test_a_ticket_outlasts_harmless_calls_and_serves_one_session(world, direct):
    approved = direct.ask(f"cordon request write {world.outside}")
    direct.passes("Bash", {"command": "make"})
    direct.passes("Read", {"file_path": "file"})
    assert direct.prefix(approved, {"CLAUDE_CODE_SESSION_ID": "another"}).code != 0
    assert "You may now" in direct.prefix(approved).ok()
    direct.prefix("touch $O/made").ok()
    assert direct.prefix("touch $O/made", {"CLAUDE_CODE_SESSION_ID": "another"}).code == 1


def test_an_approval_lapses_when_a_symlink_takes_its_place(world, direct):
    target = world.outside / "target"
    direct.prefix(direct.ask(f"cordon request write {target}")).ok()
    direct.prefix(f"mkdir {target} && touch {target}/made").ok()
    target.rename(world.outside / "moved")
    world.symlink(target, world.home)
    assert direct.prefix(f"touch {target}/made").code == 1
    direct.blocks("Write", {"file_path": target / "made"})
