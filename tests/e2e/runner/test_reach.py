"""The runner is unconfined, and so are its outer processes: no command may get at either."""
import json
import shutil

import pytest

from .runners import use, use_script


@pytest.mark.as_root
@pytest.mark.parametrize("options", [["--no-proc"], ["--read", "/proc"]])
def test_the_hosts_proc_is_shown_only_in_a_user_namespace(world, options):
    assert "--unshare-user" in use(world).refuses_to_start("runner-failed", "--best-effort", *options)
    through_runner = 'read -r _ _ _ outer _ </proc/self/stat; echo x > "/proc/$outer/root$O/new"'
    use(world, ["bwrap", "--unshare-user"]).denies(through_runner, *options)


@pytest.mark.unprivileged
def test_no_variable_leads_the_runner_into_a_writable_tree(world):
    use_script(world, 'exec bwrap "$@"')
    env = {"BASH_ENV": world.write("start.sh", 'touch "$O/ran"')}
    world.run(["true"], env=env).ok()
    assert not (world.outside / "ran").exists()
    world.host("true", env=env)
    assert (world.outside / "ran").exists()


@pytest.mark.unprivileged
def test_neither_doctor_nor_a_narrower_run_takes_a_planted_runner(world):
    world.repository()
    planted = [world.write(place / "bwrap", '#!/bin/sh\ntouch "$O/ran"\n', 0o755)
               for place in (world.ws / "bin", world.root / "tools")]
    use(world, write=[str(planted[1].parent)])
    env = {"PATH": f"{planted[0].parent}:{planted[1].parent}:/usr/bin:/bin"}
    assert json.loads(world.cordon("doctor", "--json", env=env).out)["backend"] == "runner"
    world.run(["true"], "--no-git-root", cwd="src", env=env).ok()
    assert not (world.outside / "ran").exists()


@pytest.mark.unprivileged
def test_cordons_own_file_keeps_its_mode(world):
    world.program = world.own(shutil.copy(world.program, world.outside / "cordon"))
    change = ["run", "--no-config", "--mode", "danger-full-access", "-c", "chmod 757 /proc/$PPID/exe; true"]
    use(world).run(["/proc/self/exe", *change])
    assert world.program.stat().st_mode & 0o777 == 0o755
    world.cordon(*change)
    assert world.program.stat().st_mode & 0o777 == 0o757


@pytest.mark.unprivileged
@pytest.mark.parametrize("old, new, path", [("--ro-bind $W/sub", "--bind $W/sub", "/sub"),
                                            ("--proc /proc", "--ro-bind /proc /proc", "/proc"),
                                            ("--dev /dev", "--dev-bind /dev /dev", "/dev")])
def test_a_mount_of_the_wrong_kind_stops_the_run(world, old, new, path):
    world.mkdir("sub")
    use_script(world, f'W={world.ws} all="$*"; exec bwrap ${{all/"{old}"/"{new}"}}')
    assert f"{path} as told" in world.refuses_to_start("runner-failed", "--read", "sub")
