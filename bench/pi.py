"""What the extension adds to a call of Pi's bash tool. The model is a script on loopback."""
import contextlib
import http.server
import json
import random
import statistics
import subprocess
import threading
from collections.abc import Iterator
from pathlib import Path

from setting import Setting
from subject import BACKENDS, CannotRun
from table import table

ROOT = Path(__file__).resolve().parent.parent
PI = [ROOT / "build/node/bin/node", ROOT / "tests/npm/node_modules/@earendil-works/pi-coding-agent/dist/bundle/cli.js"]
WARM_UP = 20


class Model(http.server.BaseHTTPRequestHandler):
    """Runs the user's message as a command, and then stops."""

    def do_POST(self) -> None:
        last = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"][-1]
        choice: dict[str, object] = {"delta": {"content": "done"}, "finish_reason": "stop"}
        if last["role"] == "user":
            function = {"name": "bash", "arguments": json.dumps({"command": last["content"][0]["text"]})}
            call = {"index": 0, "id": f"call{random.getrandbits(48)}", "type": "function", "function": function}
            choice = {"delta": {"tool_calls": [call]}, "finish_reason": "tool_calls"}
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(f"data: {json.dumps({'choices': [choice]})}\n\ndata: [DONE]\n\n".encode())

    def log_message(self, format: str, *arguments: object) -> None:
        pass


class Pi:
    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        assert process.stdin and process.stdout
        self.input, self.output = process.stdin, process.stdout

    def bash(self, command: str) -> tuple[float, bool]:
        """How long the call took, in milliseconds, and whether it worked."""
        self.input.write(json.dumps({"type": "prompt", "message": command}).encode() + b"\n")
        self.input.flush()
        words: list[str] = []
        for event in map(json.loads, self.output):
            if event.get("method") == "notify" and event["message"].startswith("stopwatch "):
                words = event["message"].split()
            if event["type"] == "agent_settled" and words:
                return float(words[1]), words[2] == "worked"
        raise CannotRun("Pi ended")


@contextlib.contextmanager
def running_pi(setting: Setting, workspace: Path, backend: str | None) -> Iterator[Pi]:
    config = setting.scratch / f"config-{backend}"
    (config / "cordon").mkdir(parents=True)
    (config / "cordon/config.json").write_text(json.dumps({"backend": backend or "auto"}))
    extensions = [ROOT / "bench/stopwatch.ts", *([ROOT / "integrations/pi/index.ts"] if backend else [])]
    argv = [*map(str, PI), "--mode", "rpc", "--no-session", "--provider", "script", "--model", "agent",
            *(word for extension in extensions for word in ("-e", str(extension)))]
    environment = {**setting.environment, "PI_OFFLINE": "1", "CORDON_BIN": str(setting.program),
                   "XDG_CONFIG_HOME": str(config)}
    with subprocess.Popen(argv, cwd=workspace, env=environment, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as process:
        pi = Pi(process)
        if pi.bash(f"touch {setting.outside}/proof")[1] != (backend is None):
            raise CannotRun("it did not deny a write outside")
        yield pi


def measure(setting: Setting) -> str:
    subprocess.run([ROOT / "tools/install-agents"], check=True)
    workspace = setting.new_workspace()
    with contextlib.ExitStack() as stack:
        server = stack.enter_context(http.server.ThreadingHTTPServer(("127.0.0.1", 0), Model))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        provider = {"baseUrl": f"http://127.0.0.1:{server.server_port}/v1", "api": "openai-completions", "apiKey": "x",
                    "models": [{"id": "agent"}]}
        (setting.home / ".pi/agent").mkdir(parents=True)
        (setting.home / ".pi/agent/models.json").write_text(json.dumps({"providers": {"script": provider}}))
        subjects = {f"cordon, {backend}" if backend else "Pi's own":
                    stack.enter_context(running_pi(setting, workspace, backend)) for backend in (None, *BACKENDS)}
        times: dict[str, list[float]] = {name: [] for name in subjects}
        for _ in range(WARM_UP + setting.rounds):
            for name in random.sample(list(subjects), len(subjects)):
                elapsed_ms, worked = subjects[name].bash("true")
                if not worked:
                    raise CannotRun("a command failed")
                times[name].append(elapsed_ms)
    medians = {name: statistics.median(series[WARM_UP:]) for name, series in times.items()}
    own = medians["Pi's own"]
    return table(["`bash` running `true`", "median, ms", "difference", "ratio"],
                 [[name, f"{median:.2f}", f"{median - own:+.2f}", f"{median / own:.2f}"]
                  for name, median in medians.items()])
