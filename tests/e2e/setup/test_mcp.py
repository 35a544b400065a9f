"""cordon setup mcp, with the real clients."""
import json
import tomllib

import pytest

from support import agents

from .common import (Lines, changes_nothing, claude, contents, load, move_program, native, refused, set_up,
                     trust_in_claude)

pytestmark = pytest.mark.one_user

FILES = {"claude": ".claude.json", "codex": ".codex/config.toml", "pi": ".pi/agent/mcp.json"}
AWKWARD = "it's a \"$dir\" \\ -x é"
THEIR_JSON = '{\n    "mcpServers": {\n        "theirs": {"command": "x"}\n    },\n    "n": 1.0\n}'
THEIR_TOML = '''# mine
model = "o3"  # the best
notes = """
[mcp_servers.cordon]
command = "cordon" \\""" """"
when = 1979-05-27 07:32:00Z
"mcp_servers.cordon" = { a.b = [ 'x', # ]
  -1.5e3, true, ], c = {} }

[mcp_servers.cordon2]
command = 'C:\\'
[[profiles . list]]
'''


def entry_of(world, client):
    path = world.home / FILES[client]
    servers = tomllib.loads(path.read_text())["mcp_servers"] if client == "codex" else load(path)["mcpServers"]
    return servers["cordon"]


def test_the_printed_entry_starts_a_server_from_anywhere(world):
    move_program(world, AWKWARD)
    world.write(world.root / "config/cordon/config.json", '{"env": {"FROM": "the config"}}')
    said = changes_nothing(world, "mcp", "--workspace", ".", env={"XDG_CONFIG_HOME": world.root / "config"})
    entry = json.loads(said)["mcpServers"]["cordon"]
    server = Lines(world, [entry["command"], *entry["args"]], cwd="/", env={"XDG_STATE_HOME": None, **entry["env"]})
    server.request(jsonrpc="2.0", method="initialize", params={
        "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}})
    answer = server.request(jsonrpc="2.0", method="tools/call",
                            params={"name": "bash", "arguments": {"command": 'echo "$PWD, $FROM"'}})
    assert f"{world.ws}, the config" in answer["result"]["content"][0]["text"]


@pytest.mark.parametrize("client, text", [
    *[(client, text) for client in FILES for text in (None, "")],
    *[(client, text) for client in ("claude", "pi") for text in (THEIR_JSON, '{"mcpServers":{}}')],
    *[("codex", text) for text in (THEIR_TOML, THEIR_TOML.replace("\n", "\r\n"), 'model = "o3"', "# end", "\n\n",
                                   'mcp_servers.theirs.command = "x"\n')],
], ids=lambda value: repr(value)[:24])
def test_the_entry_is_added_once_and_the_file_comes_back_byte_for_byte(world, client, text):
    if text is not None:
        world.write(world.home / FILES[client], text)
    before = contents(world)
    assert str(world.program) in set_up(world, "mcp", client).ok()
    entry = entry_of(world, client)
    assert (entry["command"], entry["args"]) == (str(world.program), ["mcp"])
    assert "Nothing to change" in changes_nothing(world, "mcp", client)
    assert FILES[client] in set_up(world, "mcp", client, "--remove").ok()
    assert contents(world) == before
    assert "Nothing to change" in changes_nothing(world, "mcp", client, "--remove")


@pytest.mark.parametrize("client", FILES)
def test_an_update_keeps_the_options_that_the_user_added(world, client):
    set_up(world, "mcp", client, "--net", "on").ok()
    path = world.home / FILES[client]
    path.write_text(path.read_text().replace('"mcp"', '"mcp", "--hide", ".env"'))
    program = move_program(world, AWKWARD)
    set_up(world, "mcp", client, "--net", "off", "--workspace", ".").ok()
    entry = entry_of(world, client)
    assert entry["command"] == str(program)
    assert entry["args"] == ["mcp", "--hide", ".env", "--net", "off", "--workspace", str(world.ws)]
    changes_nothing(world, "mcp", client)


def test_what_codex_added_later_outlives_the_removal(world):
    path = world.write(world.home / FILES["codex"], 'model = "o3"\n')
    set_up(world, "mcp", "codex").ok()
    later = '\n# trusted\n[projects."/a.b"]\ntrust_level = "trusted"\n'
    path.write_text(path.read_text() + later + '\n[mcp_servers."cordon".env]\nA = "1"\n')
    set_up(world, "mcp", "codex", "--remove").ok()
    assert path.read_text() == 'model = "o3"\n' + later


@pytest.mark.parametrize("client, text", [("pi", '{"mcpServers": {"cordon": {"url": "http://localhost/"}}}'),
                                          ("codex", '[mcp_servers.cordon]\ncommand = "npx"\n')])
def test_another_server_of_the_same_name_is_left_alone(world, client, text):
    world.write(world.home / FILES[client], text)
    assert "another server" in refused(world, "bad-config", "mcp", client)
    changes_nothing(world, "mcp", client, "--remove")


@pytest.mark.parametrize("line", ['a = "open', "a = bare", "[table", "a = [1 2]", "a", "a = 1 b = 2", "a = '''", "\0",
                                  "a = " + "[" * 100000], ids=lambda line: repr(line[:12]))
def test_a_file_that_is_not_toml_is_left_alone(world, line):
    world.write(world.home / FILES["codex"], f"good = 1\n{line}\n")
    assert "config.toml:2:" in refused(world, "bad-config", "mcp", "codex")


def test_servers_in_braces_are_not_added_to(world):
    world.write(world.home / FILES["codex"], 'mcp_servers = { theirs = { command = "x" } }\n')
    assert "braces" in refused(world, "bad-config", "mcp", "codex")


def test_paths_that_would_not_work_are_refused(world):
    assert "not a directory" in refused(world, "bad-workspace", "mcp", "pi", "--workspace", "absent")
    assert "as a variable" in refused(world, "bad-path", "mcp", "claude", "--workspace", ".", cwd=world.mkdir("${A}"))
    move_program(world, "${HOME}")
    assert "as a variable" in refused(world, "bad-path", "mcp", "claude")


def test_a_long_history_in_claude_codes_file_is_no_obstacle(world):
    world.write(world.home / FILES["claude"], json.dumps({"history": ["x" * 100] * 30000}))
    before = contents(world)
    set_up(world, "mcp", "claude").ok()
    assert entry_of(world, "claude")["args"] == ["mcp"]
    set_up(world, "mcp", "claude", "--remove").ok()
    assert contents(world) == before


@pytest.mark.parametrize("is_moved", [False, True])
def test_claude_code_connects(world, is_moved):
    move_program(world, AWKWARD)
    env = {"CLAUDE_CONFIG_DIR": world.root / "moved"} if is_moved else {}
    trust_in_claude(world, env.get("CLAUDE_CONFIG_DIR", world.home) / ".claude.json")
    set_up(world, "mcp", "claude", env=env).ok()
    assert "Connected" in claude(world, "mcp", "list", env=env)
    set_up(world, "mcp", "claude", "--remove", env=env).ok()
    assert "No MCP servers" in claude(world, "mcp", "list", env=env)


def test_pi_connects(world):
    move_program(world, AWKWARD)
    set_up(world, "mcp", "pi").ok()
    listed = world.host([*agents.pi(world.toolbox), "mcp", "list"], env={"PI_OFFLINE": "1"})
    assert "cordon: connected" in listed and "direct" in listed


def test_codex_runs_a_command_in_its_project_with_the_users_configuration(world):
    move_program(world, AWKWARD)
    world.write(world.root / "config/cordon/config.json", '{"env": {"FROM": "the config"}}')
    set_up(world, "mcp", "codex").ok()
    # Codex has no switch for working offline.
    codex = Lines(world, [native(world, "codex-0.177/**/bin/codex"), "app-server"],
                  under=["unshare", "--map-current-user", "--net"], env={"XDG_CONFIG_HOME": world.root / "config"})
    codex.request(method="initialize", params={"clientInfo": {"name": "test", "version": "1"}})
    thread = codex.request(method="thread/start", params={})["result"]["thread"]["id"]
    answer = codex.request(method="mcpServer/tool/call", params={
        "threadId": thread, "server": "cordon", "tool": "bash", "arguments": {"command": 'echo "$PWD, $FROM"'}})
    assert f"{world.ws}, the config" in answer["result"]["content"][0]["text"]
