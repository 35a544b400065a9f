"""A symlink that a command could have made chooses no workspace and widens no rule. The user's own links work."""
import pytest

from support import hosts

pytestmark = pytest.mark.unprivileged

RUN_AFTER_CD = 'cd "$1"; shift; exec "$@"'


def after_cd(path):
    """A launcher that reaches its directory as a shell does, so that $PWD keeps the links."""
    return ["bash", "-ec", RUN_AFTER_CD, "bash", path]


@pytest.fixture
def extensions(box):
    """A directory beneath a guard, to which a command has linked `planted` in the repository's root."""
    box.repository()
    directory = box.mkdir(box.home / ".pi/agent/extensions")
    box.run(["ln", "-s", directory, "planted"]).ok()
    box.host("touch planted/new; rm planted/new")
    return directory


def test_a_link_elsewhere_in_the_repository_is_no_workspace(box, extensions):
    assert f"{box.ws}/planted" in box.refuses_to_start("untrusted-symlink", "-w", "../planted", cwd="src")


def test_cd_through_a_planted_link_gives_no_workspace(box, extensions):
    assert f"{box.ws}/planted" in box.refuses_to_start("untrusted-symlink", under=after_cd("planted"))


def test_a_link_in_another_repository_widens_no_rule(box, extensions):
    assert "planted" in box.refuses_to_start("untrusted-symlink", "--write", box.ws / "planted", cwd=box.outside)


@pytest.mark.parametrize("dotfiles", [False, True], ids=["plain-home", "home-is-a-repository"])
@pytest.mark.parametrize("inner", [".", "src"])
def test_the_users_own_link_leads_to_a_workspace(box, inner, dotfiles):
    box.repository()
    if dotfiles:
        box.host("git init -q --template=", cwd=box.home)
    link = box.symlink(box.home / "shortcut", box.ws) / inner
    assert box.run("echo x > by-cd; pwd", under=after_cd(link)).ok() == f"{link}\n"
    box.run(["touch", link / "by-option"], "-w", link, cwd=box.outside).ok()
    assert {"by-cd", "by-option"} <= {path.name for path in (box.ws / inner).iterdir()}


def test_cd_through_a_link_that_stays_in_the_repository_works(box):
    box.repository()
    box.symlink("current", "src")
    box.run("echo x > new", under=after_cd("current")).ok()
    assert box.read("src/new") == "x\n"


def test_a_stale_pwd_is_ignored(box):
    box.run("echo x > new", env={"PWD": box.outside}).ok()
    box.denies('echo x > "$O/new"', env={"PWD": box.outside})


def test_a_link_does_not_widen_a_write_rule_within_the_workspace(box):
    options = ["--mode", "read-only", "--write", "out"]
    box.symlink("out", ".")
    box.refuses_to_start("untrusted-symlink", *options)
    box.host("rm out; mkdir out")
    box.run("echo x > out/new", *options).ok()
    box.denies("echo x > new", *options)


def test_a_rule_through_a_link_that_adds_nothing_is_accepted(box):
    box.write("build/old", "old\n")
    box.symlink("out", "build")
    box.run("echo x > out/new", "--write", "out").ok()
    assert box.run("cat out/old out/new", "--mode", "read-only", "--read", "out").ok() == "old\nx\n"


@pytest.mark.parametrize("target", ["/proc", "/dev/pts", "/dev/shm", "/dev"])
def test_a_read_rule_through_a_link_does_not_show_the_hosts_system_directories(world, target):
    world.symlink("vendor", target)
    assert "vendor" in world.refuses_to_start("untrusted-symlink", "--read", "vendor")


@pytest.mark.parametrize("path, loss", [("/proc", "pid-isolation"), ("/dev/pts", "terminals")])
def test_naming_a_system_directory_names_the_loss(world, path, loss):
    hosts.need_backend(world, "namespaces")
    assert loss not in world.run(["true"]).lost
    assert loss in world.run(["true"], "--read", path).lost
