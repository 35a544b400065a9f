"""Interleaved timing, so that a machine's changing load falls on all subjects alike."""
import contextlib
import os
import random
import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from setting import Setting
from subject import CannotRun, Subject, last_line


@dataclass
class Timing:
    subject: Subject
    problem: str | None
    samples_ms: list[float] = field(default_factory=list)

    @property
    def median_ms(self) -> float:
        return statistics.median(self.samples_ms)

    def median(self) -> str:
        return f"cannot run: {self.problem}" if self.problem else f"{self.median_ms:.2f}"

    def middle_half(self) -> str:
        if self.problem or len(self.samples_ms) < 2:
            return ""
        low, _, high = statistics.quantiles(self.samples_ms, method="inclusive")
        return f"{low:.2f}–{high:.2f}"

    def ratio_to(self, other: "Timing") -> str:
        return "" if self.problem or other.problem else f"{self.median_ms / other.median_ms:.2f}"


def time_once_ms(setting: Setting, subject: Subject, command: Sequence[str]) -> float:
    """Spawns directly: subprocess would add a good part of a millisecond to every figure."""
    argv, environment = [*subject.prefix, *command], setting.environment
    with (contextlib.chdir(subject.workspace), open(os.devnull, "r+b") as null,
          open(setting.scratch / "stderr", "w+", errors="replace") as errors):
        streams = [(os.POSIX_SPAWN_DUP2, file.fileno(), number) for number, file in enumerate((null, null, errors))]
        began_ns = time.perf_counter_ns()
        _, status = os.waitpid(os.posix_spawnp(argv[0], argv, environment, file_actions=streams), 0)
        elapsed_ns = time.perf_counter_ns() - began_ns
        if status != 0:
            errors.seek(0)
            raise CannotRun(f"status {os.waitstatus_to_exitcode(status)}: {last_line(errors.read())}")
    return elapsed_ns / 1e6


def race(setting: Setting, subjects: Sequence[Subject], command: Sequence[str],
         reset: Callable[[], None] = lambda: None) -> list[Timing]:
    """Each round has its own order, so that no subject always pays for what another left to the kernel."""
    timings = [Timing(subject, subject.problem) for subject in subjects]
    order = random.Random(0)
    os.sync()  # Or the kernel would write the workspace out in the middle of the race.
    for is_warm_up in [True] + [False] * setting.rounds:
        running = [timing for timing in timings if not timing.problem]
        for timing in order.sample(running, len(running)):
            reset()
            try:
                sample_ms = time_once_ms(setting, timing.subject, command)
            except (CannotRun, OSError) as problem:
                timing.problem = str(problem)
                continue
            if not is_warm_up:
                timing.samples_ms.append(sample_ms)
    return timings
