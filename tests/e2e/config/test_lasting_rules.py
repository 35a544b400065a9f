"""Neither a command nor an untrusted file can make the user's rules count for less."""
import pytest

from .config_files import assert_access, project_file, user_file


def test_an_untrusted_hide_lets_no_wildcard_into_a_secret_or_a_guard(box):
    user_file(box, {"read": ["~/.config/*/*.yml"], "write": ["**/*.json"]})
    project_file(box, {"hide": ["~/.config/gh", ".claude"]})
    assert_access(box, {"~/.config/gh/hosts.yml": "", ".claude/settings.json": "r", "a/b.json": "rw"})


def test_hiding_a_secret_directory_again_keeps_its_links_targets_hidden(box):
    box.symlink(box.home / ".ssh/id", box.outside / "key")
    project_file(box, {"hide": ["~/.ssh"]})
    assert_access(box, {box.outside / "key": ""})


@pytest.mark.parametrize("mode", ["+t", "1777"])
def test_no_mode_of_the_repositorys_root_drops_its_file(box, mode):
    box.repository()
    box.write(".env", "secret")
    project_file(box, {"hide": [".env"]})
    box.run(["chmod", mode, ".."], cwd="src").ok()
    box.denies("cat ../.env", cwd="src")


@pytest.mark.unprivileged
def test_locking_the_users_file_away_stops_the_next_run(world):
    user_file(world, {"hide": [".env"]})
    world.host("chmod 0 ~/.config")
    assert "config.json" in world.refuses_to_start("bad-config")


@pytest.mark.one_user
def test_links_that_lead_back_cannot_make_a_pattern_run_for_ever(world):
    for name in "abc":
        world.symlink(name, ".")
    project_file(world, {"hide": ["*/" * 30 + "x"]})
    assert "symbolic links" in world.refuses_to_start("bad-pattern")


@pytest.mark.one_user
@pytest.mark.parametrize("content, said", [({"read": ["~/.ssh"]}, "read"), ({"denyRead": ["a"]}, "network is on"),
                                           ({"mode": "workspace-write"}, "mode")])
def test_trust_says_all_that_it_turns_on(world, content, said):
    project_file(world, content)
    assert said in world.cordon("trust").ok().partition("now apply")[2]


@pytest.mark.one_user
def test_a_variable_in_a_path_is_not_taken_in_silence(world):
    user_file(world, {"hide": ["$HOME/private"]})
    assert "only ~ is expanded" in world.run(["true"], quiet=False).err


@pytest.mark.parametrize("user, project", [({"write": ["~/d/x"]}, {}), ({"unhide": ["~/d/x"]}, {}),
                                           ({"allowWrite": ["~/d", "~/d/x"]}, {"mode": "read-only"})], ids=str)
def test_a_link_left_at_a_rules_path_opens_no_secret(world, user, project):
    world.symlink(world.home / "d/x", world.write(world.home / ".ssh/id", "key").parent)
    user_file(world, user)
    project_file(world, project)
    assert "d/x" in world.refuses_to_start("untrusted-symlink")


def test_a_link_that_the_user_keeps_in_a_protected_place_is_followed(box):
    box.symlink(box.home / ".config/gh", box.write(box.home / "dotfiles/gh/hosts.yml", "token").parent)
    user_file(box, {"unhide": ["~/.config/gh"]})
    assert box.run("cat ~/.config/gh/hosts.yml").ok() == "token"


def test_protecting_a_guard_beats_a_rule_that_lifts_it(box):
    user_file(box, {"write": [".claude", ".pi"]})
    project_file(box, {"protect": [".claude"]})
    assert_access(box, {".claude/a": "r", ".pi/a": "rw"})


def test_protecting_start_up_files_keeps_their_links_targets_guarded(box):
    box.symlink(box.home / ".config/fish/config.fish", box.home / "dotfiles/c.fish")
    user_file(box, {"write": ["~"]})
    project_file(box, {"protect": ["~/.config/fish"]})
    assert_access(box, {"~/dotfiles/c.fish": "r", "~/dotfiles/other": "rw"})


@pytest.mark.as_root
def test_no_owner_of_the_repositorys_root_drops_its_file(box):
    box.repository()
    box.write(".env", "secret")
    project_file(box, {"hide": [".env"]})
    box.host("chown 1000 .cordon.json; chown 1234 .; chmod o+w .")
    box.denies("cat ../.env", cwd="src")


@pytest.mark.one_user
def test_very_many_walking_rules_need_trust(world):
    rules = {"hide": [f"**/x{number}" for number in range(201)]}
    project_file(world, rules)
    assert "cordon trust" in world.refuses_to_start("bad-config")
    project_file(world, rules, trusted=True)
    world.run(["true"]).ok()


def test_a_tmpdir_that_is_swapped_for_a_link_sheds_no_rule(world):
    world.repository()
    world.write(".cordon.json", '{"hide": [".env"]}')
    world.write(".env", "secret")
    world.env["TMPDIR"] = world.mkdir(world.in_tmp() / "own")
    world.run('rmdir "$TMPDIR"; ln -s "$W" "$TMPDIR"', cwd="src").ok()
    world.denies("cat ../.env", cwd="src")
