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
EVERYTHING = "workspace outside notes secret network"


def save(world, files):
    for name, content in files.items():
        world.write(FILES[name], json.dumps(content))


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
    ({"cordon": {"network": "on"}, "settings": {"sandbox": {}}}, "workspace network"),
    ({"pi": {}, "project": {"network": "off", "write": ROOTS}}, "workspace notes secret"),
    ({"project_pi": {"mode": OFF}}, "workspace notes network"),
    ({"project_pi": {"mode": "read-only"}, "pi": {"mode": OFF}}, "notes secret network"),
    ({"project_settings": {"sandbox": {"allowedPaths": ROOTS, "network": True}}}, "workspace"),
    ({"project_settings": {"sandbox": {"enabled": False}}, "settings": {"sandbox": {}}}, "workspace"),
], ids=lambda value: value if isinstance(value, str) else "+".join(value))
def test_the_stricter_wins(world, server, files, wanted):
    save(world, files)
    assert abilities(world, server.open(pi={"trustsProject": False})) == wanted


@pytest.mark.parametrize("files, wanted", [
    ({"project_pi": {"mode": OFF}, "pi": {"mode": "read-only"}}, EVERYTHING),
    ({"project_settings": {"sandbox": {"allowedPaths": ROOTS, "network": True}}}, "workspace outside network"),
    ({"project_settings": {"sandbox": {"enabled": False}}, "settings": {"sandbox": {}}}, EVERYTHING),
    ({"project": {"write": ROOTS}}, "workspace notes network"),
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
