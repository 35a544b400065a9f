"""A runner proves itself, and its failure is never taken for the command's."""
import pytest

from .runners import use, use_script

pytestmark = pytest.mark.unprivileged


def rewriting(old, new):
    """A runner that gives bubblewrap other words in place of one."""
    return f'for word; do [ "$word" = {old} ] && all+=({new}) || all+=("$word"); done; exec bwrap "${{all[@]}}"'


@pytest.mark.parametrize("body, code, says", [
    ('while [ "$1" != -- ]; do shift; done; shift; exec "$@"', "runner-failed", "--unshare-pid"),
    (rewriting("--ro-bind", "--bind"), "probe-failed", "write where that was forbidden"),
    (rewriting("--bind", "--ro-bind"), "probe-failed", "from writing where that was allowed"),
    (rewriting("/dev/null", "/etc/passwd"), "probe-failed", "hidden file"),
    (rewriting("--unshare-net", ""), "runner-failed", "--unshare-net"),
    ("exit 0", "runner-failed", "status 0"),
    ("echo 'bwrap: no luck' >&2; echo usage; exit 1", "runner-failed", "(bwrap: no luck)"),
    (r"printf 'odd \033[2J'; exit 3", "runner-failed", r"status 3 (odd \x1b[2J)"),
    ("""echo 'bwrap: half done' >&2; exec bwrap "$@" """, "runner-failed", "reported a failure (bwrap: half done)"),
], ids=["bare", "writable", "read-only", "showing", "online", "idle", "fatal", "odd", "fatal-but-going-on"])
def test_a_faulty_runner_gets_no_command(world, body, code, says):
    assert says in use_script(world, body).refuses_to_start(code)


@pytest.mark.parametrize("swap", [
    'mv "$W/sub" "$W/moved"; ln -s moved "$W/sub"',
    'mv "$W/sub" "$W/moved"; cp -r "$W/moved" "$W/sub"',
], ids=["symlink", "directory"])
def test_a_path_that_is_replaced_while_the_runner_starts_stops_the_run(world, swap):
    world.write("sub/file")
    use_script(world, f'W={world.ws}; [[ "$*" = *"$W/sub"* ]] && {{ {swap}; }}; exec bwrap "$@"')
    assert f"{world.ws}/sub" in world.refuses_to_start("runner-failed", "--read", "sub")


def test_a_runner_that_hangs_is_ended_with_its_children(world):
    use_script(world, "sleep 600 & sleep 600", probeTimeoutMs=100)
    assert "probeTimeoutMs" in world.refuses_to_start("runner-failed")
    assert world.processes() == []


def test_a_changed_runner_is_found_out(world):
    assert use_script(world, 'bwrap "$@"').run("echo ran").ok() == "ran\n"
    use_script(world, rewriting("--ro-bind", "--bind")).refuses_to_start("probe-failed")


def test_a_command_that_prints_a_signature_keeps_its_own_status(bwrap):
    result = bwrap.run("echo 'bwrap: no luck' >&2; exit 1")
    assert (result.code, result.err, result.all("error")) == (1, "bwrap: no luck\n", [])


def test_a_runners_remark_is_shown_apart_from_the_output(world):
    result = use_script(world, 'echo note; exec bwrap "$@"').run("echo ran", quiet=False)
    assert result.ok() == "ran\n" and result.err.count("cordon: the runner says: note\n") == 1


def test_no_runner_is_taken_from_where_a_command_writes(world):
    planted = world.write("bin/bwrap", '#!/bin/sh\ntouch "$O/ran"\n', 0o755)
    path = {"PATH": f"{planted.parent}:bin:/usr/bin:/bin"}
    use(world).run(["true"], env=path).ok()
    use_script(world, 'exec bwrap "$@"').run(["true"], env=path).ok()
    for name in (planted, "bin/bwrap", world.symlink("link", "/usr/bin/bwrap")):
        assert "could replace" in use(world, [name]).refuses_to_start("runner-failed")
    assert not (world.outside / "ran").exists()


def test_the_commands_variables_do_not_reach_the_runner(world):
    use_script(world, 'test -z "$MARK" && exec bwrap "$@"')
    assert world.run("echo $MARK", "--env", "MARK=1").ok() == "1\n"


def test_a_missing_runner_is_named(world):
    assert "runnerCommand" in world.refuses_to_start("backend-unsupported", "--backend", "runner")
    for name in ("/no/such/runner", "no-such-runner"):
        assert name in use(world, [name]).refuses_to_start("runner-failed")
