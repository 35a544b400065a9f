"""Allowed hosts and ports, and published ones, through serve."""
import json
import socket

import pytest

from support import serve
from support.sites import GREETING, Site
from support.waiting import wait_for
from support.world import python, shell

pytestmark = pytest.mark.one_user

SERVER = """
import socket, sys
server = socket.create_server(("127.0.0.1", int(sys.argv[1])))
open("listening", "w").close()
while True:
    with server.accept()[0] as connection:
        connection.send(b"inside")
"""


def reaches(agent, command):
    return GREETING in agent.bash(command)["text"]


@pytest.mark.parametrize("source", ["options", "file", "config"])
def test_each_source_opens_only_what_it_names_and_the_status_shows_it(box, source):
    named, numbered, other = Site(box), Site(box), Site(box)
    keys = {**named.pin, "allowHosts": [named.host], "allowPorts": [numbered.port]}
    options = ["--resolve", "db.test=127.0.0.1", "--allow-host", named.host, "--allow-port", numbered.port]
    file = box.write(box.outside / "hosts.json", json.dumps(keys))
    given = {"file": {"files": [{"path": file, "trusted": True}]}, "config": {"config": keys}}.get(source, {})
    parent = serve.start(box, *(options if source == "options" else [])).open(**given)
    for agent in (parent, parent.child()):
        assert reaches(agent, named.command) and reaches(agent, numbered.by_address)
        assert not reaches(agent, f"{other.command}; {other.by_address}; {named.by_address}")
        assert {**keys, "resolve": ["db.test=127.0.0.1"], "network": "off"}.items() <= agent.status().items()
    assert other.contacts() == 0


def test_an_untrusted_file_opens_nothing_and_starts_no_questions(world):
    site = Site(world)
    keys = {**site.pin, "allowHosts": [site.address], "allowPorts": [site.port], "publish": [1], "askOnConnect": True}
    world.write(".cordon.json", json.dumps(keys))
    server = serve.Server(world)
    server.request("initialize", protocolVersion=1, capabilities={"human": True, "askOnConnect": True})
    agent = server.open(files=[{"path": world.write(world.outside / "hosts.json", json.dumps(keys))}])
    assert not reaches(agent, site.by_address)
    assert [key for key in keys if agent.status()[key]] == []
    assert sum(all(key in notice for key in keys) for notice in server.notices) == 2


def test_jobs_checkouts_and_piped_processes_have_the_hosts(box):
    site = Site(box)
    agent = serve.start(box).open(config={**site.pin, "allowHosts": [site.host]})
    assert agent.bash(f"mkfifo go; (read <go; {site.command} >got) >/dev/null 2>&1 &")["background"]
    agent.bash("echo >go")
    wait_for(lambda: (box.ws / "got").exists() and box.read("got") == GREETING, "the job's connection")
    agent.start("process/spawn", argv=["bash", "-c", site.command]).await_output(GREETING)
    agent.bash("rm go")
    assert not agent.request("checkout/new", name="side", kind="copy")["isError"]
    outcome = agent.request("tool/call", name="bash", arguments={"command": site.command}, checkout="side")
    assert outcome["text"] == GREETING


def test_the_parents_session_has_the_published_port_and_other_calls_run_beside_it(box):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    agent = serve.start(box, "--publish", port).open()
    assert not agent.request("checkout/new", name="side", kind="copy")["isError"]
    assert agent.bash(f"{shell(python(SERVER, str(port)))} >/dev/null 2>&1 &")["background"]
    wait_for((box.ws / "listening").exists, "the server")
    child = agent.child()
    for outcome in (agent.bash("true"), agent.tool("write", path="made", content=""), child.bash("true"),
                    agent.request("tool/call", name="bash", arguments={"command": "true"}, checkout="side")):
        assert not outcome["isError"], outcome
    with socket.create_connection(("127.0.0.1", port)) as connection:
        assert connection.recv(64) == b"inside"
    assert (agent.status()["publish"], child.status()["publish"]) == ([port], [])
