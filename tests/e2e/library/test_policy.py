"""A policy means what the command line's options do, when it is checked and when it is run."""
import json

import pytest

pytestmark = pytest.mark.unprivileged


def verdicts(world, installed, options, *paths):
    lines = installed.call(world, "check_paths", *options, "--", *paths).ok().splitlines()
    return [(reads == "1", writes == "1", rule) for reads, writes, rule in (line.split("\t") for line in lines)]


def test_a_check_gives_the_command_lines_verdict_and_rule(world, installed):
    world.repository()
    world.symlink("link", world.outside)
    options = ["--hide=*.env", "--read=src", f"--write={world.outside}/open"]
    expected = {"README": (True, True), "a.env": (False, False), "src/main.c": (True, False),
                "link/file": (True, False), "link/open/new": (True, True), ".git/hooks/pre-commit": (True, False),
                "~/.ssh/id_test": (False, False)}
    found = verdicts(world, installed, options, *expected)
    assert [verdict[:2] for verdict in found] == list(expected.values())
    for path, (_, writes, rule) in zip(expected, found):
        answer = world.cordon("check", "--json", *options, "write", path).json()
        assert (answer["allowed"], answer["rule"]) == (writes, rule)


def test_configuration_files_apply_unless_turned_off(world, installed):
    world.write(".cordon.json", '{"hide": ["notes"]}')
    world.write("notes", "private words")
    assert not verdicts(world, installed, [], "notes")[0][0]
    assert installed.run(world, "cat notes").out == ""
    assert verdicts(world, installed, ["--no-config"], "notes")[0][0]
    assert installed.run(world, "cat notes", "--no-config").out == "private words"


def test_an_untrusted_file_widens_nothing_and_its_warning_is_in_the_report(world, installed):
    world.write(".cordon.json", json.dumps({"write": [str(world.outside)]}))
    assert not verdicts(world, installed, [], world.outside)[0][1]
    assert [event["code"] for event in installed.run(world, "true").events if event["event"] == "warning"] == ["config"]
    assert installed.call(world, "describe_run", "--", "true").err == ""


def test_the_directory_is_where_commands_and_relative_paths_start(world, installed):
    options = [f"directory={world.outside}", "--read=file"]
    found = verdicts(world, installed, options, "new", "file", world.ws / "new")
    assert [writes for _, writes, _ in found] == [True, False, False]
    run = installed.run(world, "pwd -P; touch new file $W/new", *options)
    assert run.out == f"{world.outside}\n"
    assert {denial["path"] for denial in run.denials} == {f"{world.outside}/file", f"{world.ws}/new"}


def test_values_and_arguments_are_never_taken_for_options(world, installed):
    run = installed.run(world, ["bash", "-c", 'printf "%s|" "$GIVEN" "$@"', "-", "--mode", "", "a b"],
                        "--hide=--strict", "--env=GIVEN=a=b --net on")
    assert run.out == "a=b --net on|--mode||a b|"
    assert installed.run(world, ["--help"]).status == 127


def test_bad_calls_fail_with_a_code_and_print_nothing(world, installed):
    result = installed.call(world, "bad_calls")
    assert (result.code, result.out, result.err) == (0, "", "")


@pytest.mark.parametrize("code, option", [("workspace-too-wide", "--workspace=/"), ("bad-config", "--config=bad.json"),
                                          ("bad-workspace", "--workspace=absent")])
def test_a_policy_that_cannot_be_used_fails_the_check_and_the_wait(world, installed, code, option):
    world.write("bad.json", '{"hidde": []}')
    installed.call(world, "check_paths", option, "--", "file").failed_with(code)
    installed.call(world, "describe_run", option, "--", "echo", "the command ran").failed_with(code)
