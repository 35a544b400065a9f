"""A named session, and the jobs that its tests leave running."""
import tempfile

from support.processes import named, state_of
from support.result import parse_report
from support.waiting import wait_for
from support.world import as_argv, python, shell

ADDRESSES = {"tcp": "socket.AF_INET, ('127.0.0.1', int(sys.argv[1]))", "file": "socket.AF_UNIX, 'server.sock'",
             "abstract": "socket.AF_UNIX, '\\0' + os.environ['TEST_WORLD']"}


def server(kind="tcp"):
    """Prints its port, if it has one, and goes to the background. It logs, and writes a file, for each client."""
    return shell(python(f"""import os, socket, sys
family, address = {ADDRESSES[kind]}
listener = socket.create_server(address, family=family)
print(listener.getsockname()[1] if family == socket.AF_INET else 0, flush=True)
if os.fork():
    os._exit(0)
if sys.argv[2] == "quiet":
    os.close(1), os.close(2)
while True:
    with listener.accept()[0] as peer:
        if sys.argv[2] != "quiet":
            print("x" * 100000, flush=True)
        open("served", "w").close()
        peer.send(b"hello")""", "0"))


def client(kind, port):
    return shell(python(f"""import os, socket, sys
family, address = {ADDRESSES[kind]}
peer = socket.socket(family)
peer.connect(address)
print(peer.recv(5).decode())""", port.strip()))


def job(name):
    """A shell line that leaves a process of this name running."""
    return f"ln -sf /bin/sleep {name}; ./{name} 1000 >/dev/null 2>&1 </dev/null & echo $! >{name}.pid"


def living(world, name=None):
    return [pid for pid in (named(world, name) if name else world.processes()) if state_of(pid) not in "ZX"]


def await_job(world, name):
    return wait_for(lambda: living(world, name), f"{name} to start")[0]


def await_end(world, name=None):
    wait_for(lambda: not living(world, name), f"{name or 'everything'} to end")


class Session:
    def __init__(self, world, *options, name="dev", **keywords):
        self.world, self.name, self.keywords = world, name, keywords
        self.entry = world.cordon("session", "start", name, "--json", *world.all_options(*options), **keywords).json()

    def argv(self, command, *options):
        return [self.world.program, "run", "--session", self.name, "--quiet", *options, "--", *as_argv(command)]

    def run(self, command, *options, **keywords):
        with tempfile.TemporaryFile(dir=self.world.root) as report:
            result = self.world.call(self.argv(command, "--report-fd", report.fileno(), *options),
                                     pass_fds=[report.fileno()], **{**self.keywords, **keywords})
            report.seek(0)
            result.events = parse_report(report.read())
        return result

    def leave(self, name):
        assert self.run(job(name)).one("exit")["background"]
        return await_job(self.world, name)

    def stop(self):
        self.world.cordon("session", "stop", self.name).ok()


def listed(world):
    return [entry["name"] for entry in world.cordon("session", "list", "--json").json()]
