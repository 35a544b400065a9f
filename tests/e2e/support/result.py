"""How a command ended, and what cordon reported."""
import json
import re
from dataclasses import dataclass, field


def parse_report(data):
    """The events in a report, which must be whole lines of UTF-8 JSON."""
    assert not data or data.endswith(b"\n"), f"the report ends in mid-line: {data[-200:]!r}"
    return [json.loads(line.decode()) for line in data.split(b"\n")[:-1]]


@dataclass
class Result:
    code: int  # Negative for a death by signal, as in subprocess.
    stdout: bytes
    stderr: bytes
    events: list = field(default_factory=list)

    @property
    def out(self):
        return self.stdout.decode(errors="surrogateescape")

    @property
    def err(self):
        return self.stderr.decode(errors="backslashreplace")

    def all(self, kind):
        return [event for event in self.events if event["event"] == kind]

    def one(self, kind):
        assert len(self.all(kind)) == 1, f"expected one {kind} event: {self}"
        return self.all(kind)[0]

    @property
    def denials(self):
        return self.all("denied")

    @property
    def lost(self):
        return set(self.one("start")["lost"])

    def ok(self):
        """Asserts status 0, and gives the output."""
        assert self.code == 0, str(self)
        return self.out

    def json(self):
        return json.loads(self.stdout.decode())

    def failed_with(self, code):
        """Asserts cordon's own failure with this stable code, a cause and a remedy, and gives the message."""
        assert (self.code, self.out) == (125, ""), str(self)
        match = re.fullmatch(r"cordon: ([a-z-]+): (.+; .+)\n", self.err)
        assert match and match[1] == code, f"expected {code}: {self}"
        return match[2]

    def __str__(self):
        return f"status {self.code}\nstdout: {self.out[-1500:]!r}\nstderr: {self.err[-3000:]}\n{self.events[:20]}"
