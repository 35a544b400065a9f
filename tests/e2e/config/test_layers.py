"""The user's file, then the project's, then the options: a later value wins, and lists add up."""
import pytest

from .config_files import (FULL_ACCESS, allows, assert_access, environment_of, given, make_files, project_file,
                           user_file)

pytestmark = pytest.mark.one_user


def test_the_rules_of_all_layers_add_up(box):
    for name in ("user", "project", "option"):
        box.mkdir(box.outside / name)
    user_file(box, {"write": [box.outside / "user"], "hide": ["a"]})
    project_file(box, {"write": [box.outside / "project"], "hide": ["b"], "read": ["kept"]}, trusted=True)
    expected = {box.outside / name / "f": "rw" for name in ("user", "project", "option")}
    assert_access(box, {**expected, box.outside / "file": "r", "a": "", "b": "", "c": "", "kept": "r", "free": "rw"},
                  "--write", box.outside / "option", "--hide", "c")


def test_an_empty_list_takes_no_earlier_rule_away(world):
    user_file(world, {"hide": ["a"]})
    project_file(world, {"hide": []}, trusted=True)
    assert not allows(world, "read", "a")


@pytest.mark.parametrize("key, option, first, second", [
    ("mode", "--mode", "read-only", "workspace-write"),
    ("mode", "--mode", "workspace-write", "read-only"),
    ("network", "--net", "on", "off"),
    ("network", "--net", "off", "on"),
])
def test_a_later_value_replaces_an_earlier_one(world, key, option, first, second):
    user_file(world, {key: first})
    assert world.plan()[key] == first
    project_file(world, {key: second}, trusted=True)
    assert world.plan()[key] == second
    assert world.plan(option, first)[key] == first


def test_a_later_file_leaves_the_keys_that_it_does_not_set(world):
    user_file(world, {"mode": "read-only", "network": True, "strict": True})
    project_file(world, {"strict": False}, trusted=True)
    plan = world.plan()
    assert (plan["mode"], plan["network"], plan["strict"]) == ("read-only", "on", False)


def test_between_layers_the_most_specific_rule_wins(world):
    user_file(world, {"hide": ["data"], "write": ["data/out"]})
    assert allows(world, "write", "data/out/f", "--read", "data/shown")
    assert allows(world, "read", "data/shown/f", "--read", "data/shown")
    assert not allows(world, "read", "data/f", "--write", "data")


def test_variables_add_up_and_the_latest_value_wins(world):
    user_file(world, {"env": {"A": "user", "B": "user", "C": "user"}, "unsetEnv": ["X_*"]})
    project_file(world, {"env": ["B=project", "C=project"], "unsetEnv": ["Y"]}, trusted=True)
    found = environment_of(world, "--env", "C=option", "--unset-env", "Z", env=dict.fromkeys(["X_1", "Y", "Z", "K"], 1))
    assert [found.get(name) for name in ("A", "B", "C", "K")] == ["user", "project", "option", "1"]
    assert not {"X_1", "Y", "Z"} & set(found)


def test_the_project_is_every_enclosing_repository_and_then_the_workspace(world):
    for directory in (".", "plain/inner"):
        world.repository(directory)
    paths = [project_file(world, {}, directory) for directory in (".", "plain", "plain/inner", "plain/inner/src")]
    project_file(world, {}, world.home)
    project_file(world, {}, "plain/inner/src/below")
    first = user_file(world, {})
    listed = [file["path"] for file in world.plan(cwd="plain/inner/src")["files"]]
    assert listed == [str(path) for path in (first, paths[0], paths[2], paths[3])]


def test_an_inner_project_file_beats_an_outer_one(world):
    world.repository()
    project_file(world, {"network": "off", "hide": ["README"]}, trusted=True)
    project_file(world, {"network": "on"}, "src", trusted=True)
    assert world.plan(cwd="src")["network"] == "on"
    assert not allows(world, "read", "../README", cwd="src")


def test_not_widening_to_the_repository_sheds_none_of_its_rules(world):
    world.repository()
    project_file(world, {"hide": ["README"]})
    assert not allows(world, "read", "../README", "--no-git-root", cwd="src")


def test_the_project_file_is_the_workspaces_wherever_cordon_starts(world):
    project_file(world, {"hide": ["a"]})
    project_file(world, {"hide": [world.ws / "b"]}, world.outside)
    assert not allows(world, "read", world.ws / "a", "-w", world.ws, cwd=world.outside)
    assert allows(world, "read", world.ws / "b", "-w", world.ws, cwd=world.outside)


def test_each_layer_has_its_own_start_for_relative_paths(world):
    world.repository()
    world.mkdir("src/cwd")
    user_file(world, {"hide": ["user"]})
    project_file(world, {"hide": ["project"]})
    rules = world.plan("-w", "..", "--hide", "option", cwd="src/cwd")["rules"]
    hidden = {rule["path"] for rule in rules if rule["level"] == "hide" and rule["path"].startswith(str(world.ws))}
    assert hidden == {str(world.ws / path) for path in ("src/user", "project", "src/cwd/option")}


def test_relative_paths_in_a_given_file_start_at_the_workspace(world):
    options = [*given(world, {"hide": ["a"]}), "-w", world.ws]
    assert not allows(world, "read", world.ws / "a", *options, cwd=world.outside)
    assert allows(world, "read", "a", *options, cwd=world.outside)


@pytest.mark.parametrize("path", ["..", "../..", "../project/..", "../**", "../*"])
def test_a_relative_path_cannot_make_the_home_directory_writable(world, path):
    assert path in world.refuses_to_start("workspace-too-wide", *given(world, {"write": [path]}))


def test_the_home_directory_can_be_opened_by_name(world):
    assert allows(world, "write", "~/new", *given(world, {"write": ["~"]}))


@pytest.mark.parametrize("layer", ["project", "option"])
def test_full_access_sets_earlier_restrictions_aside(world, layer):
    make_files(world, "a")
    user_file(world, {"hide": ["a"], "read": [world.outside], "strict": True, "network": "off"})
    if layer == "project":
        project_file(world, {"mode": FULL_ACCESS}, trusted=True)
    result = world.run('cat a; echo x > "$O/new"', *(["--mode", FULL_ACCESS] if layer == "option" else []))
    assert (result.ok(), result.one("start")["mode"]) == ("content\n", FULL_ACCESS)


@pytest.mark.parametrize("restriction", [{"hide": ["a"]}, {"read": ["a"]}, {"protect": ["a"]}, {"strict": True},
                                         {"network": "off"}], ids=str)
def test_full_access_is_refused_with_a_restriction_of_the_same_or_a_later_layer(world, restriction):
    world.refuses_to_start("rule-unenforceable", *given(world, {"mode": FULL_ACCESS, **restriction}))
    user_file(world, {"mode": FULL_ACCESS})
    world.run(["true"]).ok()
    project_file(world, restriction)
    world.refuses_to_start("rule-unenforceable")


@pytest.mark.parametrize("option", [["--hide", "a"], ["--strict"], ["--net", "off"]], ids=str)
def test_full_access_from_a_file_is_refused_with_a_restricting_option(world, option):
    user_file(world, {"strict": True, "network": "off"})
    project_file(world, {"mode": FULL_ACCESS}, trusted=True)
    assert option[0] in world.refuses_to_start("rule-unenforceable", *option)


def test_restrictions_return_when_a_later_layer_ends_full_access(box):
    user_file(box, {"hide": ["a"]})
    project_file(box, {"mode": FULL_ACCESS}, trusted=True)
    assert_access(box, {"a": "", "b": "rw", box.outside / "file": "r"}, "--mode", "workspace-write")
