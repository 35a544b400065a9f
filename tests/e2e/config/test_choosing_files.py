"""Which files are read: the usual ones, that of --config, or none."""
import os

import pytest

from support.world import finish

from .config_files import allows, given, project_file, save, user_file, warnings_of

pytestmark = pytest.mark.one_user
HIDE_A = '{"hide": ["a"]}'


def test_no_file_is_needed_and_none_is_made(world):
    before = world.snapshot()
    assert world.plan()["files"] == [] and warnings_of(world) == []
    assert world.snapshot() == before


def test_xdg_config_home_moves_the_users_file(world):
    user_file(world, {"hide": ["b"]})
    save(world, world.root / "xdg/cordon/config.json", HIDE_A)
    env = {"XDG_CONFIG_HOME": world.root / "xdg"}
    assert not allows(world, "read", "a", env=env) and allows(world, "read", "b", env=env)


@pytest.mark.parametrize("value", ["", "xdg", "./xdg"])
def test_an_empty_or_relative_xdg_config_home_is_not_used(world, value):
    path = user_file(world, {})
    for directory in ("xdg/cordon", "cordon"):
        save(world, f"{directory}/config.json", {"network": "on"})
    assert [file["path"] for file in world.plan(env={"XDG_CONFIG_HOME": value})["files"]] == [str(path)]


def test_the_users_file_can_be_a_symlink(world):
    world.symlink(world.home / ".config/cordon/config.json", save(world, world.home / "dots/c.json", {"network": "on"}))
    assert world.plan()["network"] == "on"


def test_a_broken_link_for_the_users_file_does_not_silently_drop_its_rules(world):
    link = world.symlink(world.home / ".config/cordon/config.json", "absent.json")
    assert str(link) in world.refuses_to_start("bad-config")


def test_config_is_read_in_place_of_the_usual_files_and_is_trusted(world):
    user_file(world, "broken")
    project_file(world, "broken")
    options = given(world, {"write": [world.outside]})
    assert world.plan(*options)["files"] == [{"format": "cordon", "trusted": True, "path": str(options[1])}]
    assert allows(world, "write", world.outside / "file", *options)


def test_naming_the_project_file_trusts_it_for_that_run_only(world):
    project_file(world, {"network": "on"})
    assert world.plan("--config", ".cordon.json")["network"] == "on"
    assert world.plan()["network"] == "off"


def test_options_beat_the_file_wherever_they_stand(world):
    options = given(world, {"mode": "workspace-write"})
    assert world.plan("--mode", "read-only", *options)["mode"] == "read-only"


def test_the_name_of_the_file_starts_at_the_working_directory(world):
    save(world, world.outside / "c.json", HIDE_A)
    assert not allows(world, "read", world.ws / "a", "-w", world.ws, "--config=c.json", cwd=world.outside)


def test_no_config_reads_nothing(world):
    user_file(world, "broken")
    project_file(world, HIDE_A)
    assert world.plan("--no-config")["files"] == [] and allows(world, "read", "a", "--no-config")


def test_config_and_no_config_exclude_each_other(world):
    assert "--no-config" in world.cordon("plan", *given(world, {}), "--no-config").failed_with("usage")


def test_a_second_config_option_does_not_silently_drop_the_first(world):
    result = world.cordon("check", *given(world, HIDE_A), *given(world, {}, "second.json"), "read", "a")
    assert result.code == 1 or "--config" in result.failed_with("usage")


@pytest.mark.parametrize("name", ["absent.json", "."])
def test_a_given_file_that_cannot_be_read_stops_the_run(world, name):
    assert str(world.ws) in world.refuses_to_start("bad-config", "--config", name)


@pytest.mark.parametrize("how", [
    f"""--config <(echo '{HIDE_A}')""",
    f"""--config /dev/stdin <<< '{HIDE_A}'""",
    f"""--config /dev/stdin < <(echo '{HIDE_A}')""",
    f"""--config /dev/fd/7 7< <(echo '{HIDE_A}')""",
])
def test_the_file_can_come_from_a_pipe(box, how):
    box.write("a", "hidden\n")
    box.write("b", "shown\n")
    assert box.host("cat a b") == "hidden\nshown\n"
    result = box.call(f'"$CORDON" run --backend {box.backend} {how} -- cat a b')
    assert (result.code, result.out) == (1, "shown\n"), str(result)


def test_a_named_pipe_is_read_to_its_end(world):
    os.mkfifo(world.root / "fifo")
    child = world.spawn([world.program, "check", "--config", world.root / "fifo", "read", "a"])
    world.host(["sh", "-c", """{ printf '{"hide"%200000s' ''; echo ': ["a"]}'; } > "$0" """, world.root / "fifo"])
    assert finish(child).code == 1


@pytest.mark.parametrize("kind", ["pipe", "directory", "device"])
def test_a_project_file_that_is_no_plain_file_is_refused_without_waiting(world, kind):
    path = world.ws / ".cordon.json"
    {"pipe": os.mkfifo, "directory": os.mkdir, "device": lambda link: link.symlink_to("/dev/zero")}[kind](path)
    assert str(path) in world.refuses_to_start("bad-config")
    assert str(path) in world.cordon("trust").failed_with("bad-config")
