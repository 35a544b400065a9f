"""cordon check: the verdict, the deciding rule and where it came from."""
import pytest

from support.hosts import NO_LANDLOCK, NO_NAMESPACES, failing

pytestmark = pytest.mark.one_user


@pytest.mark.parametrize("arguments, status, source", [
    ("write new/deep/file", 0, "workspace"),
    ("write /tmp/x", 0, "temporary directory"),
    ("write /dev/null", 0, "system"),
    ("read ../../outside/file", 0, "default"),
    ("write ../../outside/file", 1, "default"),
    ("write ../project-backup/x", 1, "default"),
    ("write link/file", 1, "default"),
    ("write link/../home/project/x", 0, "workspace"),
    ("read ~/.aws/credentials", 1, "secret"),
    ("write .git/hooks/pre-commit", 1, "guard"),
    ("read .git/hooks/pre-commit", 0, "guard"),
    ("write .pi/absent", 1, "guard"),
    ("write .git/index", 0, "workspace"),
    ("-w src write README", 0, "git root"),
    ("-w src --no-git-root write README", 1, "default"),
    ("--mode read-only write README", 1, "default"),
    ("--mode danger-full-access write ~/.ssh/id", 0, "danger-full-access"),
    ("--strict read link/file", 1, "--strict"),
    ("--strict read /usr/bin/env", 0, "system"),
    ("--write ~/cache write ~/cache/x", 0, "--write ~/cache"),
    ("--hide src/*.c read src/main.c", 1, "--hide src/*.c"),
    ("write src/main.c --read src", 1, "--read src"),
])
def test_the_verdict_names_the_deciding_rule(world, arguments, status, source):
    world.repository()
    world.symlink("link", world.outside)
    result = world.cordon("check", *arguments.split())
    verdict, rule, *_ = result.out.splitlines()
    assert (result.code, verdict.split(":")[0]) == (status, ["allowed", "denied"][status])
    assert f"({source}" in rule


def test_json_has_the_resolved_path_and_the_narrowest_grant(world):
    world.symlink("link", world.outside)
    assert world.cordon("check", "--json", "write", "link/file").json() == {
        "allowed": False, "op": "write", "path": f"{world.outside}/file", "rule": "default",
        "grant": str(world.outside)}


@pytest.mark.parametrize("path, grant", [("notes", "notes"), (".config/tool/x", ".config/tool")])
def test_the_grant_is_never_the_home_directory(world, path, grant):
    assert world.cordon("check", "--json", "write", world.home / path).json()["grant"] == str(world.home / grant)


@pytest.mark.parametrize("name", ["plain", "a b", "it's", "[id]", "*"])
def test_the_advice_can_be_pasted_into_a_shell(world, name):
    env = {"TARGET": world.mkdir(world.outside / name) / "new"}
    option = world.cordon("check", "write", env["TARGET"]).out.splitlines()[-1].split(" with ")[1]
    assert world.call(f'"$CORDON" check {option} write "$TARGET"', env=env).code == 0
    assert world.call(f'"$CORDON" check {option} write "$O/file"', env=env).code == 1


def test_check_needs_no_back_end_and_changes_nothing(world):
    before = world.snapshot()
    assert world.cordon("check", "write", "new", under=failing(world, *NO_NAMESPACES, *NO_LANDLOCK)).code == 0
    assert world.snapshot() == before


def test_a_policy_that_cannot_be_made_is_neither_verdict(world):
    world.cordon("check", "--hide", "[", "read", "x").failed_with("bad-pattern")


@pytest.mark.one_user
@pytest.mark.parametrize("target", ["app.test:443", "[2001:db8::1]:80", "localhost:5432"])
def test_a_connection_can_be_checked_and_its_advice_followed(world, target):
    denied = world.cordon("check", "connect", target)
    option = denied.out.splitlines()[-1].split(" with ")[1].split(",")[0]
    assert (denied.code, denied.out.splitlines()[1]) == (1, "rule: network off")
    assert world.call(f'"$CORDON" check {option} connect "{target}"').code == 0
    assert world.call(f'"$CORDON" check {option} connect "{target}1"').code == 1
    assert world.cordon("check", "--json", "--net", "on", "connect", target).json()["rule"] == "network on"


@pytest.mark.one_user
def test_a_connection_needs_a_port(world):
    assert "HOST:PORT" in world.cordon("check", "connect", "app.test").failed_with("usage")
