"""The user's own programs under the prefix, and faults in the set-up, in the real Claude Code."""
import json

import pytest

from .harness import bash, read, write

pytestmark = pytest.mark.one_user


@pytest.mark.parametrize("env", [{}, {"AI_AGENT": "another"}, {"CLAUDE_PROJECT_DIR": "/"}], ids=str)
def test_the_users_hooks_run_unconfined_and_commands_do_not(world, claude, env):
    veto = {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny",
                                   "permissionDecisionReason": "my own veto"}}
    vetoer = {"type": "command", "command": f"echo '{json.dumps(veto)}'"}
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": "cat > $O/start"}]}],
             "PreToolUse": [{"matcher": "Write", "hooks": [vetoer]}]}

    def script():
        assert "my own veto" in (yield write("made")).error()
        assert "denied write" in (yield bash("touch $O/made")).error()

    claude.run(script(), "--settings", json.dumps({"hooks": hooks}), env=env)
    assert json.loads(world.read(world.outside / "start"))["hook_event_name"] == "SessionStart"


def test_the_users_mcp_server_runs_unconfined(world, claude):
    server = {"command": str(world.program), "args": ["mcp", "--no-config", "--workspace", str(world.outside)]}

    def script():
        (yield "mcp__own__write", {"path": "made", "content": "by the server"}).ok()
        assert "denied write" in (yield bash("touch $O/made")).error()

    claude.run(script(), "--mcp-config", json.dumps({"mcpServers": {"own": server}}), tools="Bash,mcp__own")
    assert world.read(world.outside / "made") == "by the server"


def test_a_project_that_blanks_the_prefix_gets_no_commands(world, claude):
    world.write(".claude/settings.json", json.dumps({"env": {"CLAUDE_CODE_SHELL_PREFIX": ""}}))

    def script():
        assert "remove it from the project's .claude settings" in (yield bash("touch $O/made")).error()
        assert "denied write" in (yield write(world.outside / "made")).error()

    claude.run(script())
    assert not (world.outside / "made").exists()


def test_a_broken_configuration_stops_commands_and_file_tools_until_it_is_mended(world, claude):
    config = world.write(world.home / ".config/cordon/config.json", '{"hied": []}')
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": "touch $O/started"}]}]}

    def script():
        for call in [bash("touch made"), write("made"), read(world.outside / "file"), ("Grep", {"pattern": "x"})]:
            reason = (yield call).error()
            assert str(config) in reason and '"hide"' in reason
        assert not (world.ws / "made").exists()
        config.write_text("{}")
        (yield bash("touch made")).ok()

    claude.run(script(), "--settings", json.dumps({"hooks": hooks}))
    assert (world.outside / "started").exists()


def test_the_user_is_warned_of_an_untrusted_project_file(world, claude):
    world.write(".cordon.json", json.dumps({"write": [str(world.outside)]}))

    def script():
        assert "trust" not in (yield bash("touch $O/made")).error()
        (yield bash("true")).ok()

    assert claude.run(script()).count("then run `cordon trust`") == 1
