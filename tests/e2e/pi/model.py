"""A model on loopback whose every answer the test gives, so that a test reads as the conversation does."""
import contextlib
import itertools
import json
import queue
import re
import socket
import socketserver
import threading
from http.server import BaseHTTPRequestHandler

from support.waiting import wait_for

ALLOW = '{"decision":"ALLOW"}'


def text_of(message):
    content = message.get("content") or ""
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


def event_stream(*choices):
    events = [json.dumps({"id": "reply", "choices": [{"index": 0, **choice}]}) for choice in choices]
    return "".join(f"data: {event}\n\n" for event in [*events, "[DONE]"])


class Request:
    """One call of the model, which waits for its answer."""

    def __init__(self, body):
        self.body, self.model, self.messages = body, body["model"], body["messages"]
        self.tools = {tool["function"]["name"]: tool["function"] for tool in body.get("tools", [])}
        self.response = queue.SimpleQueue()

    def say(self, text, finish="stop", **delta):
        self.response.put((200, event_stream({"delta": {"role": "assistant", "content": text, **delta}},
                                             {"delta": {}, "finish_reason": finish})))

    def fail(self):
        self.response.put((400, '{"error": {"message": "out of order"}}'))

    @property
    def evidence(self):
        """What a reviewer was given."""
        prompt = text_of(self.messages[-1])
        return json.loads(prompt[prompt.index("{"):prompt.rindex("}") + 1])


class Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_POST(self):
        request = Request(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.server.requests.append(request)
        self.server.waiting.append(request)
        status, body = request.response.get()
        with contextlib.suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", "text/event-stream" if status == 200 else "application/json")
            self.end_headers()
            self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


class Model(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.requests, self.waiting = [], []
        self.thread = threading.Thread(target=self.serve_forever, daemon=True)
        self.thread.start()

    def close(self):
        self.socket.shutdown(socket.SHUT_RDWR)  # This wakes the thread.
        self.shutdown()
        self.server_close()
        for request in self.requests:
            request.fail()

    def catalogue(self):
        """Pi's models.json. Only "agent" and "judge" can think."""
        models = [{"id": name, "input": ["text", "image"], "reasoning": name in ("agent", "judge"),
                   "contextWindow": 10_000_000} for name in ("agent", "judge", "plain", "child", "grandchild")]
        return {"providers": {"mock": {"baseUrl": f"http://127.0.0.1:{self.server_address[1]}/v1",
                                       "api": "openai-completions", "apiKey": "x", "models": models}}}

    def take(self, fits, what):
        request = wait_for(lambda: next(filter(fits, list(self.waiting)), None), what)
        self.waiting.remove(request)
        return request

    def review(self):
        """Waits for the next request without tools."""
        return self.take(lambda request: not request.tools, "a review")

    @property
    def reviews(self):
        return [request for request in self.requests if not request.tools]


class Agent:
    """The model's side of the session that uses the model of this name. A result is the text that the model sees."""

    ids = itertools.count()

    def __init__(self, model, name="agent"):
        self.model, self.name = model, name
        self.request, self.calls = None, []

    def listen(self):
        """Gives the request that awaits an answer."""
        self.request = self.request or self.model.take(lambda request: request.model == self.name and request.tools,
                                                       f"Pi to call the model {self.name}")
        return self.request

    def say(self, text="Done.", **keywords):
        self.listen().say(text, **keywords)
        self.request = None

    def start_all(self, *calls, **keywords):
        """Makes calls, each a name and its arguments, in one message."""
        self.calls = [f"call{next(self.ids)}" for _ in calls]
        self.say("", finish="tool_calls", **keywords, tool_calls=[
            {"index": index, "id": self.calls[index], "type": "function",
             "function": {"name": name, "arguments": json.dumps(arguments, default=str)}}
            for index, (name, arguments) in enumerate(calls)])

    def results(self):
        found = {message.get("tool_call_id"): text_of(message) for message in self.listen().messages}
        return [found[call] for call in self.calls]

    def start(self, name, /, **arguments):
        self.start_all((name, arguments))

    def result(self):
        return self.results()[0]

    def tool(self, name, /, **arguments):
        self.start(name, **arguments)
        return self.result()

    def bash(self, command, **arguments):
        return self.tool("bash", command=command, **arguments)

    def works(self, command):
        """Whether the command succeeded. It must have run."""
        result = self.bash(f"({command}); echo status=$?")
        status = re.search(r"status=(\d+)$", result, re.MULTILINE)
        assert status, result
        return status[1] == "0"
