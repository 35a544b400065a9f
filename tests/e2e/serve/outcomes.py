"""Assertions on the outcome of a call."""
import base64


def ok(outcome):
    assert not outcome["isError"], outcome
    return outcome["text"]


def failed(outcome):
    assert outcome["isError"], outcome
    return outcome["text"]


def data_of(outcome):
    ok(outcome)
    return base64.b64decode(outcome["data"], validate=True)
