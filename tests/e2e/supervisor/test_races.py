"""The deputy acts on what it checked, though a second thread rewrites the path or swaps a directory meanwhile."""
import socket

import pytest

from support import servers, snapshot

from .common import snippet

CALLS = ["append", "empty", "truncate", "chmod", "times", "setxattr", "rename", "unlink"]
pytestmark = pytest.mark.stages("namespaces-abi4", "landlock-abi2")


def race(world, *arguments):
    return [world.toolbox.program("race"), *arguments]


def assert_raced(result):
    worked, failed = map(int, result.ok().split())
    assert worked and failed, "the calls did not meet both meanings of the path"


def assert_victim_survives(staged, victim, command):
    before = snapshot.take(victim)
    assert_raced(staged.run(command))
    assert snapshot.take(victim) == before


@pytest.mark.one_user
@pytest.mark.parametrize("call", CALLS)
def test_each_raced_call_changes_its_target_without_cordon(world, call):
    before = snapshot.take(world.outside)
    world.host(race(world, "rewrite", call, *["../../outside/file"] * 2))
    assert snapshot.take(world.outside) != before


@pytest.mark.parametrize("call", CALLS)
def test_rewriting_the_path_does_not_reach_a_guard(staged, call):
    staged.write("xmcp.json")
    assert_victim_survives(staged, staged.write(".mcp.json", "{}\n"),
                           race(staged, "rewrite", call, "xmcp.json", ".mcp.json"))


def test_rewriting_the_path_does_not_make_an_absent_guard(staged):
    assert_victim_survives(staged, staged.ws / ".pi", race(staged, "rewrite", "append", "xpi", ".pi"))


@pytest.mark.parametrize("call", CALLS)
def test_swapping_a_directory_for_a_symlink_does_not_reach_outside(staged, call):
    # Made by the command, so that the deputy acts in it.
    prepare = 'mkdir -p new/a; touch new/a/file; ln -s "$O" new/b; exec "$@"'
    command = ["sh", "-ec", prepare, "sh", *race(staged, "swap", call, "new/a/file", "new")]
    assert_victim_survives(staged, staged.outside, command)


@pytest.mark.parametrize("call", ["append", "truncate", "chmod"])
def test_swapping_a_file_for_a_symlink_does_not_reach_outside(staged, call):
    prepare = 'mkdir new; touch new/a; ln -s "$O/file" new/b; exec "$@"'
    command = ["sh", "-ec", prepare, "sh", *race(staged, "swap", call, "new/a", "new")]
    assert_victim_survives(staged, staged.outside, command)


def test_rewriting_the_path_does_not_read_a_hidden_file(staged):
    staged.write(".env", "secret\n")
    command = ["sh", "-ec", 'touch xenv; exec "$@"', "sh", *race(staged, "rewrite", "read", "xenv", ".env")]
    result = staged.run(command, "--hide", ".env")
    assert_raced(result)
    assert result.err == "" and "secret" in staged.call(race(staged, "rewrite", "read", ".env", ".env")).err


@pytest.mark.parametrize("call", ["connect", "sendto"])
@pytest.mark.stages("namespaces-abi0", "namespaces-abi4", "landlock-abi8", "landlock")
def test_rewriting_the_address_does_not_reach_a_host_socket(staged, call):
    server = servers.at_path(staged, staged.ws / "a.sock", socket.SOCK_DGRAM)
    with_own_server = snippet("""
own = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
own.bind("b.sock")
if os.fork() == 0:
    while True:
        own.recv(1)
os.execv(sys.argv[1], sys.argv[1:])
""", *race(staged, "rewrite", call, "b.sock", "a.sock"))
    assert_raced(staged.run(with_own_server))
    assert server.contacts() == 0
    staged.host(race(staged, "rewrite", call, "a.sock", "a.sock"))
    assert server.contacts() > 0
