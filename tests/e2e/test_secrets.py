"""The credentials that are hidden by default."""
import pytest

from support.world import HIDDEN, PINNED, python

SECRETS = [
    ".ssh/id_ed25519", ".ssh/keys/work", ".aws/credentials", ".azure/tokens.json", ".gnupg/private-keys-v1.d/key",
    ".kube/config", ".config/gh/hosts.yml", ".config/gcloud/credentials.db", ".docker/config.json", ".netrc",
    ".git-credentials", ".config/git/credentials", ".pypirc", ".cargo/credentials.toml", ".pi/agent/auth.json",
    ".codex/auth.json", ".claude/.credentials.json",
]
NEIGHBOURS = [
    ".ssh/id_ed25519.pub", ".ssh/known_hosts", ".ssh/config", ".config/git/ignore", ".config/other/settings",
    ".docker/daemon.json", ".cargo/config.toml", ".codex/config.toml", ".claude/settings.json", ".netrc.example",
]


def readable(box, *options):
    for name in SECRETS + NEIGHBOURS:
        box.write(box.home / name, f"{name}\n")
    # A read that succeeds but gives nothing shows up too.
    script = f"cd; for name in {' '.join(SECRETS + NEIGHBOURS)}; do cat $name && echo read || true; done"
    assert box.host(script).split()[::2] == SECRETS + NEIGHBOURS
    return box.run(script, *options).ok().split()


@pytest.mark.parametrize("mode", ["workspace-write", "read-only"])
def test_secrets_are_unreadable_and_their_neighbours_are_not(any_box, mode):
    assert readable(any_box, "--mode", mode) == [word for name in NEIGHBOURS for word in (name, "read")]


def test_secrets_stay_hidden_in_a_writable_home_directory(box):
    assert readable(box, "--write", "~") == [word for name in NEIGHBOURS for word in (name, "read")]


@pytest.mark.parametrize("call", [
    "rename('.aws', 'loot')", "rename('.config', 'loot')", "link('.netrc', 'loot')", "unlink('.netrc')",
    "rename('.gitconfig.new', '.netrc')", "mkdir('.ssh')",
])
def test_secrets_cannot_be_moved_replaced_or_planted_in_a_writable_home_directory(box, call):
    for name in (".aws/credentials", ".config/gh/hosts.yml", ".netrc", ".gitconfig.new"):
        box.write(box.home / name, "secret\n")
    box.denies(python(f"import os; os.chdir('..'); os.{call}"), "--write", "~", says=PINNED)


@pytest.mark.parametrize("path", ["link", "../.aws/../.aws/credentials", "/proc/self/root$HOME/.aws/credentials",
                                  "/proc/self/cwd/../.aws/credentials"])
def test_no_other_spelling_reaches_a_secret(any_box, path):
    any_box.symlink("link", any_box.write(any_box.home / ".aws/credentials", "secret\n"))
    any_box.denies(f'cat "{path}"', says=HIDDEN)


@pytest.mark.parametrize("link, target", [(".aws", "."), (".aws/credentials", "credentials")])
def test_a_secret_kept_behind_a_symlink_is_hidden_at_its_real_path_too(box, link, target):
    real = box.write(box.outside / "dotfiles/credentials", "secret\n")
    box.symlink(box.home / link, real.parent / target)
    box.denies("cat ~/.aws/credentials", says=HIDDEN)
    box.denies(["cat", real], says=HIDDEN)


@pytest.mark.parametrize("variable, name", [
    ("XDG_CONFIG_HOME", "gh/hosts.yml"), ("CARGO_HOME", "credentials.toml"), ("DOCKER_CONFIG", "config.json"),
    ("CODEX_HOME", "auth.json"),
])
def test_a_secret_that_a_variable_moves_is_hidden_there(box, variable, name):
    box.denies(["cat", box.write(box.outside / name, "secret\n")], env={variable: box.outside}, says=HIDDEN)


def test_a_secret_switched_off_with_dev_null_leaves_dev_null_alone(box):
    box.symlink(box.home / ".netrc", "/dev/null")
    assert box.run("echo x > /dev/null; cat /dev/null; echo done").ok() == "done\n"


@pytest.mark.parametrize("rule", ["~/.aws", "~/.aws/config"])
def test_a_rule_reveals_just_the_secret_that_it_names(any_box, rule):
    any_box.write(any_box.home / ".aws/config", "region\n")
    any_box.write(any_box.home / ".netrc", "secret\n")
    assert any_box.denies("cat ~/.aws/config ~/.netrc", "--read", rule).out == "region\n"


def test_hiding_ssh_hides_its_public_files_too(box):
    box.write(box.home / ".ssh/config", "Host private\n")
    box.denies("cat ~/.ssh/config", "--hide", "~/.ssh", says=HIDDEN)
