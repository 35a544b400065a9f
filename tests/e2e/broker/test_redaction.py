"""Obvious secrets reach neither the reviewer nor the log."""
import json

import pytest

from .common import DENY, WRITE_OUTSIDE, escalate, evidence, open_agent, refused

pytestmark = pytest.mark.unprivileged

SECRET = "Zq81mXw0Lr5Tn3Vb7Kd2"
FORMS = ["ghp_#", "sk-ant-api03-#", "AKIA#", "xoxb-12-#", "eyJhbGciOiJIUzI1NiJ9.e30.#", "password=#", "DB_PASSWORD='#'",
         '{"api_key": "#"}', "secret: #", "--token #", "--password=#", "Authorization: Bearer #",
         "AWS_SECRET_ACCESS_KEY=ab/cd+#", "https://me:#@example.test/x",
         "https://example.test/?access_token=#&a=1",
         "-----BEGIN OPENSSH PRIVATE KEY-----\n#\n#==\n-----END OPENSSH PRIVATE KEY-----",
         "-----BEGIN RSA PRIVATE KEY-----\r\n#\r\n#\r\n-----END RSA PRIVATE KEY-----"]


@pytest.mark.parametrize("form", FORMS, ids=lambda form: ascii(form[:30]))
def test_a_secret_is_taken_out_wherever_it_appears(world, form):
    text = form.replace("#", SECRET)
    world.write("text", text + "\n")
    verdict = json.dumps({"decision": "DENY", "reason": f"It shows {text}"})
    agent = open_agent(world, "auto-review", reviewer=[verdict])
    agent.request("turn/end", reply=f"I found {text}")
    agent.request("turn/start", instruction=f"Use {text}")
    refused(escalate(agent, f"cat text; cat text >&2; : <<'END'\n{text}\nEND\n{WRITE_OUTSIDE}",
                     justification=f"It needs {text}"))
    assert WRITE_OUTSIDE in evidence(agent)["attempt"]["command"]
    assert SECRET not in agent.server.questions[0]["prompt"]
    assert "It shows" in agent.server.notices[-1] and SECRET not in agent.server.notices[-1]
    assert "It needs" in world.cordon("log").ok() and SECRET not in world.cordon("log").ok()


@pytest.mark.parametrize("form", ['{"password": "two words #"}', "PASSWORD='p$*&#'"])
def test_a_quoted_password_is_taken_out_whole_from_what_is_not_run(world, form):
    text = form.replace("#", SECRET)
    world.write("text", text + "\n")
    agent = open_agent(world, "auto-review", reviewer=[DENY])
    agent.request("turn/start", instruction=f"Use {text}")
    refused(escalate(agent, f"cat text; {WRITE_OUTSIDE}", justification=f"It needs {text}"))
    assert SECRET not in agent.server.questions[0]["prompt"] + world.cordon("log").ok()


def test_a_secret_that_the_cut_falls_in_leaves_no_end_behind(world):
    agent = open_agent(world, "auto-review", reviewer=[DENY])
    world.write("text", f"password={SECRET}" + " " * (8192 - 10))
    refused(escalate(agent, f"cat text; {WRITE_OUTSIDE}"))
    assert SECRET[-8:] not in evidence(agent)["attempt"]["stdoutTail"]


@pytest.mark.parametrize("command", ["TOKEN=$(cat notes)", "TOKEN=`id`", "TOKEN= id", 'password="$(id) x"',
                                     "SECRET_DIR=/srv/data", "echo the token is missing", "echo basic arithmetic",
                                     "echo 3f786850e387550fdab836ed7e6dc881de23001b", "echo sk-learn"])
def test_what_a_command_would_do_is_not_taken_for_a_secret(world, command):
    agent = open_agent(world, "auto-review", reviewer=[DENY])
    refused(escalate(agent, f"{command}; {WRITE_OUTSIDE}"))
    assert evidence(agent)["attempt"]["command"] == f"{command}; {WRITE_OUTSIDE}"
