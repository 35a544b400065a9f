"""A mistake stops the run, and the message leads to it."""
import json

import pytest

from .config_files import FULL_ACCESS, given, project_file, refusal, user_file

pytestmark = pytest.mark.one_user


@pytest.mark.parametrize("typed, meant", [
    ("hid", "hide"), ("Hide", "hide"), ("hide ", "hide"), ("wrtie", "write"), ("protected", "protect"),
    ("net", "network"), ("approval_mode", "approvalMode"), ("allowSocket", "allowSockets"), ("unset-env", "unsetEnv"),
])
def test_an_unknown_key_is_named_with_its_line_and_the_nearest_key(world, typed, meant):
    message = refusal(world, f'{{\n"env": {{"{typed}": "a"}},\n// "{typed}":\n"{typed}": []\n}}')
    assert message == f':4: unknown key "{typed}"; did you mean "{meant}"?'


def test_a_nested_key_is_found_in_its_own_object(world):
    message = refusal(world, '{"mode": "read-only",\n"autoReview": {\n"mode": "a/b"}}')
    assert message == ':3: unknown key "mode"; did you mean "model"?'


@pytest.mark.parametrize("typed, meant", [("denyread", "denyRead"), ("allowWrites", "allowWrite"),
                                          ("sandbx", "sandbox")])
def test_a_misspelt_key_of_another_format_is_led_to_that_key(world, typed, meant):
    assert f'did you mean "{meant}"' in refusal(world, {typed: []})


@pytest.mark.parametrize("text, key", [
    ('{"hide": ["a"],\n"hide": ["b"]\n}', "hide"),
    ('{"hide": ["a"],\n"\\u0068ide": []\n}', "ide"),
    ('{"autoReview": {"model": "a",\n"model": "b"}\n}', "model"),
    ('{"denyRead": ["a"],\n"denyRead": []\n}', "denyRead"),
    ('{"sandbox": {"deniedPaths": ["a"],\n"deniedPaths": []}\n}', "deniedPaths"),
])
def test_a_repeated_key_is_refused(world, text, key):
    message = refusal(world, text)
    assert message.startswith(":2: duplicate") and key in message


@pytest.mark.parametrize("key, value, advice", [
    ("mode", "readonly", '"read-only"'), ("hide", "a", "a list"), ("write", [["a"]], "a list"),
    ("strict", "true", "true or false"), ("network", "none", '"off"'), ("timeout", "5s", "seconds"),
    ("backend", "bwrap", '"landlock"'), ("approvalMode", "ask", '"human"'), ("env", "A=b", "NAME"),
    ("autoReview", [], "an object"), ("denyRead", "a", "a list"), ("enabled", "false", "true or false"),
    ("sandbox", True, "an object"),
], ids=str)
def test_a_bad_value_is_named_with_its_line_and_what_to_give(world, key, value, advice):
    message = refusal(world, f'{{\n\n"{key}": {json.dumps(value)}\n}}')
    assert message.startswith(f':3: "{key}"') and advice in message


@pytest.mark.parametrize("text", [
    '{"hide": ["a"]\n"read": []}', '{\n"hide": ["a" "b"]}', '{\nhide: []}', "{\n'hide': []}", '{\n"hide": [,]}',
    '{\n"hide": ["a",,]}', '{\n,}', '{}\n{}', '{}\n,', '{\n"hide": ["a"', '{\n"hide": ["C:\\users"]}', '{\n# note\n}',
    '{\n/* open\n}', '\n["a"]', '\nnull', '{\n"strict": True}', '{\n"timeout": 1e999}', '{\n"hide": ["a\\u0000b"]}',
], ids=repr)
def test_bad_syntax_is_refused_with_its_line(world, text):
    assert refusal(world, text).startswith(":2: ")


@pytest.mark.parametrize("first, second", [({"hide": []}, {"denyRead": []}), ({"mode": "read-only"}, {"sandbox": {}}),
                                           ({"denyRead": []}, {"sandbox": {}})], ids=str)
def test_keys_of_two_formats_are_refused(world, first, second):
    message = refusal(world, {**first, **second})
    assert all(f'"{key}"' in message for key in [*first, *second]) and "different formats" in message


@pytest.mark.parametrize("write", [user_file, project_file])
def test_every_command_refuses_a_mistake_in_a_usual_file(world, write):
    path = write(world, {"write": "a"})
    for words in (["run", "--best-effort", "--quiet", "--", "echo"], ["-c", "echo"], ["plan"], ["check", "read", "a"]):
        assert world.cordon(*words).failed_with("bad-config").startswith(f"{path}:1: ")


@pytest.mark.parametrize("content", [
    {"hide": ["a["]}, {"hide": ["~nobody/a"]}, {"hide": ["loop/a"]}, {"allowSockets": ["absent"]},
    {"mode": FULL_ACCESS, "hide": ["a"]}, {"mode": FULL_ACCESS, "network": "off"},
    {"mode": FULL_ACCESS, "strict": True}, {"runnerCommand": ["env"], "runnerFailureSignatures": ["fatal"]},
], ids=str)
def test_a_value_that_fails_later_still_names_its_file(world, content):
    world.symlink("loop", "loop")
    options = given(world, content)
    result = world.run(["echo", "ran"], *options)
    assert str(options[1]) in result.failed_with(result.one("error")["code"])


def test_a_runner_without_signatures_is_traced_to_the_file_that_sets_it(world):
    path = user_file(world, {"runnerCommand": ["env"]})
    project_file(world, {})
    assert str(path) in world.refuses_to_start("bad-config")


def test_a_long_unknown_key_leaves_room_for_the_advice(world):
    assert "did you mean" in refusal(world, {"k" * 100_000: 1})
