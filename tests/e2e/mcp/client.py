"""`cordon mcp` behind one of the official clients, which driver.mjs works."""
import contextlib
import itertools
import json
import queue
import subprocess
import threading
from typing import NamedTuple

from support.waiting import PATIENCE_S

LIBRARIES = ("sdk", "client")
FORMS = {"elicitation": {"form": {}}}


class Outcome(NamedTuple):
    text: str
    is_error: bool

    def ok(self):
        assert not self.is_error, self.text
        return self.text

    def failed(self):
        assert self.is_error, self.text
        return self.text


def accept(decision, **more):
    return {"action": "accept", "content": {"decision": decision, **more}}


class Driver:
    """Node takes long to load the clients, so one process serves many tests in turn."""

    def __init__(self, node, script, account):
        self.process = subprocess.Popen([node, script], cwd=script.parent, env={},
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, **account.popen_keywords)
        self.ids, self.arrivals, self.events = itertools.count(), queue.SimpleQueue(), []
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        for line in self.process.stdout:
            self.arrivals.put(json.loads(line))
        self.arrivals.put(None)

    def send(self, order, **fields):
        number = next(self.ids)
        self.process.stdin.write(json.dumps({"id": number, "order": order, **fields}).encode() + b"\n")
        self.process.stdin.flush()
        return number

    def take(self, key, value=None):
        """Removes the first event that has this key, or this value for it, and gives it."""
        while True:
            for event in self.events:
                if key in event and value in (None, event[key]):
                    self.events.remove(event)
                    return event
            event = None
            with contextlib.suppress(queue.Empty):
                event = self.arrivals.get(timeout=PATIENCE_S)
            assert event, f"no {key} came; there was only {self.events}"
            self.events.append(event)

    def do(self, order, **fields):
        reply = self.take("id", self.send(order, **fields))
        assert "error" not in reply, reply
        return reply["result"]

    def seen(self, key):
        return [event[key] for event in self.events if key in event]


class Client:
    def __init__(self, driver, world, library, options, client_options):
        self.driver = driver
        server = {"command": str(world.program), "args": ["mcp", *map(str, world.all_options(*options))],
                  "cwd": str(world.ws), "env": {name: str(value) for name, value in world.env.items()}}
        self.greeting = driver.do("connect", name=library, server=server, options=client_options)

    def begin(self, tool, **arguments):
        return self.driver.send("callTool", name=tool, arguments=arguments)

    def outcome(self, call):
        reply = self.driver.take("id", call)
        assert "error" not in reply and not self.driver.seen("complaint"), (reply, self.driver.events)
        (content,) = reply["result"]["content"]
        assert content["type"] == "text"
        return Outcome(content["text"], reply["result"]["isError"])

    def call(self, tool, **arguments):
        """A call in which nobody is asked anything."""
        return self.outcome(self.begin(tool, **arguments))

    def bash(self, command, **more):
        return self.call("bash", command=command, **more)

    def question(self):
        return self.driver.take("question")

    def answer(self, question, result):
        """With None, the client's handler throws."""
        self.driver.do("answer", question=question["question"], result=result)

    def call_and_answer(self, result, tool, **arguments):
        """Gives the one question that the call asks, and its outcome."""
        call = self.begin(tool, **arguments)
        question = self.question()
        self.answer(question, result)
        return question, self.outcome(call)
