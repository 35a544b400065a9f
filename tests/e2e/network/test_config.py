"""The options and keys of the network, their layers and their mistakes. Nothing here connects."""
import json
import re

import pytest

from support.toolbox import CHECKOUT

pytestmark = pytest.mark.one_user

KEYS = ("allowHosts", "resolve", "allowPorts", "publish")
EVERYTHING = {"allowHosts": ["app.test:443"], "resolve": {"app.test": "10.0.0.1"}, "allowPorts": [5432],
              "publish": [3000]}
AS_PLANNED = [["app.test:443"], ["app.test=10.0.0.1"], [5432], [3000]]


def opened(world, *options):
    plan = world.plan(*options)
    return [plan[key] for key in KEYS]


def user_config(world, config):
    world.write(world.home / ".config/cordon/config.json", json.dumps(config))


def test_every_set_in_the_manual_lists_hosts_with_their_ports(world):
    sets = set(re.findall(r"`(@[a-z]+)`", (CHECKOUT / "docs/network.md").read_text()))
    assert sets == set(re.findall(r" (@[a-z]+)", world.refuses_to_start("usage", "--allow-host", "@unknown")))
    for name in sets:
        listed = world.plan("--allow-host", name)["allowHosts"]
        assert listed and all(re.fullmatch(r"(\*\.)?[a-z0-9.-]+:(443|22)", host) for host in listed)
    assert re.search(r"\nhost: +registry.npmjs.org:443\n", world.cordon("plan", "--allow-host", "@npm").ok())


def test_options_add_to_files_and_replace_their_pins(world):
    user_config(world, EVERYTHING)
    assert opened(world) == AS_PLANNED
    assert opened(world, "--allow-host=[::1]:80", "--resolve=App.test=::1", "--allow-port=5432", "--allow-port=1",
                  "--publish=65535") == [["app.test:443", "[::1]:80"], ["app.test=::1"], [5432, 1], [3000, 65535]]


def test_a_later_choice_of_on_or_off_drops_earlier_hosts_and_ports(world):
    user_config(world, EVERYTHING)
    assert opened(world, "--net", "on") == [[]] * 4
    assert opened(world, "--net", "off") == [[], ["app.test=10.0.0.1"], [], []]
    assert opened(world, "--net", "off", "--allow-host", "new.test")[0] == ["new.test"]
    world.write(".cordon.json", '{"network": "off"}')
    assert opened(world) == [[], ["app.test=10.0.0.1"], [], []]


@pytest.mark.parametrize("config", [{"network": "on", "allowHosts": ["app.test"]},
                                    {"allowHosts": ["app.test"], "network": "on"}], ids=["before", "after"])
def test_a_list_beats_on_in_its_own_file(world, config):
    user_config(world, config)
    assert opened(world)[0] == ["app.test"] and "off, but for" in world.cordon("plan").ok()


def test_a_projects_file_opens_nothing_until_it_is_trusted(world):
    world.write(".cordon.json", json.dumps(EVERYTHING))
    assert opened(world) == [[]] * 4
    notice = world.run(["true"], quiet=False).err
    assert all(key in notice for key in KEYS) and "cordon trust" in notice
    world.cordon("trust").ok()
    assert opened(world) == AS_PLANNED
    world.write(".cordon.json", json.dumps({**EVERYTHING, "allowHosts": ["other.test"]}))
    assert opened(world) == [[]] * 4


@pytest.mark.parametrize("option, values", [
    ("--allow-host", ["", "*", "*.", "a.*.test", "*app.test", "https://app.test", "app.test/x", "app.test:",
                      "app.test:0", "app.test:65536", "app.test:90-80", "a b", "a..test", "bücher.test", "10.0.0.0/33",
                      "::/129", "10.0.0", "0x7f.1", "010.0.0.1", "[::1", "fe80::1%lo", "@npm:443", "a" * 64 + ".test",
                      "\x1b[2J"]),
    ("--resolve", ["a.test", "a.test=", "=10.0.0.1", "a.test=b.test", "*.test=10.0.0.1", "a.test=10.0.0.1:80"]),
    ("--allow-port", ["0", "65536", "-1", "http", "80-90"]), ("--publish", ["0", "8080:80"]),
])
def test_a_bad_value_is_named_and_nothing_runs(world, option, values):
    for value in values:
        message = world.cordon("run", option, value, "--", "echo", "ran").failed_with("usage")
        assert option in message and "\x1b" not in message


def test_a_bad_key_is_named_with_its_file(world):
    for key, value in [("allowHosts", "app.test"), ("allowHosts", [1]), ("allowHosts", ["http://app.test"]),
                       ("resolve", {"app.test": 1}), ("resolve", {"app.test": "x"}),
                       ("allowPorts", [0]), ("allowPorts", [1.5]), ("publish", 3000), ("publish", [1 << 32 | 80])]:
        user_config(world, {key: value})
        message = world.refuses_to_start("bad-config")
        assert key in message and "config.json" in message


def test_full_access_cannot_keep_to_a_list(world):
    message = world.refuses_to_start("rule-unenforceable", "--mode", "danger-full-access", "--allow-host", "app.test")
    assert "--allow-host" in message
