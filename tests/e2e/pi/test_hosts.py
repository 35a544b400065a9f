"""Hosts in Pi."""
import pytest

from support.sites import GREETING, Site

from .steps import DENIED

pytestmark = pytest.mark.unprivileged


def test_hosts_are_listed_granted_and_asked_about_while_a_connection_waits(world, setup):
    allowed, site, held = Site(world), Site(world), Site(world)
    setup.save(world.home / ".config/cordon/config.json",
               {**site.pin, "allowHosts": [allowed.host], "approvalMode": "human", "askOnConnect": True})
    pi = setup.start()
    assert GREETING in pi.bash(allowed.command)
    pi.start("bash", command=held.command)
    assert "is waiting to connect" in pi.answer("Allow")["title"] and GREETING in pi.result()

    pi.start("bash", command=site.command)
    pi.answer(None)
    assert DENIED in pi.result() and "sandbox_request" in pi.bash(site.command) and site.contacts() == 0
    pi.start("sandbox_request", access="connect", path=site.host, justification="The tests need it.")
    assert f"Host: {site.host}" in pi.answer("Allow")["title"] and "You may now connect" in pi.result()
    assert GREETING in pi.bash(site.command)

    status = pi.command("/permission")
    assert f"Network: off, asks on connect\n  Allowed hosts: {allowed.host}\n" in status
    assert f"until this request ends:\n  {held.host}\n  {site.host}" in status
    pi.finish()
    assert site.host not in pi.command("/permission")
