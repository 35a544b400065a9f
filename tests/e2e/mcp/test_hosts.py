"""Hosts over MCP."""
import json

import pytest

from support.sites import GREETING, Site

from .client import accept

pytestmark = pytest.mark.unprivileged


def test_a_host_is_allowed_by_an_option_or_granted_after_its_denial(world, connect):
    site, allowed = Site(world), Site(world)
    client = connect("--resolve", "db.test=127.0.0.1", "--allow-host", allowed.host)
    assert client.bash(allowed.command).ok() == GREETING
    assert f'path "{site.host}"' in client.bash(site.command).failed()
    question, outcome = client.call_and_answer(accept("allow"), "sandbox_request", access="connect", path=site.host,
                                               justification="The tests need it.")
    assert f"Host: {site.host}" in question["message"] and "for ten minutes" in outcome.ok()
    assert client.bash(site.command).ok() == GREETING


def test_a_waiting_connection_is_elicited(world, connect):
    site, other = Site(world), Site(world)
    world.write(world.home / ".config/cordon/config.json", json.dumps({**site.pin, "askOnConnect": True}))
    client = connect()
    assert client.call_and_answer(accept("allow"), "bash", command=site.command)[1].ok() == GREETING
    assert "not granted" in client.call_and_answer({"action": "decline"}, "bash", command=other.command)[1].failed()
    client.bash(other.command).failed()
    assert other.contacts() == 0
