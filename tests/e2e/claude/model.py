"""A scripted model behind Anthropic's Messages interface, on loopback."""
import http.server
import itertools
import json
import threading
from dataclasses import dataclass, field

SUBAGENT = "Follow the subagent's script."
NUMBERS = itertools.count()  # A resumed conversation has the earlier ids in it.


@dataclass
class Outcome:
    """What the model is told of one call."""
    text: str
    failed: bool
    conversation: str = field(repr=False)  # All that it has been told so far.

    def ok(self):
        assert not self.failed, self.text
        return self.text

    def error(self):
        assert self.failed, self.text
        return self.text


def text_of(content):
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)


def events(number, call):
    """One message, with a call of a tool or else the last words."""
    yield "message_start", {"message": {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "m",
                                        "content": [], "usage": {"input_tokens": 1, "output_tokens": 1}}}
    if call:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1], default=str)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Finished."}
    yield "content_block_start", {"index": 0, "content_block": block}
    yield "content_block_delta", {"index": 0, "delta": delta}
    yield "content_block_stop", {"index": 0}
    yield "message_delta", {"delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": {"output_tokens": 1}}
    yield "message_stop", {}


class Model:
    """A script is a generator that yields (tool, input), and is sent each call's Outcome."""

    def __init__(self, world, script, subagent=None):
        self.scripts, self.waiting = {False: script, True: subagent}, {}
        self.failure, self.is_finished = None, False
        model = self

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["content-length"])))
                number = next(NUMBERS)
                call = model.next_call(request, number) if request.get("tools") else None
                self.send_response(200)
                self.send_header("content-type", "text/event-stream")
                self.end_headers()
                for kind, data in events(number, call):
                    self.wfile.write(f"event: {kind}\ndata: {json.dumps({'type': kind, **data})}\n\n".encode())

            def log_message(self, *_):
                pass

        server = world.cleanup.enter_context(http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        world.cleanup.callback(server.shutdown)
        self.url = f"http://127.0.0.1:{server.server_port}"

    def next_call(self, request, number):
        is_subagent = SUBAGENT in text_of(request["messages"][0]["content"])
        conversation = json.dumps(request["messages"])
        results = {part["tool_use_id"]: Outcome(text_of(part["content"]), bool(part.get("is_error")), conversation)
                   for message in request["messages"] if isinstance(message["content"], list)
                   for part in message["content"] if part["type"] == "tool_result"}
        try:
            call = self.scripts[is_subagent].send(results.get(self.waiting.get(is_subagent)))
        except StopIteration:
            self.is_finished |= not is_subagent
            return None
        except BaseException as failure:
            self.failure = self.failure or failure
            return None
        self.waiting[is_subagent] = f"toolu_{number}"
        return call

    def check(self):
        """Raises what a script raised."""
        if self.failure:
            raise self.failure
        assert self.is_finished, "the script did not reach its end"
