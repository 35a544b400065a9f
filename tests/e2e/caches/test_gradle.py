"""What Gradle would find. It is too large to install and too slow to start for every run of the tests."""
import os
import shutil

import pytest

pytestmark = pytest.mark.one_user
OWN = '"$GRADLE_USER_HOME"'
FURTHER = 'echo "${GRADLE_RO_DEP_CACHE-none}"'
MODULES = "caches/modules-2/files-2.1"


def place(version):
    return f"wrapper/dists/gradle-{version}-bin/hash"


def marker(version):
    return f"{place(version)}/gradle-{version}-bin.zip.ok"


def program(version):
    """The wrapper takes the one directory there, whatever its name."""
    return f"{place(version)}/*/bin/gradle"


def install(world, version, finishes=True):
    """Leaves on the host what the wrapper does."""
    home = world.home / ".gradle"
    world.write(home / place(version) / f"gradle-{version}-bin.zip.lck")
    world.write(home / place(version) / f"gradle-{version}/bin/gradle", f"host's {version}\n")
    if finishes:
        world.write(home / marker(version))


def test_gradle_has_a_home_of_its_own_and_reads_the_hosts(box):
    assert box.run(f"mkdir {OWN}; {FURTHER}").ok() == "none\n"
    home = box.home / ".gradle"
    install(box, 9)
    shown = ["gradle.properties", "init.d/a.gradle", "jdks/21/release"]
    for name in [*shown, f"{MODULES}/a.jar", "daemon/9/registry.bin"]:
        box.write(home / name, f"{name}\n")
    before = box.snapshot()
    result = box.run(f"cd {OWN}; test ! -e daemon; test -f {marker(9)}; cat {program(9)} gradle.properties init.d/*;"
                     f"cat jdks/*/release; {FURTHER}; touch {place(9)}/gradle-9-bin.zip.lck jdks/22.lock")
    assert result.ok().splitlines() == ["host's 9", *shown, f"{home}/caches"]
    assert result.denials == [] and box.snapshot() == before
    for name in (program(9), "gradle.properties"):
        box.denies(f'echo poison >> "${{GRADLE_USER_HOME:-$HOME/.gradle}}"/{name}')


def test_distributions_follow_the_hosts(world):
    install(world, 8)
    install(world, 9, finishes=False)
    world.run(f"cd {OWN}; test -f {marker(8)}; test ! -e {place(9)}").ok()
    install(world, 9)
    assert world.run(f"cd {OWN}; test -f {marker(9)}; cat {program(9)}").ok() == "host's 9\n"
    world.run(f"rm -r {OWN}/wrapper/dists/gradle-9-bin").ok()
    assert world.run(f"cat {OWN}/{program(9)}").ok() == "host's 9\n"


def test_a_dead_link_is_not_in_the_wrappers_way(world):
    install(world, 9)
    world.run(f"test -f {OWN}/{program(9)}").ok()
    shutil.rmtree(world.home / ".gradle")
    world.run(f"cd {OWN}; rm {marker(9)}; touch {marker(9)}; cd {place(9)}; mkdir -p gradle-9/bin;"
              "echo own > gradle-9/bin/gradle").ok()
    assert world.run(f"cat {OWN}/{program(9)}").ok() == "own\n"


def test_a_distribution_of_the_workspaces_own_gets_no_second_directory(world):
    world.run(f"mkdir {OWN}; cd {OWN}; mkdir -p {place(9)}/gradle-9; touch {marker(9)}").ok()
    install(world, 9)
    assert world.run(f"cd {OWN}/{place(9)}; echo */").ok() == "gradle-9/\n"


def test_cordon_follows_no_link_that_a_command_left_in_gradles_home(world):
    world.run(f'mkdir {OWN}; ln -s "$O" {OWN}/wrapper; ln -s "$O" {OWN}/jdks').ok()
    install(world, 9)
    world.mkdir(world.home / ".gradle/jdks/21")
    world.run("true").ok()
    assert os.listdir(world.outside) == ["file"]


def test_the_users_variables_and_rules_hold(world):
    moved = world.mkdir(world.home / "moved" / MODULES).parents[2]
    env = {"GRADLE_USER_HOME": moved}
    assert world.run(f"mkdir {OWN}; {FURTHER}", env=env).ok() == f"{moved}/caches\n"
    assert world.run(FURTHER, env={**env, "GRADLE_RO_DEP_CACHE": "/theirs"}).ok() == "/theirs\n"
    assert world.run(FURTHER, "--hide", moved, env=env).ok() == "none\n"
    assert world.run(f"echo {OWN}; {FURTHER}", "--write", moved, env=env).ok() == f"{moved}\nnone\n"


def test_a_checkout_reads_the_workspaces_dependencies_or_else_the_hosts(world):
    world.mkdir(world.home / ".gradle" / MODULES)
    world.cordon("checkout", "new", "a", "--kind", "copy").ok()
    install(world, 9)
    own = world.run(f"echo {OWN}").ok().strip()
    result = world.run(f"{FURTHER}; cat {OWN}/{program(9)}; test -f {OWN}/{marker(9)}", "--checkout", "a")
    assert result.ok() == f"{world.home}/.gradle/caches\nhost's 9\n"
    world.run(f"mkdir -p {OWN}/{MODULES}").ok()
    assert world.run(FURTHER, "--checkout", "a").ok() == f"{own}/caches\n"
