"""The real agents, confined whole, with a scripted model."""
import http.server
import json
import shlex
import threading

import pytest

from support import agents
from support.world import finish

from claude.harness import Claude, bash, write
from claude.model import Model
from codex import helpers
from pi.harness import Setup
from pi.model import Agent

# The rules are the same for every agent, and test_rules.py has both back ends.
pytestmark = pytest.mark.unprivileged


@pytest.mark.backends("namespaces")
def test_claude_code_works_resumes_and_keeps_its_settings(box):
    claude = Claude(box)
    settings, mixed = box.write(box.home / ".claude/settings.json", "{}"), box.write(box.home / ".claude.json", "{}")

    def start(script, *options):
        model = Model(box, script)
        result = box.run([claude.program, "-p", "Go.", "--dangerously-skip-permissions", *options], "--agent", "claude",
                         env=claude.environment(model))
        model.check()
        result.ok()

    def first():
        (yield bash("echo first-time >made")).ok()
        (yield write(settings)).error()
        (yield bash(f"echo x >{mixed}")).error()

    def second():
        assert "first-time" in (yield bash("true")).conversation

    start(first())
    start(second(), "--continue")
    assert (box.read("made"), settings.read_text(), mixed.read_text()) == ("first-time\n", "{}", "{}")


@pytest.mark.backends("landlock")
def test_pi_works_from_its_first_start_and_keeps_its_settings(box):
    setup = Setup(box)
    setup.write_settings(packages=[])
    argv = [*agents.pi(box.toolbox), "--provider", "mock", "--model", "agent", "-p", "Go."]
    child, model = box.spawn(box.argv(argv, "--agent", "pi")), Agent(setup.model)
    assert model.works("echo made >made") and not model.works("echo {} >~/.pi/agent/settings.json")
    model.tool("write", path=setup.agent_dir / "extensions/planted.ts", content="")
    model.say("Finished.")
    assert finish(child).ok() == "Finished.\n" and box.read("made") == "made\n"
    assert list(setup.agent_dir.glob("sessions/*/*.jsonl")) and not (setup.agent_dir / "extensions").exists()


def responses_model(world, command):
    """OpenAI's Responses interface. It runs one command; the list gets its output and the key that was sent."""
    seen = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            seen.extend((item["output"], self.headers["authorization"]) for item in request["input"]
                        if item.get("type") == "function_call_output")
            item = ({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Finished."}]}
                    if seen else {"type": "function_call", "call_id": "call", "name": "exec_command",
                                  "arguments": json.dumps({"cmd": command, "login": False})})
            self.send_response(200)
            self.send_header("content-type", "text/event-stream")
            self.end_headers()
            for event in ({"type": "response.output_item.done", "item": item},
                          {"type": "response.completed", "response": {"id": "response"}}):
                self.wfile.write(f"data: {json.dumps(event)}\n\n".encode())

        def log_message(self, *_):
            pass

    server = world.cleanup.enter_context(http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    world.cleanup.callback(server.shutdown)
    return f"http://127.0.0.1:{server.server_port}/v1", seen


@pytest.mark.backends("namespaces")
def test_codex_works_with_its_login_and_keeps_its_settings(box):
    config = box.home / ".codex/config.toml"
    url, seen = responses_model(box, f"echo made >made; echo >{shlex.quote(str(config))}")
    before = f"""model = "agent"
        model_provider = "mock"
        check_for_update_on_startup = false
        chatgpt_base_url = "{url}"
        analytics.enabled = false
        features = {{ plugins = false, apps = false }}
        model_providers.mock = {{ name = "mock", base_url = "{url}", requires_openai_auth = true }}
        """
    box.write(config, before)
    box.write(box.home / ".codex/auth.json", '{"OPENAI_API_KEY": "its-own"}', 0o600)
    codex = helpers.real(box, "0.177").resolve()

    def start(sandbox):
        seen.clear()
        argv = [codex, "exec", "--skip-git-repo-check", "--sandbox", sandbox, "Go."]
        assert box.run(argv, "--agent", "codex", env={"HTTPS_PROXY": url}).ok() == "Finished.\n"
        return seen[0]

    assert "bwrap: No permissions" in start("workspace-write")[0] and not (box.ws / "made").exists()
    output, key = start("danger-full-access")
    assert "config.toml: " in output and config.read_text() == before
    assert (key, box.read("made")) == ("Bearer its-own", "made\n")
    assert list(box.home.glob(".codex/sessions/**/*.jsonl"))
