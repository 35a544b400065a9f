"""
A client for `cordon serve`. It has no thread: it reads, and answers questions, only while it waits or writes.

    server = serve.start(world, "--no-supervisor", human=[{"choice": "deny"}])
    agent = server.open(config={"approvalMode": "human"})
    assert agent.bash("echo hi")["text"] == "hi\\n"
    call = agent.start_tool("bash", command="sleep 60", stream=True)
    call.cancel()
    assert call.result()["cancelled"]
"""
import base64
import itertools
import json
import os
import select
import subprocess
import tempfile
import time

from .waiting import PATIENCE_S

DEFER = object()  # As an answer: leave the question open, for `Server.question`.


class RpcError(Exception):
    """An error reply. As a scripted answer, it is sent as one."""

    def __init__(self, code=-32000, message="unavailable", data=None):
        super().__init__(code, message, data)
        self.code, self.message, self.data = code, message, data


def encode(data):
    return base64.b64encode(os.fsencode(data)).decode()


class Call:
    """A request that has been sent."""

    def __init__(self, server, id):
        self.server, self.id = server, id

    @property
    def done(self):
        """Whether the reply has been read so far."""
        return self.id in self.server.replies

    def reply(self):
        return self.server.until(lambda: self.server.replies.get(self.id), f"the reply to {self.id!r}")

    def result(self):
        if "error" in self.reply():
            raise RpcError(**self.reply()["error"])
        return self.reply()["result"]

    def error(self):
        assert "error" in self.reply(), f"expected an error: {self.reply()}"
        return RpcError(**self.reply()["error"])

    def output(self, stream="stdout"):
        """The bytes that have been streamed so far."""
        return b"".join(base64.b64decode(chunk["data"]) for chunk in self.server.notified("output")
                        if (chunk["call"], chunk["stream"]) == (self.id, stream))

    def await_output(self, data, stream="stdout"):
        self.server.until(lambda: os.fsencode(data) in self.output(stream), f"{data!r} on {stream}")
        return self

    def write(self, data=b"", end=False):
        return self.server.request("process/write", call=self.id, data=encode(data), end=end)

    def cancel(self):
        return self.server.request("cancel", call=self.id)


class Question:
    """A request from the server. `question["kind"]` is one of its parameters."""

    def __init__(self, server, message):
        self.server, self.id, self.method, self.params = server, message["id"], message["method"], message["params"]
        self.deferred = False

    def __getitem__(self, name):
        return self.params[name]

    def __repr__(self):
        return f"{self.method} {self.params}"

    @property
    def withdrawn(self):
        return {"question": self.id} in self.server.notified("ask/withdrawn")

    def answer(self, answer):
        """Takes a result or an RpcError. A string is short for the human's `choice` or the reviewer's `text`."""
        if isinstance(answer, RpcError):
            return self.server.send({"id": self.id, "error": {"code": answer.code, "message": answer.message}})
        if isinstance(answer, str):
            answer = {"choice" if self.method == "ask/human" else "text": answer}
        self.server.send({"id": self.id, "result": answer})


class Agent:
    def __init__(self, server, id):
        self.server, self.id = server, id

    def start(self, method, /, **params):
        return self.server.start(method, agent=self.id, **params)

    def request(self, method, /, **params):
        return self.start(method, **params).result()

    def start_tool(self, name, /, **arguments):
        """`cwd`, `env` and `stream` go to the call; every other keyword is one of the tool's arguments."""
        options = {key: arguments.pop(key) for key in ("cwd", "env", "stream") if key in arguments}
        return self.start("tool/call", name=name, arguments=arguments, **options)

    def tool(self, name, /, **arguments):
        return self.start_tool(name, **arguments).result()

    def bash(self, command, **arguments):
        return self.tool("bash", command=command, **arguments)

    def child(self):
        return self.server.open(parent=self.id)

    def status(self):
        return self.request("agent/status")


class Server:
    """
    `human` and `reviewer` are scripts: lists of answers, one used for each question. An answer is what
    `Question.answer` takes, DEFER, or a function from the question to either. A question beyond the script fails the
    test. `messages` is everything that has been read, and `questions` every question.
    """

    def __init__(self, world, *options, **keywords):
        self.log = world.cleanup.enter_context(tempfile.TemporaryFile(dir=world.root))
        self.process = world.spawn([world.program, "serve", *world.all_options(*options)], stdin=subprocess.PIPE,
                                   **{"stderr": self.log, **keywords})
        os.set_blocking(self.process.stdin.fileno(), False)
        self.human, self.reviewer, self.messages, self.questions, self.replies = [], [], [], [], {}
        self.ended = False
        self._ids, self._incoming, self._outgoing, self._handed = itertools.count(1), bytearray(), bytearray(), []

    def initialize(self, human=True, reviewer=True):
        return self.request("initialize", protocolVersion=1, capabilities={"human": human, "reviewer": reviewer})

    def open(self, **params):
        return Agent(self, self.request("agent/open", **params)["agent"])

    def start(self, method, /, **params):
        call = Call(self, next(self._ids))
        self.send({"id": call.id, "method": method, "params": params})
        return call

    def request(self, method, /, **params):
        return self.start(method, **params).result()

    def send(self, message):
        self.send_raw(json.dumps({"jsonrpc": "2.0", **message}, default=os.fspath).encode() + b"\n")

    def send_raw(self, data):
        self._outgoing += data
        self.until(lambda: not self._outgoing, "the server to read its input")

    def notified(self, method):
        return [message["params"] for message in self.messages if message.get("method") == method]

    @property
    def notices(self):
        return [notice["message"] for notice in self.notified("notice")]

    def asked(self, whom):
        """The questions to the "human" or the "reviewer"."""
        return [question for question in self.questions if question.method == f"ask/{whom}"]

    def question(self):
        """Waits for the next deferred question."""
        def find():
            return next((each for each in self.questions if each.deferred and each not in self._handed), None)
        self._handed.append(self.until(find, "a question"))
        return self._handed[-1]

    def next_message(self):
        """Waits for one more line, such as an error without an id."""
        count = len(self.messages)
        return self.until(lambda: self.messages[count:], "a message")[0]

    @property
    def stderr(self):
        return os.pread(self.log.fileno(), 1 << 20, 0).decode(errors="backslashreplace")

    def close(self):
        """Ends the input, reads what is left, and gives the exit status."""
        self.process.stdin.close()
        self.until(lambda: self.ended, "the end of the output")
        return self.process.wait(PATIENCE_S)

    def until(self, condition, what):
        """Talks to the server until the condition has a true value, and gives that."""
        deadline = time.monotonic() + PATIENCE_S
        while not (value := condition()):
            assert not self.ended, f"the server ended before {what}: {self.stderr}"
            assert time.monotonic() < deadline, f"gave up waiting for {what}: {str(self.messages[-3:])[:2000]}"
            self._step()
        return value

    def _step(self):
        """Handles one message at most, so that `next_message` misses none."""
        if (end := self._incoming.find(b"\n")) >= 0:
            line = self._incoming[:end].decode()
            del self._incoming[:end + 1]
            return self._receive(json.loads(line))
        events = select.poll()
        events.register(self.process.stdout, select.POLLIN)
        if self._outgoing:
            events.register(self.process.stdin, select.POLLOUT)
        for descriptor, _ in events.poll(50):
            if descriptor == self.process.stdout.fileno():
                data = os.read(descriptor, 1 << 20)
                self._incoming += data
                self.ended = not data
            else:
                del self._outgoing[:os.write(descriptor, self._outgoing)]

    def _receive(self, message):
        self.messages.append(message)
        if "method" not in message:
            self.replies[message["id"]] = message
        elif "id" in message:
            self.questions.append(question := Question(self, message))
            script = self.human if question.method == "ask/human" else self.reviewer
            assert script, f"an unexpected question: {question}"
            answer = script.pop(0)
            answer = answer(question) if callable(answer) else answer
            question.deferred = answer is DEFER
            if not question.deferred:
                question.answer(answer)


def start(world, *options, human=(), reviewer=(), **keywords):
    """An initialized server. For `human` or `reviewer`, None leaves the capability out. Keywords go to `spawn`."""
    server = Server(world, *options, **keywords)
    server.initialize(human=human is not None, reviewer=reviewer is not None)
    server.human, server.reviewer = list(human or ()), list(reviewer or ())
    return server
