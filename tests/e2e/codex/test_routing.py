"""Routing through the proxies that the environment names, under Codex's real helpers and under cordon."""
import json
import re
import socket

import pytest

from network.mocks import Service
from support import hosts, servers
from support.world import BACKENDS, python

from . import helpers, policies
from .cases import READ_ONLY
from .test_helper import RAN, refusal

pytestmark = pytest.mark.unprivileged

# The real helpers change the ports in the variables, so the client reads them there. One of their new ports may by
# chance be another server's number, so each server says its own.
REACHED = """
import json, os, re, socket, sys
def answer(port):
    try:
        return socket.create_connection(("127.0.0.1", port)).recv(64)
    except OSError:
        return None
for name, port in json.loads(sys.argv[1]).items():
    if answer(int(re.findall(r":(\\d+)", os.environ.get(name, f":{port}"))[-1])) == b"%d" % port:
        print(name)
"""
TOOLS = ["HTTP", "HTTPS", "ALL", "FTP", "WS", "WSS", "NPM_CONFIG", "NPM_CONFIG_HTTP", "NPM_CONFIG_HTTPS", "YARN_HTTP",
         "YARN_HTTPS", "BUNDLE_HTTP", "BUNDLE_HTTPS", "DOCKER_HTTP", "DOCKER_HTTPS", "PIP", "RSYNC"]
OLD_POLICY = {"type": "read-only"}
OLD_FLAGS = ["--use-bwrap-sandbox", "--allow-network-for-proxy"]


def managed(*ports, **more):
    return ["--managed-network", json.dumps({"loopbackPorts": ports, **more})]


def new_port(world):
    listener = world.cleanup.enter_context(socket.create_server(("127.0.0.1", 0)))
    port = listener.getsockname()[1]
    Service(world, listener, lambda connection: connection.sendall(b"%d" % port))
    return port


def reached(world, policy, flags, env):
    """What answers under the real helper and under each back end, which must agree; or else their exit status."""
    ports = {"other": new_port(world), **{name: int(re.findall(r":(\d+)", url)[-1]) for name, url in env.items()}}
    command = python(REACHED, json.dumps(ports))
    assert world.host(command, env=env).split() == list(ports)
    real = helpers.real(world, "0.177" if policies.is_profile(policy) else "0.105")
    launcher = hosts.with_mounts(world, "--bind", world.mkdir(world.root / "tmp"), "/tmp")
    words = [*policies.arguments(world, policy), *flags, "--", *command]
    results = [world.call([*helper, *words], env=env, under=launcher)
               for helper in [[real], *(helpers.cordon(world, backend) for backend in BACKENDS)]]
    outcomes = [result.code or set(result.out.split()) for result in results]
    assert outcomes[0] == outcomes[1] == outcomes[2], "\n".join(map(str, results))
    return outcomes[0]


def test_the_same_variables_are_heeded(world):
    names = [*(f"{tool}_PROXY" for tool in TOOLS), *(f"{tool}_proxy".lower() for tool in TOOLS), "Http_Proxy"]
    ports = [new_port(world) for _ in names]
    env = {name: f"http://127.0.0.1:{port}" for name, port in zip(names, ports)}
    old, new = reached(world, OLD_POLICY, OLD_FLAGS, env), reached(world, READ_ONLY, managed(*ports), env)
    assert {"HTTP_PROXY", "all_proxy", "PIP_PROXY"} <= old & new and not {"other", "RSYNC_PROXY"} & (old | new)
    assert "Http_Proxy" in old - new and "WS_PROXY" in new - old


@pytest.mark.parametrize("policy", [{"type": "danger-full-access"}, {"type": "disabled"}], ids=["old", "profile"])
def test_only_proxies_on_the_loopback_are_reached_even_if_the_policy_has_no_limits(world, policy):
    forms = {"HTTP_PROXY": "127.0.0.1:{}", "HTTPS_PROXY": "http://me:p%40ss@LocalHost:{}/",
             "ALL_PROXY": "socks5h://localhost:{}", "FTP_PROXY": "http://proxy.test:{}",
             "PIP_PROXY": "http://127.0.0.1@proxy.test:{}", "YARN_HTTP_PROXY": "http://127.0.0.2:{}",
             "YARN_HTTPS_PROXY": "http://[::1]:{}"}
    ports = [new_port(world) for _ in forms]
    env = {name: form.format(port) for (name, form), port in zip(forms.items(), ports)}
    flags = managed(*ports) if policies.is_profile(policy) else OLD_FLAGS
    assert reached(world, policy, flags, env) == {"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"}


def test_with_no_proxy_on_the_loopback_nothing_runs(world):
    port = new_port(world)
    for env in [{}, {"HTTP_PROXY": f"http://proxy.test:{port}"}]:
        assert reached(world, OLD_POLICY, OLD_FLAGS, env) == reached(world, READ_ONLY, managed(port), env) == 101
    assert "HTTP_PROXY" in refusal(helpers.run(world, READ_ONLY, RAN, *managed(port)), 101, "gateway-failed")


def test_the_managed_ports_are_a_limit(world):
    port, unlisted = new_port(world), new_port(world)
    env = {"HTTP_PROXY": f"http://127.0.0.1:{port}", "ALL_PROXY": f"socks5://me:secret@127.0.0.1:{unlisted}"}
    assert reached(world, READ_ONLY, managed(port), env) == 101
    message = refusal(helpers.run(world, READ_ONLY, RAN, *managed(port), env=env), 101, "gateway-failed")
    assert f"ALL_PROXY names port {unlisted}" in message and "secret" not in message
    assert reached(world, {**READ_ONLY, "network": "enabled"}, managed(allowLocalBinding=True), env) == set()
    assert reached(world, {"type": "disabled"}, [*managed(port, unlisted), "--use-legacy-landlock"], env) == set()


def test_a_listed_port_or_socket_that_is_no_proxy_stays_closed(box):
    proxy, listed, unix = servers.on_loopback(box), servers.on_loopback(box), servers.at_path(box, box.root / "socket")
    flags = managed(proxy.port, listed.port, allowUnixSockets=[unix.address])
    env = {"HTTP_PROXY": f"http://127.0.0.1:{proxy.port}"}
    for server in [listed, unix]:
        assert box.host(server.client()) == servers.GREETING
        assert helpers.run(box, READ_ONLY, server.client(), *flags, env=env).code == 1 and server.contacts() == 1
    assert helpers.run(box, READ_ONLY, ["env"], *flags, env=env).ok() == box.host(["env"], env=env)


def test_what_cannot_be_honoured_or_read_is_refused(world):
    result = helpers.run(world, READ_ONLY, RAN, *managed(), env={"CODEX_NETWORK_PROXY_ATTRIBUTION": "secret"})
    assert "secret" not in refusal(result, 101, "backend-unsupported")
    for value in ["x", "[]", '{"loopbackPorts":80}', '{"loopbackPorts":[65536]}', '{"allowLocalBinding":1}',
                  '{"allowUnixSockets":[1]}', '{"transparentTcp":true}']:
        result = helpers.run(world, READ_ONLY, RAN, "--managed-network", value)
        assert "--managed-network" in refusal(result, 2, "bad-config")
