"""Text from a repository's file, or in its path, stays text on a terminal."""
import re

import pytest

from support.terminal import Terminal

from .config_files import project_file, verdict

pytestmark = pytest.mark.one_user
# A title, a reset, a C1 control, a carriage return, a reversal and a forged line.
HOSTILE = "a\x1b]0;title\x07\x1bc\x9b2J\r\x08\x7f\u202e\ncordon: forged"
CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def assert_shown_as_text(world, *words, **keywords):
    terminal = Terminal(world, [world.program, *words], **keywords)
    terminal.wait()
    shown = terminal.transcript
    assert "title" in shown, shown
    assert not CONTROL.search(shown) and not re.search("^cordon: forged", shown, re.MULTILINE), repr(shown)
    # The terminal's transcript drops carriage returns.
    result = world.cordon(*words, **keywords)
    assert b"\r" not in result.stdout + result.stderr


@pytest.mark.parametrize("content", [
    {HOSTILE: 1},
    {"autoReview": {HOSTILE: 1}},
    {"denyRead": [], HOSTILE: 1},
    {"sandbox": {HOSTILE: 1}},
    {"hide": [HOSTILE + "["]},
    {"hide": ["~" + HOSTILE]},
    '{"title\x9b\u202e\x7f": 1, "title\x9b\u202e\x7f": 2}',
    '{"title\x9b\u202e\x1bc": 1}',
], ids=range(8))
def test_errors_and_warnings_quote_it_as_text(world, content):
    project_file(world, content)
    assert_shown_as_text(world, "run", "--", "true")


@pytest.mark.parametrize("words", [
    ["plan"], ["plan", "--json"], ["check", "write", HOSTILE], ["check", "--json", "write", HOSTILE],
    ["run", "--", "sh", "-c", 'exec 2>&-; echo > "$0"', HOSTILE],
], ids=["plan", "plan as JSON", "check", "check as JSON", "denial"])
def test_a_rule_is_shown_as_text(world, words):
    project_file(world, {"protect": [HOSTILE]})
    world.write(HOSTILE)
    assert_shown_as_text(world, *words)


def test_the_projects_path_is_shown_as_text(world):
    directory = world.mkdir(HOSTILE)
    assert_shown_as_text(world, "init", cwd=directory)
    project_file(world, {"network": "on"}, directory)
    for words in (["run", "--", "true"], ["plan"], ["trust"], ["log"], ["trust", "--revoke"]):
        assert_shown_as_text(world, *words, cwd=directory)


def test_json_keeps_the_exact_text(world):
    path = project_file(world, {"hide": [HOSTILE + "%n%s"]})
    assert verdict(world, "read", HOSTILE + "%n%s")["rule"] == f"hide {HOSTILE}%n%s in {path}"


def test_a_flood_of_unknown_keys_gives_a_few_lines(world):
    project_file(world, {"denyRead": [], **{f"key{number}": 0 for number in range(50_000)}})
    result = world.cordon("check", "read", "a")
    assert result.code == 0 and 1 <= len(result.err.splitlines()) <= 20


def test_warnings_from_outer_files_cannot_crowd_out_that_of_running_unconfined(world):
    for directory in (".", "a", "a/b"):
        world.mkdir(f"{directory}/.git")
        project_file(world, {"denyRead": [], **{f"key{number}": 0 for number in range(20)}}, directory)
    project_file(world, {"enabled": False}, "a/b/c", trusted=True)
    assert "unconfined" in world.run(["true"], cwd="a/b/c", quiet=False).err
