"""Real programs under the profile, as the stand-in for sandbox-exec reads it."""
import os
import subprocess
import sys

import pytest

from support import servers
from support.toolbox import CHECKOUT, built
from support.world import python

pytestmark = pytest.mark.unprivileged


def test_a_denial_is_guessed_and_says_so(mac):
    result = mac.denies('touch "$O/new"', quiet=False)
    (denial,) = result.denials
    assert (denial["path"], denial["grant"]) == (f"{mac.outside}/new", str(mac.outside))
    assert "guessed" in denial["detail"] and "guessed" in result.err and f"--write {mac.outside}" in result.err
    assert mac.run("echo 'touch: mine: Operation not permitted' >&2; exit 1").denials == []


def test_git_works_and_its_guards_hold(mac):
    mac.repository()
    mac.run("echo more >>README; git commit -qam second; git checkout -qb topic").ok()
    for command in ("echo >.git/hooks/pre-commit", "mv .git moved", "mkdir .pi", "ln .git/config second"):
        mac.denies(command)


def test_a_git_directory_that_a_command_has_locked_stops_the_next(mac):
    mac.repository()
    mac.run("chmod 0 .git").ok()
    result = mac.run("true")
    mac.host("chmod 755 .git")
    assert result.code == 125 and f"cannot look into {mac.ws}/.git" in result.err


def test_a_macs_own_secrets_and_ways_out_are_closed(mac):
    mac.env["TMPDIR"] = mac.in_tmp()
    mac.write(mac.home / "Library/Keychains/login.keychain-db", "secret")
    mac.denies("cat ~/Library/Keychains/login.keychain-db")
    mac.denies('echo >"$TMPDIR/xcrun_db"')
    mac.denies("mkdir ~/Library/LaunchAgents", "--write", mac.home / "Library")
    assert mac.cordon("check", "write", ".PI/settings.json").code == 1


def test_tools_that_use_library_caches_get_private_ones(mac):
    mac.run('mkdir -p "$GOCACHE" "$PIP_CACHE_DIR"; echo >"$xcrun_db"').ok()
    assert not (mac.home / "Library").exists()


def test_strict_has_private_directories_and_leaves_none(mac):
    temporary = mac.mkdir(mac.root / "temporary")
    mac.env["TMPDIR"] = temporary
    mac.denies('cat "$O/file"', "--strict")
    assert mac.run('echo >~/a; echo >$TMPDIR/b; ls ~', "--strict").ok() == "a\n" and not any(temporary.iterdir())


def test_only_named_ports_and_sockets_are_open(mac):
    port, named = servers.on_loopback(mac), servers.at_path(mac, mac.outside / "socket")
    for server, option in ((port, ["--allow-port", port.port]), (named, ["--allow-socket", mac.outside / "socket"])):
        servers.assert_unreachable(mac, server, says="Operation not permitted")
        mac.run(server.client(), *option).ok()


def test_its_own_sockets_work_in_a_directory_that_is_allowed(mac):
    own = python("import socket; s = socket.socket(socket.AF_UNIX); s.bind('run/s'); s.listen(); "
                 "socket.socket(socket.AF_UNIX).connect('run/s')")
    mac.mkdir("run")
    assert "own-sockets" in mac.denies(own, may_change=["run"]).lost
    (mac.ws / "run/s").unlink()
    mac.run(own, "--allow-socket", "run").ok()


def test_a_copy_with_locked_files_is_applied(mac):
    mac.repository()
    mac.cordon("checkout", "new", "copy").ok()
    mac.run("mkdir d; echo x >d/f; ln -s d link; chmod 0 d/f d; rm README", "--checkout", "copy").ok()
    assert mac.cordon("checkout", "list", "--json").json()[0]["kind"] == "copy" and not (mac.ws / "d").exists()
    mac.cordon("checkout", "apply", "copy").ok()
    assert mac.host("stat -c %a d; chmod 700 d d/f; cat link/f; ls") == "0\nx\nd\nlink\nsrc\n"
    mac.cordon("checkout", "discard", "copy").ok()
    mac.cordon("checkout", "new", "layer", "--kind", "overlay").failed_with("checkout-not-mounted")


def test_a_system_with_no_back_end_runs_nothing(world):
    for mode in ("workspace-write", "danger-full-access"):
        result = subprocess.run([built("unsupported"), "run", "--mode", mode, "--", "touch", world.ws / "ran"],
                                capture_output=True, text=True, check=False)
        assert result.returncode == 125 and "sandbox unsupported on this platform" in result.stderr
    assert not (world.ws / "ran").exists()


def test_the_suite_for_every_platform_passes(mac):
    result = subprocess.run([sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", "tests/platforms"],
                            cwd=CHECKOUT, env={**os.environ, "CORDON_BIN": str(mac.program)}, capture_output=True,
                            text=True, check=False)
    assert result.returncode == 0, result.stdout
