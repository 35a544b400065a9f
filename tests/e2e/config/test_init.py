"""cordon init."""
import pytest

from .config_files import project_file, user_file, warnings_of

pytestmark = pytest.mark.one_user


def policy_of(world):
    plan = world.plan()
    return [plan[key] for key in ("mode", "network", "strict")], {(r["level"], r["path"]) for r in plan["rules"]}


def test_init_writes_a_project_file_that_changes_nothing(world):
    user_file(world, {"mode": "read-only"})
    before = policy_of(world)
    assert str(world.ws / ".cordon.json") in world.cordon("init").ok()
    assert world.plan()["files"][-1]["path"] == str(world.ws / ".cordon.json")
    assert policy_of(world) == before and warnings_of(world) == []
    world.cordon("trust").ok()
    assert policy_of(world) == before


def test_init_global_writes_the_users_file_and_its_directories(world):
    path = world.root / "xdg/deep/cordon/config.json"
    world.env["XDG_CONFIG_HOME"] = world.root / "xdg/deep"
    assert str(path) in world.cordon("init", "--global").ok()
    plan = world.plan()
    assert [file["path"] for file in plan["files"]] == [str(path)]
    assert (plan["mode"], plan["network"]) == ("workspace-write", "off")
    assert list(world.ws.iterdir()) == []


@pytest.mark.parametrize("write, options", [(project_file, []), (user_file, ["--global"])], ids=["project", "user"])
def test_init_replaces_a_file_only_with_force(world, write, options):
    path = write(world, "my notes")
    assert "--force" in world.cordon("init", *options).failed_with("bad-config")
    assert path.read_text() == "my notes"
    world.cordon("init", "--force", *options).ok()
    assert [file["path"] for file in world.plan()["files"]] == [str(path)]
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("target", ["file", "absent"])
def test_init_never_writes_through_a_projects_link(world, target):
    link = world.symlink(".cordon.json", world.outside / target)
    world.cordon("init").failed_with("bad-config")
    world.cordon("init", "--force").ok()
    assert not link.is_symlink()
    assert {path.name: path.read_text() for path in world.outside.iterdir()} == {"file": "original\n"}


def test_init_global_keeps_the_users_own_link(world):
    link = world.symlink(world.home / ".config/cordon/config.json", world.outside / "file")
    world.cordon("init", "--global", "--force").ok()
    assert link.is_symlink() and '"mode"' in world.read(world.outside / "file")


def test_init_grants_no_trust(world):
    world.cordon("init").ok()
    assert not world.plan()["files"][0]["trusted"]


def test_init_names_the_file_that_it_cannot_write(world):
    world.write(world.home / ".config")
    assert str(world.home / ".config") in world.cordon("init", "--global").failed_with("bad-config")
