"""--write, --read and --hide on plain paths."""
import itertools
from pathlib import Path

import pytest

from support.world import HIDDEN, PINNED, python


def in_every_order(*rules):
    return [[word for rule in order for word in rule] for order in itertools.permutations(rules)]


def test_write_opens_one_directory_and_all_beneath_it(any_box):
    granted = any_box.mkdir(any_box.outside / "out")
    any_box.mkdir(any_box.outside / "output")
    any_box.run('mkdir -p "$O/out/a/b"; echo x > "$O/out/a/b/new"', "--write", granted).ok()
    assert any_box.read(granted / "a/b/new") == "x\n"
    any_box.denies('echo x > "$O/output/new"', "--write", granted)
    any_box.denies('echo x > "$O/new"', "--write", granted)


def test_write_on_a_file_opens_only_that_file(any_box):
    rule = ["--write", any_box.outside / "file"]
    any_box.run('echo more >> "$O/file"', *rule).ok()
    assert any_box.read(any_box.outside / "file") == "original\nmore\n"
    any_box.denies('echo x > "$O/file.tmp"', *rule)


def test_write_can_name_a_directory_that_does_not_exist_yet(box):
    rule = ["--write", box.outside / "new"]
    box.run(["true"], *rule).ok()
    assert not (box.outside / "new").exists()
    box.run('mkdir -p "$O/new/d"; echo x > "$O/new/d/f"', *rule).ok()
    assert box.read(box.outside / "new/d/f") == "x\n"
    box.denies('echo x > "$O/other"', *rule)


def test_write_can_name_a_file_that_does_not_exist_yet(box):
    box.run('echo x > "$O/new"; echo y >> "$O/new"', "--write", box.outside / "new").ok()
    assert box.read(box.outside / "new") == "x\ny\n"


@pytest.mark.parametrize("spelling", ["~/cache", "../cache", "../cache/", "./../project/../cache//.", "{home}//cache"])
def test_every_spelling_names_the_same_directory(box, spelling):
    box.mkdir(box.home / "cache")
    box.run("echo x > ~/cache/new", "--write", spelling.format(home=box.home)).ok()
    assert box.read(box.home / "cache/new") == "x\n"


def test_relative_rules_start_at_the_working_directory(box):
    box.write("sub/data", "inner\n")
    box.write("data", "outer\n")
    options = ["--workspace", box.ws, "--hide", "data"]
    box.denies("cat data", *options, cwd="sub")
    assert box.run("cat ../data", *options, cwd="sub").ok() == "outer\n"


@pytest.mark.parametrize("name", ["a b", "new\nline", "\udcff", "-dash", "a,b:c=d", "[id]"])
def test_rules_take_awkward_names(box, name):
    path = box.write(box.outside / name / "f", "secret\n")
    box.denies(["cat", path], "--hide", path.parent, says=HIDDEN)
    box.run(["rm", path], "--write", path.parent).ok()
    assert not path.exists()


@pytest.mark.parametrize("script", [
    "echo x >> kept/file", "echo x > kept/new", "rm -f kept/file", "chmod 600 kept/file", "mv kept moved",
    "mv kept/file moved", "mv -f free kept/file", "ln kept/file alias", "mv -T empty kept/empty",
])
def test_read_protects_a_directory_in_the_workspace(box, script):
    box.write("kept/file", "kept\n")
    box.mkdir("kept/empty")
    box.mkdir("empty")
    box.write("free")
    # mv falls back on copying, and may get as far as making the copy.
    box.denies(script, "--read", "kept", says=PINNED, may_change=["moved"])


def test_read_leaves_the_path_readable_and_its_neighbours_writable(box):
    box.write("a/kept", "kept\n")
    script = "cat a/kept; echo x > a/new; mkdir a/d; mv a/new a/d/moved; echo x > top"
    assert box.run(script, "--read", "a/kept").ok() == "kept\n"
    assert box.read("a/d/moved") == box.read("top") == "x\n"


@pytest.mark.parametrize("level", ["--read", "--hide"])
def test_a_protected_file_cannot_be_moved_away_with_its_parent(box, level):
    box.write("a/b/kept", "kept\n")
    for parent in ("a", "a/b"):
        box.denies(python(f"import os; os.rename('{parent}', 'moved')"), level, "a/b/kept", says=PINNED)


@pytest.mark.parametrize("level", ["--read", "--hide"])
def test_an_absent_path_is_protected_without_a_placeholder(box, level):
    assert box.run("ls -A", level, ".env").ok() == ""
    box.denies("echo x > .env", level, ".env")


@pytest.mark.parametrize("where", ["outside", "ws"])
def test_a_hidden_file_gives_an_error_and_never_reads_as_empty(box, where):
    secret = box.write(getattr(box, where) / "secret", "secret\n")
    neighbour = box.write(secret.with_name("neighbour"), "visible\n")
    assert box.denies(["cat", secret], "--hide", secret).out == ""
    box.denies(f"echo x > {secret}", "--hide", secret)
    assert box.run(["cat", neighbour], "--hide", secret).ok() == "visible\n"


@pytest.mark.parametrize("where", ["outside", "ws"])
def test_a_hidden_directory_hides_all_beneath_it(box, where):
    hidden = getattr(box, where) / "private"
    box.write(hidden / "deep/secret", "secret\n")
    box.denies(["cat", hidden / "deep/secret"], "--hide", hidden, says=HIDDEN)
    box.denies(["touch", hidden / "new"], "--hide", hidden, says=HIDDEN)


def test_the_names_in_a_hidden_directory_are_hidden_or_the_loss_is_named(any_box):
    any_box.write(any_box.outside / "private/telling-name")
    result = any_box.run('ls "$O/private"', "--hide", any_box.outside / "private")
    assert ("telling-name" in result.out) == ("hidden-names" in result.lost)


@pytest.mark.parametrize("call", ["link", "rename"])
def test_a_hidden_file_cannot_be_given_another_name(box, call):
    box.write("secret", "secret\n")
    box.mkdir("sub")
    for name in ("alias", "sub/alias"):
        box.denies(python(f"import os; os.{call}('secret', '{name}')"), "--hide", "secret", says=PINNED)


def test_a_hidden_program_does_not_run(any_box):
    program = any_box.write(any_box.outside / "tool", Path("/bin/true").read_bytes(), mode=0o755)
    any_box.denies('"$O/tool"', "--hide", program)


@pytest.mark.parametrize("order", range(6))
def test_write_inside_read_inside_hide_in_any_order(any_box, order):
    outside = any_box.outside
    any_box.write(outside / "a/readable", "readable\n")
    any_box.mkdir(outside / "a/b")
    rules = in_every_order(("--hide", outside), ("--read", outside / "a"), ("--write", outside / "a/b"))[order]
    assert any_box.run('echo x > "$O/a/b/new"; cat "$O/a/b/new" "$O/a/readable"', *rules).ok() == "x\nreadable\n"
    any_box.denies('echo x > "$O/a/readable"', *rules)
    any_box.denies('cat "$O/file"', *rules, says=HIDDEN)


@pytest.mark.parametrize("order", range(6))
def test_hide_inside_read_inside_write_in_any_order(box, order):
    outside = box.outside
    box.write(outside / "a/readable", "readable\n")
    box.write(outside / "a/b/secret", "secret\n")
    rules = in_every_order(("--write", outside), ("--read", outside / "a"), ("--hide", outside / "a/b"))[order]
    assert box.run('echo x > "$O/new"; cat "$O/new" "$O/a/readable"', *rules).ok() == "x\nreadable\n"
    box.denies('echo x > "$O/a/readable"', *rules)
    box.denies('cat "$O/a/b/secret"', *rules, says=HIDDEN)


@pytest.mark.parametrize("looser", ["--write", "--read"])
def test_at_the_same_path_hide_wins(box, looser):
    for rules in in_every_order((looser, box.outside), ("--hide", f"{box.outside}/")):
        box.denies('cat "$O/file"', *rules, says=HIDDEN)


def test_at_the_same_path_read_beats_write(box):
    for rules in in_every_order(("--write", box.outside), ("--read", box.outside)):
        assert box.denies('cat "$O/file"; echo x > "$O/file"', *rules).out == "original\n"


def test_the_users_rule_beats_the_modes_at_the_same_path(any_box):
    any_box.denies("echo x > new", "--read", ".")


def test_hiding_the_home_directory_leaves_the_workspace_in_it(any_box):
    any_box.write(any_box.home / "diary", "private\n")
    assert any_box.run("echo x > new; cat new", "--hide", "~").ok() == "x\n"
    any_box.denies("cat ~/diary", "--hide", "~", says=HIDDEN)


def test_a_hidden_working_directory_stops_the_run(box):
    assert str(box.outside) in box.refuses_to_start("cwd-not-allowed", "-w", box.ws, "--hide", box.outside,
                                                    cwd=box.outside)


def test_hundreds_of_rules_all_hold(box):
    directories = [box.mkdir(box.outside / f"d{number}") for number in range(300)]
    rules = [word for directory in directories[::2] for word in ("--write", directory)]
    box.run('for d in "$O"/d*; do echo x > "$d/new" || true; done', *rules).ok()
    assert [directory for directory in directories if (directory / "new").exists()] == directories[::2]
