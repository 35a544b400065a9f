"""Whether cordon's memory grows with the number of distinct denials."""
import json
import sys
from pathlib import Path
from statistics import median

from footprint import own_processes
from setting import Setting
from subject import BACKENDS, CannotRun, cordon
from table import table

FEW, MANY = 1_000, 1_000_000

DENIED_AGAIN_AND_AGAIN = """
import errno, os, sys
for number in range(int(sys.argv[2])):
    try:
        os.mkdir(f"{sys.argv[1]}/{number}")
        sys.exit("a write outside was allowed")
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS):
            raise
print(input(), flush=True)
sys.stdin.read()
"""


def peak_kib(setting: Setting, workspace: Path, backend: str, count: int) -> float:
    report = setting.scratch / "report.jsonl"
    subject = cordon(setting, workspace, backend, ["--report", str(report)])
    command = [sys.executable, "-c", DENIED_AGAIN_AND_AGAIN, str(setting.outside), str(count)]
    peaks = []
    for _ in range(setting.rounds):
        peaks.append(sum(process.peak_kib for process in own_processes(setting, subject, command)))
        if not any(json.loads(line)["event"] == "denied" for line in report.read_text().splitlines()):
            raise CannotRun("no denial was recorded, so there is no supervisor to measure")
    return median(peaks)


def measure(setting: Setting) -> str:
    workspace = setting.new_workspace()
    rows = []
    for backend in BACKENDS:
        try:
            few, many = (peak_kib(setting, workspace, backend, count) for count in (FEW, MANY))
            rows.append([backend, f"{few:,.0f}", f"{many:,.0f}", f"{many / few:.2f}"])
        except CannotRun as problem:
            rows.append([backend, f"cannot run: {problem}"])
    return (table(["back end", f"after {FEW:,} denials, KiB", f"after {MANY:,}, KiB", "ratio"], rows) +
            "\n\nThe sum of the peak resident sizes of cordon's own processes.")
