"""A user has no capabilities, and root keeps only those over files."""
import os

import pytest

from support import hosts
from support.accounts import unprivileged_account
from support.world import python

CHOWN_DAC_OVERRIDE_FOWNER = 0b1011


def status_inside(box, *options):
    lines = box.run(["cat", "/proc/self/status"], *options).ok().splitlines()
    return {name: value.strip() for name, value in (line.split(":", 1) for line in lines)}


def capabilities(status):
    return [int(status[name], 16) for name in ("CapEff", "CapPrm", "CapInh", "CapAmb")]


@pytest.mark.unprivileged
def test_a_user_has_no_capabilities_and_can_gain_none(any_box):
    status = status_inside(any_box)
    assert (capabilities(status), status["NoNewPrivs"], status["Seccomp"]) == ([0, 0, 0, 0], "1", "2")


@pytest.mark.unprivileged
def test_file_modes_still_bind_a_user(any_box):
    any_box.write("locked", "secret\n", mode=0)
    any_box.mkdir("shut").chmod(0o555)
    for script in ("cat locked", "echo x > locked", "touch shut/new"):
        result = any_box.run(script)
        assert (result.code, result.denials) == (1, []) and "Permission denied" in result.err


@pytest.mark.as_root
@pytest.mark.parametrize("options", ["", "--strict", "--net on"])
def test_root_keeps_only_its_capabilities_over_files(any_box, options):
    status = status_inside(any_box, *options.split())
    assert capabilities(status) == [CHOWN_DAC_OVERRIDE_FOWNER, CHOWN_DAC_OVERRIDE_FOWNER, 0, 0]
    assert (status["NoNewPrivs"], status["Seccomp"]) == ("1", "2")


@pytest.mark.as_root
def test_root_works_in_another_users_checkout(any_box):
    other = unprivileged_account()
    any_box.write("sub/private", "theirs\n", mode=0o600)
    any_box.host(f"chmod 700 . sub; chown -R {other.uid}:{other.gid} .")
    script = "cat sub/private; echo x >> sub/private; chmod 640 sub/private; touch new; stat -c %u:%g sub/private"
    assert any_box.run(script).ok() == f"theirs\n{other.uid}:{other.gid}\n"


@pytest.mark.as_root
def test_root_unpacks_an_archive_with_its_owners(any_box):
    any_box.host('tar -cf "$O/archive.tar" --owner=:1234 --group=:5678 -C "$O" file')
    any_box.run('tar -xf "$O/archive.tar"').ok()
    status = os.stat(any_box.ws / "file")
    assert (status.st_uid, status.st_gid) == (1234, 5678)


@pytest.mark.as_root
def test_root_cannot_give_away_a_file_outside(box):
    box.denies('chown 1234 "$O/file"')


@pytest.mark.as_root
@pytest.mark.parametrize("command", [
    "mknod null c 1 3", python("import os; os.chroot('.')"), python("import os; os.setuid(1234)"),
], ids=["mknod", "chroot", "setuid"])
def test_root_has_lost_its_other_powers(any_box, command):
    any_box.denies(command)


@pytest.mark.as_root
@pytest.mark.parametrize("options", ["", "--no-proc"])
def test_root_cannot_change_the_kernels_settings(any_box, options):
    # This setting belongs to the launcher's namespace, so the host's is safe either way.
    any_box.denies("echo changed > /proc/sys/kernel/domainname", *options.split(), under=["unshare", "--uts"])


@pytest.mark.as_root
def test_root_cannot_remount_its_way_out(any_box):
    launcher = ["unshare", "--mount"]
    any_box.denies('mount --bind "$O" "$O"; echo x > "$O/new"', under=launcher, says="(?i)permission denied|permitted")


@pytest.mark.as_root
def test_strict_hides_the_password_file_from_root(box):
    launcher = hosts.with_mounts(box, "--ro-bind", box.outside / "file", "/etc/shadow")
    box.denies("cat /etc/shadow", "--strict", under=launcher)
