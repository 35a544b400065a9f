"""What a command costs through `cordon serve`, and whether the server grows."""
import contextlib
import json
import os
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from footprint import read_process
from setting import Setting
from subject import BACKENDS, CannotRun, Subject, cordon
from table import table
from timing import time_once_ms

IN_FLIGHT, BATCH, SOAK = 64, 640, 10_000
COMMAND = "/bin/true"


class Server:
    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        assert process.stdin and process.stdout
        self.pid, self.input, self.output = process.pid, process.stdin, process.stdout
        self.last_id = 0
        self.call("initialize", protocolVersion=1)
        self.agent = self.call("agent/open")["agent"]

    def send(self, method: str, **params: object) -> None:
        self.last_id += 1
        message = {"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}
        self.input.write(json.dumps(message).encode() + b"\n")
        self.input.flush()

    def next_result(self) -> Any:
        while "id" not in (message := json.loads(self.output.readline())):
            pass
        if "error" in message:
            raise CannotRun(message["error"]["message"])
        return message["result"]

    def call(self, method: str, **params: object) -> Any:
        self.send(method, **params)
        return self.next_result()

    def run(self, command: str, count: int, in_flight: int = 1) -> list[Any]:
        results = []
        for number in range(count + in_flight - 1):
            if number < count:
                self.send("tool/call", agent=self.agent, name="bash", arguments={"command": command})
            if number >= in_flight - 1:
                results.append(self.next_result())
        return results

    def time_ms(self, count: int, in_flight: int = 1) -> float:
        began_ns = time.perf_counter_ns()
        results = self.run(COMMAND, count, in_flight)
        elapsed_ns = time.perf_counter_ns() - began_ns
        if any(result["isError"] for result in results):
            raise CannotRun("a command failed")
        return elapsed_ns / 1e6 / count

    def footprint(self) -> tuple[int, int]:
        directory = Path(f"/proc/{self.pid}")
        return read_process(directory).resident_kib, len(os.listdir(directory / "fd"))


@contextlib.contextmanager
def confining_server(setting: Setting, workspace: Path, backend: str) -> Iterator[Server]:
    with subprocess.Popen([setting.program, "serve", "--backend", backend], cwd=workspace, env=setting.environment,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        server = Server(process)
        if not server.run(f"touch {setting.outside}/proof", 1)[0].get("denials"):
            raise CannotRun("it did not deny a write outside")
        yield server


def time_many_runs_ms(setting: Setting, subject: Subject) -> float:
    argv = [*subject.prefix, COMMAND]
    with contextlib.chdir(subject.workspace), open(os.devnull, "r+b") as null:
        streams = [(os.POSIX_SPAWN_DUP2, null.fileno(), number) for number in range(3)]
        waiting: list[int] = []
        began_ns = time.perf_counter_ns()
        for number in range(BATCH + IN_FLIGHT - 1):
            if number < BATCH:
                waiting.append(os.posix_spawn(argv[0], argv, setting.environment, file_actions=streams))
            if number >= IN_FLIGHT - 1 and os.waitpid(waiting.pop(0), 0)[1]:
                raise CannotRun("a command failed")
        return (time.perf_counter_ns() - began_ns) / 1e6 / BATCH


def compare(label: str, pairs: list[tuple[float, float]]) -> list[str]:
    direct, served = (statistics.median(series) for series in zip(*pairs))
    return [label, f"{direct:.2f}", f"{served:.2f}", f"{served - direct:+.2f}", f"{served / direct:.2f}"]


def measure_backend(setting: Setting, workspace: Path, backend: str) -> tuple[list[list[str]], list[str]]:
    proven = cordon(setting, workspace, backend)
    if proven.problem:
        raise CannotRun(proven.problem)
    direct = Subject(proven.name, workspace, [*proven.prefix[:-1], "-c"])
    with confining_server(setting, workspace, backend) as server:
        single = [(time_once_ms(setting, direct, [COMMAND]), server.time_ms(1)) for _ in range(setting.rounds)]
        many = [(time_many_runs_ms(setting, direct), server.time_ms(BATCH, IN_FLIGHT)) for _ in range(5)]
        before = server.footprint()
        server.time_ms(SOAK, IN_FLIGHT)
        after = server.footprint()
    return ([compare(f"{backend}, one at a time", single), compare(f"{backend}, {IN_FLIGHT} in flight", many)],
            [backend, f"{before[0]:,} → {after[0]:,}", f"{before[1]} → {after[1]}"])


def measure(setting: Setting) -> str:
    workspace = setting.new_workspace()
    costs, growth = [], []
    for backend in BACKENDS:
        try:
            rows, row = measure_backend(setting, workspace, backend)
        except CannotRun as problem:
            rows, row = [[backend, f"cannot run: {problem}"]], [backend]
        costs += rows
        growth.append(row)
    return (table([f"`bash -c {COMMAND}`", "`cordon run`, ms", "`cordon serve`, ms", "difference", "ratio"], costs) +
            f"\n\nWith many in flight, it is the time of {BATCH} commands over their number, in 5 rounds.\n\n" +
            table([f"over {SOAK:,} more commands", "resident, KiB", "descriptors"], growth))
