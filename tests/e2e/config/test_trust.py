"""cordon trust: it holds for one path and one content, and only the user can give it."""
import os
import shutil

import pytest

from support.world import DENIED, PINNED

from .config_files import assert_access, given, project_file, save, user_file, warnings_of

pytestmark = pytest.mark.one_user
WIDER = '{"network": "on"}\n'


def is_in_force(world, **keywords):
    plan = world.plan(**keywords)
    assert plan["files"][-1]["trusted"] == (plan["network"] == "on")
    return plan["files"][-1]["trusted"]


def test_trust_lets_the_file_allow_more_until_it_is_revoked(box):
    path = project_file(box, {"write": [box.outside], "hide": ["a"]})
    assert_access(box, {box.outside / "file": "r", "a": ""})
    said = box.cordon("trust").ok()
    assert str(path) in said and said.endswith(": write\n")
    assert_access(box, {box.outside / "file": "rw", "a": ""})
    assert warnings_of(box) == []
    assert str(path) in box.cordon("trust", "--revoke").ok()
    assert_access(box, {box.outside / "file": "r", "a": ""})


@pytest.mark.parametrize("changed", [WIDER + "\n", WIDER.strip(), WIDER.replace(": ", ":\t"), "\ufeff" + WIDER,
                                     WIDER + "// a comment"], ids=repr)
def test_any_change_ends_the_trust(world, changed):
    path = project_file(world, WIDER, trusted=True)
    status = path.stat()
    project_file(world, changed)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert not is_in_force(world)
    (warning,) = warnings_of(world)
    assert "has changed" in warning and "cordon trust" in warning


def test_a_new_file_with_the_same_bytes_is_still_trusted(world):
    project_file(world, WIDER, trusted=True).unlink()
    project_file(world, WIDER)
    assert is_in_force(world)


def test_trusting_new_content_ends_the_trust_in_the_old(world):
    project_file(world, WIDER, trusted=True)
    project_file(world, "{}", trusted=True)
    project_file(world, WIDER)
    assert not is_in_force(world)


@pytest.mark.parametrize("copy", [shutil.copy2, os.link, os.symlink, os.rename], ids=lambda copy: copy.__name__)
def test_the_same_file_in_another_project_is_not_trusted(world, copy):
    copy(project_file(world, WIDER, trusted=True), world.outside / ".cordon.json")
    assert not is_in_force(world, cwd=world.outside)


def test_trust_holds_when_the_project_is_reached_through_a_link(world):
    link = world.symlink(world.outside / "link", world.ws)
    project_file(world, WIDER)
    world.cordon("trust", link / ".cordon.json").ok()
    assert is_in_force(world) and world.plan("-w", link)["network"] == "on"


def test_trust_in_a_link_ends_when_its_target_changes(world):
    world.symlink(".cordon.json", save(world, "shared.json", WIDER))
    assert not is_in_force(world)
    world.cordon("trust").ok()
    assert is_in_force(world)
    save(world, "shared.json", WIDER + " ")
    assert not is_in_force(world)


def test_trust_covers_only_the_nearest_file_and_revoke_covers_all(world):
    world.repository()
    outer = project_file(world, WIDER)
    project_file(world, {}, "src")

    def trusted():
        return [file["trusted"] for file in world.plan(cwd="src")["files"]]

    world.cordon("trust", cwd="src").ok()
    assert trusted() == [False, True]
    world.cordon("trust", outer, cwd="src").ok()
    assert trusted() == [True, True]
    world.cordon("trust", "--revoke", cwd="src").ok()
    assert trusted() == [False, False]


@pytest.mark.parametrize("has_inner_file", [False, True])
def test_the_command_in_the_warning_ends_the_warning(world, has_inner_file):
    world.repository()
    project_file(world, WIDER)
    if has_inner_file:
        project_file(world, {"hide": ["a"]}, "src")
    (warning,) = warnings_of(world, cwd="src")
    world.host(warning.split("`")[1], cwd="src", env={"PATH": world.program.parent})
    assert warnings_of(world, cwd="src") == []


def test_revoke_works_on_a_file_that_has_gone(world):
    project_file(world, WIDER, trusted=True).unlink()
    assert "no longer trusted" in world.cordon("trust", "--revoke").ok()
    assert "was not trusted" in world.cordon("trust", "--revoke").ok()
    project_file(world, WIDER)
    assert not is_in_force(world)


def test_trust_needs_a_file_that_is_there_and_valid(world):
    assert "cordon init" in world.cordon("trust").failed_with("bad-config")
    path = project_file(world, '{\n"hid": []}')
    assert f"{path}:2:" in world.cordon("trust").failed_with("bad-config")
    assert not (world.root / "state/cordon/trust-1").exists()


def test_the_record_is_private_and_outside_the_project(world):
    path = project_file(world, WIDER, trusted=True)
    (record,) = (world.root / "state/cordon/trust-1").iterdir()
    assert record.read_bytes() == f"{path}\0{WIDER}".encode() and record.stat().st_mode & 0o077 == 0
    assert list(world.ws.iterdir()) == [path]
    record.write_bytes(record.read_bytes()[:-1])
    assert not is_in_force(world)


def test_the_log_shows_trust_given_and_taken(world):
    path = project_file(world, WIDER, trusted=True)
    world.cordon("trust", "--revoke").ok()
    log = world.cordon("log").ok()
    assert log.count(str(path)) == 2 and log.index("trusted") < log.index("revoked")


@pytest.mark.parametrize("state", ["elsewhere", "in the workspace"])
def test_a_confined_command_cannot_trust(box, state):
    box.env["XDG_STATE_HOME"] = box.mkdir(box.outside / "state" if state == "elsewhere" else "state")
    project_file(box, WIDER)
    box.plan()  # It makes the caches, which are no change of the command's.
    box.denies([box.program, "trust"])
    assert not is_in_force(box)


def test_a_confined_command_cannot_revoke(box):
    box.env["XDG_STATE_HOME"] = box.mkdir("state")
    project_file(box, WIDER, trusted=True)
    box.plan()
    box.denies([box.program, "trust", "--revoke"])
    assert is_in_force(box)


@pytest.mark.parametrize("which", ["project", "outer project", "user", "given", "link's target"])
def test_a_confined_command_cannot_change_a_file_in_use(box, which):
    box.mkdir("sub")
    box.host("git init -q --template=")
    box.env["XDG_CONFIG_HOME"] = box.ws / "xdg"
    path = save(box, {"project": "sub/.cordon.json", "outer project": ".cordon.json",
                      "user": "xdg/cordon/config.json"}.get(which, "dir/c.json"), {})
    if which == "link's target":
        box.symlink("sub/.cordon.json", path)
    options = ["--config", path] if which == "given" else []
    box.denies(f"echo >> {path}", *options, cwd="sub")
    box.denies(f"rm {path}", *options, cwd="sub", says=PINNED)
    if which != "outer project":
        box.denies(f"mv {path.parent} {box.ws}/moved", *options, cwd="sub", says=PINNED)


@pytest.mark.parametrize("options", [[], ["--no-config"]], ids=str)
def test_a_confined_command_cannot_make_a_file_for_the_next_run(box, options):
    box.env["XDG_CONFIG_HOME"] = box.mkdir("xdg")
    box.denies([box.program, "init"], *options, says=PINNED)
    box.denies("mkdir -p xdg/cordon; echo {} > xdg/cordon/config.json", *options, says=DENIED + "|File exists")


def test_a_confined_command_cannot_change_the_reviewer(box):
    program, script = box.write("review", "", 0o755), box.write("prompt.txt")
    user_file(box, {"autoReview": {"command": [program, "--file", script]}})
    assert_access(box, {program: "r", script: "r", "other": "rw"})
    assert_access(box, {program: "r", script: "rw"}, *given(box, {"autoReview": {"command": ["./review"]}}))
