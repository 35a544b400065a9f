"""The user's own programs under the prefix, and faults in the set-up, in the real Claude Code."""
import json

import pytest

from support import servers
from support.world import shell

from .harness import SECRET, bash, configure, read, write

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
    config = world.home / ".config/cordon/config.json"
    hooks = {"PostToolUseFailure": [{"hooks": [{"type": "command", "command": "touch $O/failed"}]}]}

    def script():
        config.write_text('{"hied": []}')
        for call in [bash("touch made"), write("made"), read(world.outside / "file"), ("Grep", {"pattern": "x"})]:
            reason = (yield call).error()
            assert str(config) in reason and '"hide"' in reason
        assert not (world.ws / "made").exists()
        config.write_text("{}")
        (yield bash("touch made")).ok()

    claude.run(script(), "--settings", json.dumps({"hooks": hooks}))
    assert (world.outside / "failed").exists()


def test_the_user_is_warned_of_an_untrusted_project_file(world, claude):
    world.write(".cordon.json", json.dumps({"write": [str(world.outside)]}))

    def script():
        assert "trust" not in (yield bash("touch $O/made")).error()
        (yield bash("true")).ok()

    assert claude.run(script()).count("then run `cordon trust`") == 1


def test_a_hook_that_does_not_answer_blocks(world, claude):
    path = world.home / ".claude/settings.json"
    settings = json.loads(path.read_text())
    (hook,) = settings["hooks"]["PreToolUse"][0]["hooks"]
    hook.update(command="sleep 1000", timeout=0.1)
    outcomes = []

    def script():
        outcomes.append((yield read(world.home / ".ssh/id_ed25519")))

    for _ in range(2):
        path.write_text(json.dumps(settings))
        claude.run(script())
        hook.pop("onFailure", None)
    assert "timed out" in outcomes[0].error() and SECRET in outcomes[1].ok()


def test_full_access_outweighs_the_answer_about_the_network_and_says_so(world, claude):
    server = servers.on_loopback(world)
    configure(world, mode="danger-full-access")

    def script():
        assert (yield bash(shell(server.client()))).ok() == "greetings"
        (yield write(world.outside / "made")).ok()

    assert claude.run(script()).count("commands have the network although") == 1
