"""Rules are about files, not spellings, and a link that a command could have planted widens nothing."""
import pytest

from support import servers
from support.world import HIDDEN, PINNED


def test_a_workspace_named_through_a_link_is_writable_by_both_names(any_box):
    link = any_box.symlink(any_box.root / "link", any_box.ws)
    for options in ([], ["--strict"]):
        any_box.run(["/bin/sh", "-ec", f"echo x >> {link}/a; echo x >> $W/b"], "-w", link, *options, cwd=link).ok()
    assert any_box.read("a") == any_box.read("b") == "x\nx\n"


def test_a_home_directory_behind_a_link_keeps_its_secrets(box):
    box.write(box.home / ".netrc", "secret\n")
    link = box.symlink(box.root / "link", box.home)
    for home in (link, box.home):
        box.denies(["cat", home / ".netrc"], env={"HOME": link})


def test_a_link_that_only_the_user_could_make_is_followed(box):
    box.symlink(box.home / "cache", box.outside)
    box.run('echo x > ~/cache/a; echo x > "$O/b"', "--write", "~/cache").ok()
    assert box.read(box.outside / "a") == box.read(box.outside / "b") == "x\n"


def test_a_link_within_the_workspace_is_followed(box):
    box.mkdir("real")
    box.symlink("out", "real")
    box.run("echo x > out/new", "--write", "out").ok()
    assert box.read("real/new") == "x\n"


@pytest.mark.parametrize("rule", ["build", "build/file", "build/absent", "b*", "build/*"])
def test_a_link_planted_by_one_command_does_not_widen_the_next(box, rule):
    box.run('ln -s "$O" build').ok()
    assert str(box.ws / "build") in box.refuses_to_start("untrusted-symlink", "--write", rule)


def test_best_effort_does_not_trust_a_planted_link(world):
    world.symlink("build", world.outside)
    world.refuses_to_start("untrusted-symlink", "--write", "build", "--best-effort")


def test_a_link_planted_in_tmp_is_not_trusted(world):
    link = world.symlink(world.in_tmp() / "out", world.outside)
    world.refuses_to_start("untrusted-symlink", "--write", link)
    world.refuses_to_start("untrusted-symlink", "--workspace", link)


def test_a_link_planted_in_another_write_rule_is_not_trusted(world):
    world.symlink(world.home / "cache/sub", world.outside)
    for rules in (["~/cache", "~/cache/sub"], ["~/cache/sub", "~/cache"]):
        world.refuses_to_start("untrusted-symlink", "--write", rules[0], "--write", rules[1])


def test_a_planted_link_later_in_a_chain_is_not_trusted(world):
    world.symlink(world.home / "mine", world.symlink("planted", world.outside))
    world.refuses_to_start("untrusted-symlink", "--write", "~/mine")


@pytest.mark.parametrize("option, target", [("--write", ".git/hooks"), ("--read", "../.aws")])
def test_a_planted_link_lifts_no_protection(world, option, target):
    world.repository()
    world.mkdir(world.home / ".aws")
    world.symlink("docs", target)
    world.refuses_to_start("untrusted-symlink", option, "docs")


def test_a_planted_link_does_not_choose_the_allowed_socket(world):
    server = servers.at_path(world, world.outside / "daemon.sock")
    world.symlink("app.sock", server.address)
    world.refuses_to_start("untrusted-symlink", "--allow-socket", "app.sock")


def test_a_planted_link_does_not_redirect_the_report(world):
    world.symlink("report.jsonl", world.outside / "file")
    world.call(world.argv("echo ran", "--report", "report.jsonl")).failed_with("untrusted-symlink")
    assert world.read(world.outside / "file") == "original\n"


def test_a_planted_link_as_tmpdir_opens_nothing(box):
    box.denies('echo x > "$O/new"', env={"TMPDIR": box.symlink("tmp", box.outside)})


def test_a_link_to_a_hidden_file_does_not_reveal_it(any_box):
    any_box.denies('ln -s "$O/file" link; cat link', "--hide", any_box.outside / "file", may_change=["link"])


def test_hiding_a_link_hides_its_target(box):
    box.symlink("secrets", box.outside)
    for path in ("secrets/file", box.outside / "file"):
        box.denies(["cat", path], "--hide", "secrets", says=HIDDEN)


@pytest.mark.parametrize("script", ["echo x > settings", "echo x > real", "rm settings", "ln -sfn other settings"])
def test_a_protected_link_protects_itself_and_its_target(box, script):
    box.write("real", "kept\n")
    box.symlink("settings", "real")
    box.denies(script, "--read", "settings", says=PINNED)


def test_a_dangling_protected_link_protects_its_future_target(box):
    box.symlink("settings", "absent")
    box.denies("echo x > absent", "--read", "settings")


def test_a_symlink_loop_in_a_rule_is_an_error(world):
    world.symlink("loop", "loop")
    world.refuses_to_start("bad-path", "--write", "loop")
