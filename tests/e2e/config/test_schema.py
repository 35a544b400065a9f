"""The JSON Schema, the manual and the program describe the same format."""
import json
import re

import jsonschema
import pytest

from support.toolbox import CHECKOUT

from .config_files import given, refusal

pytestmark = pytest.mark.one_user
SCHEMA = json.loads((CHECKOUT / "docs/config.schema.json").read_text())
VALIDATOR = jsonschema.Draft7Validator(SCHEMA)

WORDS = [[], ["a"], ["a", "a"]], [None, "a", {}, [""], [1], ["a", None]]
FLAG = [True, False], [None, "true", 0, []]
DURATION = [1, 0.5, 2147483647], [None, 0, -1, "1", True, 2147483648]
NAME = ["CURRENT", "a/b"], [None, "", 1, ["a"]]
COMMAND = [None, ["a"], ["a", "", "b"]], ["a", [], [""], ["a", 1], {}]
# For each key, the good values and the bad.
VALUES = {
    "$schema": (["config.schema.json", 1], []),
    "mode": (["workspace-write", "read-only", "danger-full-access"], [None, "", "Read-Only", True, ["read-only"]]),
    **dict.fromkeys(["write", "read", "hide", "protect", "unhide", "allowSockets", "unsetEnv"], WORDS),
    **dict.fromkeys(["strict", "includeGitRoot", "clearEnv", "bestEffort", "require", "askOnConnect"], FLAG),
    **dict.fromkeys(["timeout", "autoReviewTimeoutMs", "probeTimeoutMs", "askOnConnectTimeoutMs"], DURATION),
    "allowDevices": ([[], ["/dev/null", "gpu"]], WORDS[1]),
    "limits": ([{}], [None, [], "1G", {"other": 1}]),
    **dict.fromkeys(["limits.memory", "limits.file-size"], ([1 << 30, "1G", "900m"], [None, 0, "0", "1T", 1.5, "G"])),
    **dict.fromkeys(["limits.processes", "limits.cpu"], ([100, "100"], [None, 0, -1, "1K", 1.5, ""])),
    "caches": (["private", "shared", "off"], [None, "", "on", False]),
    "network": (["on", "off", True, False], [None, "ON", 1, 0, "true"]),
    "allowHosts": ([[], ["a.test", "*.b.test:443", "10.0.0.0/8", "@npm"]], WORDS[1]),
    "resolve": ([[], {}, ["a.test=::1"], {"a.test": "127.0.0.1"}], [None, "a.test=::1", ["a.test"], {"a.test": 1}]),
    **dict.fromkeys(["allowPorts", "publish"], ([[], [1, "65535"]], [None, 80, [0], [65536], [1.5], ["http"]])),
    "env": ([{}, [], {"A": ""}, ["A", "B=", "C=d=e"]], [None, "A", {"A": 1}, {"": "a"}, {"A=": "a"}, [""], ["=a"]]),
    "backend": (["auto", "namespaces", "landlock", "seatbelt", "windows", "runner"], [None, "none", "", 0]),
    "approvalMode": (["auto-review", "human", "allow-all"], [None, "invalid", "", True]),
    "autoReview": ([{}], [None, [], "CURRENT", {"other": 1}]),
    "autoReview.model": NAME,
    "autoReview.thinkingLevel": NAME,
    "autoReview.command": COMMAND,
    "runnerCommand": COMMAND,
    "runnerFailureSignatures": ([None, ["a", "b"]], ["a", [], [""], [1], ["a\nb"], ["a\r"]]),
}
PARTNERS = {"runnerCommand": {"runnerFailureSignatures": ["a"]}, "runnerFailureSignatures": {"runnerCommand": ["a"]}}


def file_with(key, value):
    outer, _, inner = key.partition(".")
    return {outer: {inner: value} if inner else value, **(PARTNERS.get(key, {}) if value else {})}


def keys_of(schema, prefix=""):
    for key, value in schema.get("properties", {}).items():
        yield prefix + key
        yield from keys_of(value, f"{key}.")


def test_the_schema_is_valid_and_each_of_its_keys_is_tried():
    jsonschema.Draft7Validator.check_schema(SCHEMA)
    assert set(keys_of(SCHEMA)) == set(VALUES)


@pytest.mark.parametrize("key", VALUES)
def test_the_schema_and_the_program_accept_the_same_values(world, key):
    world.mkdir("a")
    wrong = []
    for is_good, values in zip((True, False), VALUES[key]):
        for content in (file_with(key, value) for value in values):
            result = world.cordon("check", *given(world, content), "read", "/usr/bin/env")
            accepted = result.code == 0
            assert accepted or result.failed_with("bad-config")
            if (VALIDATOR.is_valid(content), accepted) != (is_good, is_good):
                wrong.append((content, f"schema: {VALIDATOR.is_valid(content)}", f"program: {accepted}"))
    assert wrong == []


@pytest.mark.parametrize("content", [[], "null", {"other": 1}, {"hide": ["a"] * 10_001}], ids=range(4))
def test_both_refuse_a_file_of_another_shape(world, content):
    assert not VALIDATOR.is_valid(json.loads(content) if isinstance(content, str) else content)
    assert refusal(world, content).startswith(":1: ")


def test_the_schema_has_every_key_of_the_program():
    source = (CHECKOUT / "src/config/formats.c").read_text()

    def table(name):
        return re.findall(r'^    \{ "(.+?)"', source.split(f" {name}[] = {{")[1].split("\n};")[0], re.MULTILINE)

    names = (CHECKOUT / "src/config/limits.c").read_text().split("names[]")[1].split(";")[0]
    limits = re.findall(r'"(.+?)"', names)
    nested = [*(f"autoReview.{key}" for key in table("review_keys")), *(f"limits.{key}" for key in limits)]
    assert {*table("cordon_keys"), *nested} == set(keys_of(SCHEMA))


def test_the_manual_has_every_key_of_the_schema():
    section = (CHECKOUT / "docs/cordon-config.5.scd").read_text().split("# KEYS")[1].split("\n# ")[0]
    assert [key for key in keys_of(SCHEMA) if f"*{key.split('.')[-1]}*" not in section] == ["$schema"]


def test_the_schemas_defaults_are_the_programs(world):
    world.repository()
    defaults = {key: value["default"] for key, value in SCHEMA["properties"].items() if "default" in value}
    expected = world.plan(*given(world, {}), cwd="src")
    assert len(defaults) > 5 and world.plan(*given(world, defaults), cwd="src") == expected


def test_what_init_writes_is_valid(world):
    world.cordon("init").ok()
    world.cordon("init", "--global").ok()
    for path in (".cordon.json", world.home / ".config/cordon/config.json"):
        assert VALIDATOR.is_valid(json.loads(world.read(path)))
