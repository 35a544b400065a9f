"""Secrets and start-up files are protected however the home directory is reached, moved or mounted."""
import os

import pytest

from support import hosts
from support.world import HIDDEN

pytestmark = pytest.mark.unprivileged


def with_new_root(world, *bwrap_options):
    """A launcher whose root is a directory of its own, so that mount points can be made there."""
    hosts.need_backend(world, "namespaces")
    options = [hosts.need_program("bwrap")]
    for path in ("/usr", "/bin", "/lib", "/lib64", "/etc", "/var", "/tmp", "/dev", "/proc"):
        options += ["--symlink", os.readlink(path), path] if os.path.islink(path) else ["--dev-bind-try", path, path]
    return [*options, *bwrap_options]


@pytest.mark.parametrize("name", [".bashrc", ".gitconfig", ".config/git/config"])
def test_start_up_files_are_guarded_in_a_home_that_is_writable_through_a_link(box, name):
    box.mkdir(box.home / ".config/git")
    box.env["HOME"] = box.symlink(box.root / "link", box.root) / "home"
    box.run("echo x > ~/notes", "--write", "~").ok()
    box.denies(f"echo '#' >> ~/{name}", "--write", "~")


def test_start_up_files_that_zdotdir_moves_are_guarded(box):
    box.env["ZDOTDIR"] = box.mkdir("zsh")
    box.denies("echo x > zsh/.zshrc")
    box.run("echo x > zsh/notes").ok()


@pytest.mark.parametrize("variable, value", [
    ("GNUPGHOME", "moved"), ("GH_CONFIG_DIR", "moved"), ("CLOUDSDK_CONFIG", "moved"), ("AZURE_CONFIG_DIR", "moved"),
    ("KUBECONFIG", "moved/secret"), ("AWS_SHARED_CREDENTIALS_FILE", "moved/secret"),
])
def test_a_secret_that_a_variable_moves_is_hidden(box, variable, value):
    box.env[variable] = box.outside / value
    box.denies(["cat", box.write(box.outside / "moved/secret", "secret\n")], says=HIDDEN)
    assert box.run('cat "$O/file"').ok() == "original\n"


@pytest.mark.parametrize("prefix", ["/persist", "/nix/persist", "/mnt/wslg/distro", "/run/host",
                                    "/sysroot/ostree/deploy/fedora", "/sysroot/ostree/deploy/default"])
def test_secrets_are_hidden_in_a_well_known_second_mount_of_the_home(box, prefix):
    box.write(box.home / ".aws/credentials", "secret\n")
    box.write(box.home / "notes", "notes\n")
    alias = f"{prefix}{box.home}"
    launcher = with_new_root(box, "--bind", box.home, alias)
    box.denies(["cat", f"{alias}/.aws/credentials"], under=launcher, says=HIDDEN)
    assert box.run(["cat", f"{alias}/notes"], under=launcher).ok() == "notes\n"


def test_with_no_home_to_be_found_the_secrets_are_named_as_lost(box):
    launcher = hosts.with_mounts(box, "--ro-bind", box.write(box.root / "passwd"), "/etc/passwd")
    assert "secrets" in box.run(["true"], under=launcher, env={"HOME": None}).lost
    assert "secrets" not in box.run(["true"], under=launcher).lost
    assert "secrets" not in box.run(["true"], env={"HOME": None}).lost


def test_strict_finds_the_programs_of_a_nixos_system(box):
    box.write(box.outside / "store/path/bin/hello", "#!/bin/sh\necho hello\n", 0o755)
    box.symlink(box.outside / "store/system/sw", "/nix/store/path")
    launcher = with_new_root(box, "--bind", box.outside / "store", "/nix/store",
                             "--symlink", "/nix/store/system", "/run/current-system")
    assert box.run("/run/current-system/sw/bin/hello", "--strict", under=launcher).ok() == "hello\n"
