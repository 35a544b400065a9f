"""What --agent opens, and what it keeps closed."""
import pytest

from support import servers
from support.world import HIDDEN, PINNED, python

LOGINS = {"claude": [".claude/.credentials.json", ".claude.json"], "codex": [".codex/auth.json"],
          "pi": [".pi/agent/auth.json", ".pi/agent/models.json"]}
SETTINGS = {
    "claude": [".claude.json", ".claude/settings.json", ".claude/CLAUDE.md", ".claude/plugins/x",
               ".claude/shell-snapshots/x.sh", ".claude/projects/p/memory/MEMORY.md", "project/CLAUDE.md",
               "project/.mcp.json"],
    "codex": [".codex/config.toml", ".codex/.env", ".codex/rules/x.rules", "project/AGENTS.md", "project/.agents/x"],
    "pi": [".pi/agent/settings.json", ".pi/agent/auth.json", ".pi/agent/bin/rg", ".pi/agent/trust.json"],
}
STATE = {"claude": ".claude/projects/p/1.jsonl", "codex": ".codex/sessions/1.jsonl", "pi": ".pi/agent/sessions/1.jsonl"}

pytestmark = pytest.mark.unprivileged
every_agent = pytest.mark.parametrize("agent", LOGINS)


def appending(path):
    return f"mkdir -p $(dirname ~/{path}); echo x >>~/{path}"


@every_agent
def test_an_agent_has_its_state_and_cannot_change_its_settings(box, agent):
    box.run(appending(STATE[agent]), "--agent", agent).ok()
    assert box.read(box.home / STATE[agent]) == "x\n"
    for path in SETTINGS[agent]:
        box.denies(appending(path), "--agent", agent)
    box.denies(appending(STATE[agent]))


@every_agent
def test_an_agent_sees_only_its_own_login(box, agent):
    logins = {box.write(box.home / path, "token", 0o600): owner for owner, paths in LOGINS.items() for path in paths}
    for path, owner in logins.items():
        if owner == agent:
            assert box.run(["cat", path], "--agent", agent).ok() == "token"
        else:
            box.denies(["cat", path], "--agent", agent, says=HIDDEN)


def test_a_login_can_be_rewritten_in_a_moved_directory(box):
    login = box.write(box.outside / "claude/.credentials.json", "old", 0o600)
    box.env["CLAUDE_CONFIG_DIR"] = login.parent
    box.run(f"printf new >{login}; chmod 600 {login}", "--agent", "claude").ok()
    assert login.read_text() == "new"


def test_state_is_no_way_to_the_settings(box):
    box.write(box.home / ".claude/settings.json", "{}")
    box.run("cd ~/.claude; mkdir -p projects todos/memory; ln -s ../settings.json todos/link", "--agent", "claude").ok()
    for command in ("echo x >todos/link", "ln -s $O debug", "ln settings.json todos/x", "ln -s ../todos projects/p"):
        box.denies(f"cd ~/.claude; {command}", "--agent", "claude", says=PINNED)
    box.denies(python("import os; os.rename('todos', 'projects/p')"), "--agent", "claude", "-w", box.ws,
               cwd=box.home / ".claude", says=PINNED)


def test_the_users_rules_and_network_setting_win(world):
    client = servers.on_loopback(world).client()
    assert world.run(client, "--agent", "pi").ok() == servers.GREETING
    assert world.run(client, "--agent", "pi", "--net", "off").code != 0
    world.denies(appending(STATE["pi"]), "--agent", "pi", "--read", "~/.pi")
    world.run(appending("project/AGENTS.md"), "--agent", "pi", "--write", "AGENTS.md").ok()


def test_what_cannot_hold_is_refused_or_named(world):
    assert "claude, codex or pi" in world.refuses_to_start("usage", "--agent", "other")
    assert "--strict" in world.refuses_to_start("usage", "--agent", "pi", "--strict")
    assert "another mode" in world.refuses_to_start("usage", "--agent", "pi", "--mode", "danger-full-access")
    world.write(world.home / ".pi/agent/auth.json", '{"mock": {"type": "oauth"}}')
    assert "needs a new login" in world.run("true", "--agent", "pi", quiet=False).err
