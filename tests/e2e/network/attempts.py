"""Many attempts in one run. Each is an expression for client.py, with the value that it should have."""
from pathlib import Path

from support.world import python

SOURCE = Path(__file__).with_name("client.py").read_text()
REFUSED, CLOSED = "ENETUNREACH", "ECONNREFUSED"


def client(*expressions, prelude=""):
    return python(SOURCE, prelude, *expressions)


def check(result, expected):
    result.ok()
    assert dict(zip(expected, result.json())) == expected, str(result)
    return result


def confined(runner, expected, *options, prelude="", **keywords):
    return check(runner.run(client(*expected, prelude=prelude), *options, **keywords), expected)


def unconfined(world, expected, prelude="", **keywords):
    return check(world.call(client(*expected, prelude=prelude), **keywords), expected)


def only(site, reached, refused, *options, **keywords):
    """All get their values unconfined. Confined, the second lot is refused."""
    unconfined(site, {**reached, **refused})
    return confined(site, {**reached, **dict.fromkeys(refused, REFUSED)}, *options, **keywords)


def greet(host, port):
    return f"greet({host!r}, {port})"


def allowing(*hosts):
    return [word for host in hosts for word in ("--allow-host", host)]


def denied(result):
    return [(denial["host"], denial["port"]) for denial in result.denials]


def with_proxy(site):
    """Options under which cordon offers its proxy on either back end."""
    return ["--no-supervisor"] if site.backend == "namespaces" else []
