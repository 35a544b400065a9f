"""--env, --unset-env and --clear-env."""
import pytest

pytestmark = pytest.mark.one_user

DUMP = ["/usr/bin/env", "-0"]


def variables(output):
    entries = output.split("\0")[:-1]
    found = dict(entry.split("=", 1) for entry in entries)
    assert len(found) == len(entries), f"a name is repeated: {entries}"
    return found


def test_the_environment_is_inherited_byte_for_byte(any_box):
    env = {"EMPTY": "", "LINES": "a\nb", "BYTES": "\udcff", "EQUALS": "a=b", "odd name": "1", "API_TOKEN": "t"}
    assert any_box.run(DUMP, "--caches", "off", env=env).ok() == any_box.host(DUMP, env=env)


def test_env_sets_and_overrides_and_the_last_wins(box):
    options = ["--env", "NEW=a=b", "--env", "OLD=1", "--env=OLD=2", "--env", "EMPTY="]
    assert variables(box.run(DUMP, "--caches", "off", *options, env={"OLD": "0"}).ok()) == \
        {**variables(box.host(DUMP)), "NEW": "a=b", "OLD": "2", "EMPTY": ""}


@pytest.mark.parametrize("pattern, removed", [
    ("AWS_KEY", {"AWS_KEY"}), ("AWS_*", {"AWS_KEY", "AWS_KEY_ID"}), ("*_KEY", {"AWS_KEY", "MY_KEY"}),
    ("M?_[JK]EY", {"MY_KEY"}), ("AWS", set()),
])
def test_unset_env_removes_exactly_the_matching_names(world, pattern, removed):
    env = {"AWS_KEY": "1", "AWS_KEY_ID": "2", "MY_KEY": "3", "OTHER": "AWS_KEY"}
    inside = variables(world.run(DUMP, "--unset-env", pattern, env=env).ok())
    assert variables(world.host(DUMP, env=env)).keys() - inside.keys() == removed


def test_clear_env_keeps_only_what_env_names(box):
    options = ["--env", "KEPT", "--clear-env", "--env", "SET=1", "--env", "NEVER_SET"]
    assert variables(box.run(DUMP, *options, env={"KEPT": "k"}).ok()) == {"KEPT": "k", "SET": "1"}


def test_env_makes_an_exception_to_unset_env(world):
    inside = variables(world.run(DUMP, "--env", "A_KEY", "--unset-env", "*_KEY", env={"A_KEY": "a", "B_KEY": "b"}).ok())
    assert (inside.get("A_KEY"), inside.get("B_KEY")) == ("a", None)


def test_the_program_is_found_after_clear_env(world):
    world.write("bin/tool", "#!/bin/sh\necho found\n", mode=0o755)
    assert world.run(["tool"], "--clear-env", env={"PATH": world.ws / "bin"}).ok() == "found\n"


def test_the_program_is_looked_up_in_the_commands_path(world):
    world.write("bin/true", "#!/bin/sh\necho mine\n", mode=0o755)
    assert world.run(["true"], "--env", f"PATH={world.ws}/bin").ok() == "mine\n"


@pytest.mark.parametrize("variable", ["TMPDIR", "HOME"])
def test_setting_a_variable_for_the_command_does_not_change_the_policy(box, variable):
    box.write(box.home / ".netrc", "secret\n")
    for script in ('echo x > "$O/new"', "cat ../.netrc"):
        box.denies(script, "--env", f"{variable}={box.outside}")


def test_strict_drops_variables_that_point_into_the_real_home(box):
    inside = variables(box.run(DUMP, "--strict", env={"XDG_CACHE_HOME": box.home / ".cache", "OTHER": "1"}).ok())
    assert (inside.get("XDG_CACHE_HOME"), inside.get("OTHER")) == (None, "1")


@pytest.mark.parametrize("unset", [["HOME"], ["PATH"], ["HOME", "PATH", "XDG_STATE_HOME", "LANG"]], ids="-".join)
def test_cordon_needs_no_variable(box, unset):
    box.denies(["sh", "-c", 'echo x > new; echo x > "$O/new"'], env=dict.fromkeys(unset), may_change=["new"])
    assert box.read("new") == "x\n"
