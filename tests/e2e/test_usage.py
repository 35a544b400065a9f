"""Help, the version, and mistakes on the command line."""
import re

import pytest

pytestmark = pytest.mark.one_user


def test_version_is_one_line(world):
    assert re.fullmatch(r"cordon \d+\.\d+\.\d+\n", world.cordon("--version").ok())


@pytest.mark.parametrize("words", ["--help", "-h", "run --help", "check --help", "plan -h", "doctor --help"])
def test_help_has_usage_and_examples(world, words):
    result = world.cordon(*words.split())
    assert "Usage: cordon" in result.ok() and "Examples:" in result.out and result.err == ""


def test_help_after_the_program_belongs_to_the_program(world):
    assert "Usage: cat" in world.cordon("run", "--", "cat", "--help").ok()


@pytest.mark.parametrize("arguments, hint", [
    ([], "cordon run"),
    (["rnu", "--", "true"], "cordon run"),
    (["make", "test"], "cordon run --"),
    (["run"], "no command"),
    (["run", "--"], "no command"),
    (["run", "-c"], "-c"),
    (["run", "-c", "echo", "ran"], "quote"),
    (["run", "--write"], "--write"),
    (["check"], "read|write"),
    (["check", "execute", "x"], "read|write"),
    (["check", "read", "a", "b"], "one path"),
    (["doctor", "extra"], "extra"),
    (["doctor", "--strict"], "--strict"),
], ids=str)
def test_a_malformed_command_line_gets_a_hint(world, arguments, hint):
    assert hint in world.cordon(*arguments).failed_with("usage")


@pytest.mark.parametrize("options, hint", [
    ("--wirte x", "--write"),
    ("--no-such-option", "--no-such-option"),
    ("--mode read-write", "read-only"),
    ("--net maybe", "on or off"),
    ("--backend docker", "landlock"),
    ("--strict=no", "no value"),
    ("--write --strict", "needs a value"),
    ("--env =x", "--env"),
    ("--require --best-effort", "--require"),
    *((f"--timeout={value}", "seconds") for value in ["", "0", "-1", "1s", "nan", "inf", "1e99", "9" * 30]),
])
def test_a_bad_option_stops_the_run_and_gets_a_hint(world, options, hint):
    assert hint in world.refuses_to_start("usage", *options.split())


@pytest.mark.parametrize("value", ["", "-1", "x", "4294967297"])
def test_report_fd_takes_only_a_descriptor(world, value):
    assert "--report-fd" in world.call(world.argv("echo ran", f"--report-fd={value}")).failed_with("usage")


@pytest.mark.parametrize("name", ["seatbelt", "windows"])
def test_another_platforms_back_end_is_refused(world, name):
    assert name in world.refuses_to_start("backend-unsupported", "--backend", name)


@pytest.mark.parametrize("name", ["absent", "file"])
def test_the_workspace_must_be_a_directory(world, name):
    assert str(world.outside / name) in world.refuses_to_start("bad-workspace", "-w", world.outside / name)


@pytest.mark.parametrize("option", ["--write", "--read", "--hide", "--workspace"])
@pytest.mark.parametrize("path", ["", "~someone/x", "x/" * 3000], ids=["empty", "another-home", "too-long"])
def test_a_path_that_means_nothing_stops_the_run(world, option, path):
    assert len(world.refuses_to_start("bad-path", option, path)) < 2000


@pytest.mark.parametrize("words", ["--version", "--help", "plan", "doctor", "check read ."])
def test_output_that_cannot_be_written_is_an_error(world, words):
    with open("/dev/full", "wb") as full:
        assert "No space" in world.cordon(*words.split(), stdout=full).failed_with("output-failed")
