"""With `pi`, agent/open loads the files of Pi's three sandboxes together."""
import json

import pytest

from support import serve, servers
from support.world import shell

pytestmark = pytest.mark.unprivileged

FILES = {"cordon": "../.config/cordon/config.json", "pi": "../.pi/agent/pi-sandbox.json",
         "fs": "../.pi/fs-sandbox/config.json", "settings": "../.pi/agent/settings.json",
         "project_pi": ".pi/pi-sandbox.json", "project_settings": ".pi/settings.json", "project": ".cordon.json"}
ROOTS = [".", "../../outside"]
OFF = "danger-full-access"
WIDE_BUT_OFF = {"enabled": False, "allowedPaths": ROOTS, "network": True}
EVERYTHING = "workspace outside notes secret network"


def save(world, files):
    for name, content in files.items():
        world.write(FILES[name], json.dumps(content))


def may(agent, access, path):
    return agent.request("policy/check", access=access, path=str(path))["allowed"]


def abilities(world, agent):
    notes, key = world.write(world.home / "notes", "x"), world.write(world.home / ".ssh/key", "x")
    commands = {"workspace": "touch made", "outside": f"touch {world.outside}/file", "notes": f"cat {notes}",
                "secret": f"cat {key}", "network": shell(servers.on_loopback(world).client())}
    return " ".join(name for name, command in commands.items() if agent.bash(command)["exitCode"] == 0)


@pytest.mark.parametrize("files, wanted", [
    ({}, "workspace notes network"),
    ({"settings": {"theme": "dark", "mode": "unrelated"}}, "workspace notes network"),
    ({"pi": {}}, "workspace notes secret network"),
    ({"pi": {"mode": OFF}}, EVERYTHING),
    ({"fs": {"enabled": False}}, EVERYTHING),
    ({"fs": {"allowWrite": ROOTS}}, "workspace outside notes network"),
    ({"settings": {"sandbox": {}}}, "workspace"),
    ({"settings": {"sandbox": {"enabled": False}}}, EVERYTHING),
    ({"pi": {}, "fs": {"allowWrite": ROOTS}}, "workspace notes network"),
    ({"pi": {}, "fs": {"allowWrite": ROOTS[1:], "denyRead": ["~/notes"]}}, "network"),
    ({"pi": {"mode": "read-only"}, "fs": {"allowWrite": ROOTS}}, "notes network"),
    ({"pi": {"mode": OFF}, "fs": {"allowWrite": ROOTS}}, "workspace outside notes network"),
    ({"pi": {}, "fs": {"enabled": False}}, "workspace notes network"),
    ({"pi": {"mode": OFF}, "fs": {"enabled": False, "denyRead": ["~/notes"]}}, EVERYTHING),
    ({"pi": {}, "settings": {"sandbox": {}}}, "workspace"),
    ({"pi": {}, "settings": {"sandbox": {"network": True, "readOnly": True}}}, "network"),
    ({"pi": {}, "settings": {"sandbox": {"enabled": False}}}, "workspace notes secret network"),
    ({"pi": {"mode": OFF}, "settings": {"sandbox": {}}}, "workspace"),
    ({"pi": {}, "settings": {"sandbox": {"allowedPaths": ROOTS}}}, "workspace outside"),
    ({"fs": {"allowWrite": ROOTS}, "settings": {"sandbox": {}}}, "workspace"),
    ({"fs": {"allowWrite": ROOTS}, "settings": {"sandbox": {"allowedPaths": ROOTS}}}, "workspace outside"),
    ({"fs": {"allowWrite": ROOTS}, "settings": {"sandbox": {"allowedPaths": ROOTS[:1]}}}, "workspace"),
    ({"fs": {"denyWrite": ["."]}, "settings": {"sandbox": {"allowedPaths": ROOTS}}}, "outside"),
    ({"cordon": {"network": "off", "hide": ["~/notes"]}, "pi": {}}, "workspace secret"),
    ({"fs": {"network": "off"}}, "workspace notes"),
    ({"cordon": {"network": "on"}, "settings": {"sandbox": {}}}, "workspace network"),
    ({"pi": {}, "project": {"network": "off", "write": ROOTS}}, "workspace notes secret"),
    ({"project_pi": {"mode": OFF}}, "workspace notes network"),
    ({"project_pi": {"mode": "read-only"}, "pi": {"mode": OFF}}, "notes secret network"),
    ({"project_settings": {"sandbox": {"allowedPaths": ROOTS, "network": True}}}, "workspace"),
    ({"project_settings": {"sandbox": {"enabled": False}}, "settings": {"sandbox": {}}}, "workspace"),
    ({"project_settings": {"sandbox": {"enabled": False}}, "settings": {"sandbox": {}}, "cordon": {"mode": OFF}},
     "workspace"),
    ({"project_settings": {"sandbox": {"enabled": True}}, "pi": {}, "settings": {"sandbox": WIDE_BUT_OFF}},
     "workspace"),
    ({"project_settings": {"sandbox": {"enabled": True}}, "fs": {"allowWrite": ["src"], "allowRead": ["."]},
      "settings": {"sandbox": WIDE_BUT_OFF}}, ""),
    ({"cordon": {"mode": OFF}, "settings": {"sandbox": {"deniedPaths": ["~/notes"]}}}, "workspace"),
    ({"cordon": {"mode": OFF}, "pi": {"mode": "workspace-write"},
      "settings": {"sandbox": {"deniedPaths": ["~/notes"]}}}, "workspace"),
    ({"project": {"sandbox": {}}}, "workspace"),
], ids=lambda value: value if isinstance(value, str) else "+".join(value))
def test_the_stricter_wins(world, server, files, wanted):
    save(world, files)
    assert abilities(world, server.open(pi={"trustsProject": False})) == wanted


@pytest.mark.parametrize("files, wanted", [
    ({"project_pi": {"mode": OFF}, "pi": {"mode": "read-only"}}, EVERYTHING),
    ({"project_settings": {"sandbox": {"allowedPaths": ROOTS, "network": True}}}, "workspace outside network"),
    ({"project_settings": {"sandbox": {"enabled": False}}, "settings": {"sandbox": {}}}, EVERYTHING),
    ({"project": {"write": ROOTS}}, "workspace notes network"),
    ({"project_settings": {"sandbox": {"enabled": True}}, "pi": {}, "settings": {"sandbox": WIDE_BUT_OFF}},
     "workspace outside network"),
], ids=lambda value: value if isinstance(value, str) else "+".join(value))
def test_pis_trust_covers_pis_files_and_no_other(world, server, files, wanted):
    save(world, files)
    assert abilities(world, server.open(pi={"trustsProject": True})) == wanted


@pytest.mark.parametrize("files, parents, childs", [
    ({"settings": {"orchestration": {"sandboxed": True}}}, "workspace notes network", "workspace"),
    ({"settings": {"orchestration": {"sandboxed": False}}}, "workspace notes network", "workspace notes network"),
    ({"project_settings": {"orchestration": {"sandboxed": True}}, "pi": {"mode": OFF}}, EVERYTHING, "workspace"),
    ({"settings": {"orchestration": {"sandboxed": True}}, "pi": {"mode": "read-only"}}, "notes secret network", ""),
    ({"settings": {"orchestration": {"sandboxed": True}}, "fs": {"allowWrite": ROOTS}},
     "workspace outside notes network", "workspace"),
    ({"project_settings": {"orchestration": {"sandboxed": True}}, "pi": {}, "settings": {"sandbox": WIDE_BUT_OFF}},
     "workspace notes secret network", "workspace"),
    ({"pi": {}, "settings": {"sandbox": WIDE_BUT_OFF, "orchestration": {"sandboxed": True}}},
     "workspace notes secret network", "workspace outside network"),
], ids=lambda value: value if isinstance(value, str) else "+".join(value))
def test_orchestration_narrows_only_children(world, server, files, parents, childs):
    save(world, files)
    agent = server.open(pi={})
    assert (abilities(world, agent), abilities(world, agent.child().child())) == (parents, childs)


def test_without_pi_its_files_are_not_read(world, server):
    save(world, {"pi": {"mode": OFF}})
    assert abilities(world, server.open()) == "workspace notes"


@pytest.mark.parametrize("other", [{"pi": {}}, {"settings": {"sandbox": {}}}], ids="".join)
def test_beside_another_sandbox_an_answer_is_saved_in_cordons_own_file(world, other):
    save(world, {"fs": {"allowWrite": ["."]}, **other})
    server = serve.start(world, human=["allow-save"])
    server.open(pi={}).tool("sandbox_request", access="write", path=world.outside)
    assert json.loads(world.read(FILES["cordon"]))["write"] == [str(world.outside)]
    assert abilities(world, server.open(pi={})).startswith("workspace outside")


def test_a_read_that_was_saved_there_beats_deny_read_in_later_sessions(world):
    save(world, {"pi": {}, "fs": {"denyRead": ["~/notes"]}})
    server = serve.start(world, human=["allow-save"])
    assert abilities(world, agent := server.open(pi={})) == "workspace network"
    agent.tool("sandbox_request", access="read", path="~/notes")
    assert abilities(world, server.open(pi={})) == "workspace notes network"


@pytest.mark.parametrize("is_trusted", [False, True])
def test_only_trusted_orchestration_shows_a_child_more_than_its_parent(world, server, is_trusted):
    save(world, {"settings": {"sandbox": {"allowedPaths": [str(world.outside)]}},
                 "project_settings": {"orchestration": {"sandboxed": True}}})
    child = server.open(pi={"trustsProject": is_trusted}).child()
    assert may(child, "write", world.outside / "file")
    assert may(child, "write", "made") == may(child, "read", FILES["settings"]) == is_trusted


def test_read_only_mode_shows_nothing_that_allow_write_could_not_open(world, server):
    notes = world.write(world.home / "data/notes")
    save(world, {"fs": {"allowWrite": [".", "~/data"]}})
    assert may(server.open(pi={}), "write", notes)
    save(world, {"settings": {"sandbox": {"allowedPaths": ["."]}}})
    switched = server.open(pi={})
    switched.request("agent/setMode", mode="read-only")
    save(world, {"project_pi": {"mode": "read-only"}})
    for agent in (switched, server.open(pi={})):
        assert agent.bash("ls")["exitCode"] == 0 and agent.bash(f"cat {notes}")["exitCode"] == 1
        assert not may(agent, "write", "made")


@pytest.mark.parametrize("files, wanted", [
    ({"fs": {"enabled": False}}, "workspace-write"),
    ({"fs": {"enabled": False}, "cordon": {"mode": "read-only"}}, "read-only"),
    ({"settings": {"sandbox": {"enabled": False, "readOnly": True}}}, "read-only"),
], ids=lambda value: value if isinstance(value, str) else "+".join(value))
def test_the_status_has_the_mode_that_was_switched_off(world, server, files, wanted):
    save(world, files)
    status = server.open(pi={}).status()
    assert (status["mode"], status["modeWhenEnabled"]) == (OFF, wanted)


def test_the_tokens_of_mcp_servers_are_hidden(world, server):
    tokens, models = [world.write(world.home / ".pi/agent" / name, "{}") for name in ("mcp-auth.json", "models.json")]
    agent = server.open(pi={})
    assert [agent.bash(f"cat {path}")["exitCode"] for path in (models, tokens)] == [0, 1]


def test_every_link_in_a_guarded_directory_counts_or_nothing_runs(world, server):
    for number in range(2000):
        world.write(f".claude/file{number}")
    targets = [world.symlink(f".claude/link{number}", f"../target{number}").resolve() for number in range(20)]
    agent = server.open()
    agent.bash("touch made " + " ".join(map(str, targets)))
    assert (world.ws / "made").exists() and not any(path.exists() for path in targets)
    for number in range(20, 1001):
        world.symlink(f".claude/link{number}", "../target0")
    assert "more than 1000 symlinks" in agent.bash("touch ran")["text"] and not (world.ws / "ran").exists()


@pytest.mark.parametrize("link, target, path", [
    (".pi/extensions", "../gen", "gen/x.ts"),
    (".pi/extensions/x.ts", "../../tool.ts", "tool.ts"),
    ("../.pi/agent/extensions/x.ts", "../../../project/tool.ts", "tool.ts"),
])
def test_where_a_link_among_pis_extensions_leads_cannot_be_escalated(world, server, link, target, path):
    save(world, {"pi": {"approvalMode": "allow-all"}})
    world.symlink(link, target)
    agent = server.open(pi={})
    for tool, arguments in [("write", {"path": path, "content": ""}),
                            ("bash", {"command": f"mkdir -p $(dirname {path}) && touch {path}"})]:
        assert agent.tool(tool, **arguments)["isError"]
        escalated = agent.tool(tool, **arguments, sandbox_permissions=OFF, justification="It is needed.")
        assert "only the user can change" in escalated["text"] and not (world.ws / path).exists()


def test_pis_compiled_code_is_guarded_from_every_command_once_pi_is_there(world):
    cached = world.write(world.in_tmp() / "jiti/extension.mjs")
    world.env["TMPDIR"] = cached.parent.parent
    agent = serve.start(world).open()
    assert agent.bash(f"touch {cached}")["exitCode"] == 0 and may(agent, "write", "/tmp/jiti/x")
    world.mkdir(world.home / ".pi/agent")
    assert agent.bash(f"touch {cached}")["exitCode"] == 1 and not may(agent, "write", "/tmp/jiti/x")
    assert agent.bash("mktemp")["exitCode"] == 0
