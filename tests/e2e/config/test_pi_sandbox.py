"""The format of pi-sandbox.json and the older sandbox.json."""
import pytest

from support import servers

from .config_files import FULL_ACCESS, SECRET, allows, assert_access, given, refusal, save, warnings_of

pytestmark = pytest.mark.one_user
NAME = "pi-sandbox.json"
DEFAULTS = {"mode": "workspace-write", "includeGitRoot": True, "approvalMode": "auto-review",
            "autoReview": {"model": "CURRENT", "thinkingLevel": "CURRENT"}, "autoReviewTimeoutMs": 90000,
            "runnerCommand": None, "runnerFailureSignatures": None, "probeTimeoutMs": 5000}


@pytest.mark.parametrize("path, content, expected", [
    ("anywhere/pi-sandbox.json", {}, "pi-sandbox"),
    (".pi/sandbox.json", {}, "pi-sandbox"),
    ("../.pi/agent/sandbox.json", {}, "pi-sandbox"),
    ("moved-agent/sandbox.json", {}, "pi-sandbox"),
    ("anywhere/sandbox.json", {"image": {}}, "pi-sandbox"),
    ("anywhere/sandbox.json", DEFAULTS, "cordon"),
    ("agent/sandbox.json", {}, "cordon"),
    (".pi/other.json", DEFAULTS, "cordon"),
    ("my-pi-sandbox.json", {}, "cordon"),
])
def test_the_format_is_known_by_the_files_name(world, path, content, expected):
    plan = world.plan("--config", save(world, path, content), env={"PI_CODING_AGENT_DIR": world.ws / "moved-agent"})
    assert (plan["files"][0]["format"], plan["network"]) == (expected, "on" if expected == "pi-sandbox" else "off")


def test_the_defaults_show_everything_and_open_the_repository_and_tmp(box):
    box.repository()
    shared = box.in_tmp() / "f"
    options = given(box, DEFAULTS, NAME)
    assert_access(box, {"README": "rw", shared: "rw", box.outside / "file": "r", SECRET: "r", "~/.ssh/id": "r",
                        ".git/config": "r"}, *options, cwd="src")
    assert box.run(servers.on_loopback(box).client(), *options).ok() == servers.GREETING
    assert warnings_of(box, *options) == []


def test_include_git_root_false_takes_only_the_repository_away(box):
    box.repository()
    assert_access(box, {"README": "r", "src/main.c": "rw", box.in_tmp() / "f": "rw"},
                  *given(box, {"includeGitRoot": False}, NAME), cwd="src")


def test_read_only_shows_everything_and_opens_nothing(box):
    assert_access(box, {"a": "r", box.in_tmp() / "f": "r", SECRET: "r"}, *given(box, {"mode": "read-only"}, NAME))


def test_full_access_confines_nothing(world):
    assert_access(world, {world.outside / "file": "rw"}, *given(world, {"mode": FULL_ACCESS}, NAME))


def test_options_still_restrict(world):
    options = [*given(world, {}, NAME), "--net", "off", "--hide", "~/.aws"]
    assert world.plan(*options)["network"] == "off" and not allows(world, "read", SECRET, *options)


@pytest.mark.parametrize("mode", ["readonly", "", None, 1, [FULL_ACCESS]], ids=repr)
def test_a_bad_mode_warns_and_falls_back(world, mode):
    options = given(world, {"mode": mode}, NAME)
    (warning,) = warnings_of(world, *options)
    assert warning.startswith(f'{options[1]}:1: "mode"') and warning.endswith("workspace-write")
    assert world.plan(*options)["mode"] == "workspace-write"


@pytest.mark.parametrize("content, key", [
    ({"approvalMode": "always"}, "approvalMode"),
    ({"approvalMode": None}, "approvalMode"),
    ({"autoReviewTimeoutMs": 0}, "autoReviewTimeoutMs"),
    ({"autoReviewTimeoutMs": "90000"}, "autoReviewTimeoutMs"),
    ({"autoReview": "CURRENT"}, "autoReview"),
    ({"autoReview": {"model": 5}}, "model"),
], ids=str)
def test_a_bad_approval_setting_warns_of_refusals_and_commands_still_run_confined(world, content, key):
    options = given(world, content, NAME)
    (warning,) = warnings_of(world, *options)
    assert f'"{key}"' in warning and "refused" in warning
    assert not allows(world, "write", world.outside / "file", *options)


def test_container_keys_are_ignored_with_a_warning_each_and_the_file_is_kept(world):
    content = ('{"mode": "read-only",\n"image": {"name": "x"},\n'
               f'"runtime": {{"mounts": [{{"source": "{world.outside}"}}]}},\n"host": {{"commands": ["git"]}}}}')
    options = given(world, content, "sandbox.json")
    warnings = warnings_of(world, *options)
    assert len(warnings) == 3
    for line, (key, warning) in enumerate(zip(["image", "runtime", "host"], warnings), 2):
        assert warning.startswith(f'{options[1]}:{line}: "{key}"') and "ignored" in warning
    assert world.plan(*options)["mode"] == "read-only" and options[1].read_text() == content


def test_an_unknown_key_warns_with_the_nearest(world):
    (warning,) = warnings_of(world, *given(world, {"aprovalMode": "human"}, NAME))
    assert '"aprovalMode"' in warning and '"approvalMode"' in warning


@pytest.mark.parametrize("other", [{"hide": ["a"]}, {"denyRead": ["a"]}, {"sandbox": {"deniedPaths": ["a"]}}], ids=str)
def test_the_rules_of_another_format_are_refused_rather_than_dropped(world, other):
    assert "different format" in refusal(world, {"mode": "read-only", **other}, NAME)


@pytest.mark.parametrize("content", [
    {"runnerCommand": ["env"]},
    {"runnerFailureSignatures": ["fatal"]},
    {"runnerCommand": ["env"], "runnerFailureSignatures": []},
    {"runnerCommand": ["env"], "runnerFailureSignatures": [""]},
    {"runnerCommand": ["env"], "runnerFailureSignatures": ["two\nlines"]},
], ids=str)
def test_a_runner_needs_signatures_of_one_line_each(world, content):
    assert "runnerFailureSignatures" in refusal(world, content, NAME)
