"""What a sandbox keeps resident while a command runs."""
from statistics import median_low

from footprint import Process, own_processes
from peers import every_peer
from setting import Setting
from subject import CannotRun, every_cordon
from table import table


def figures(samples: list[list[Process]]) -> list[str]:
    resident = [[process.resident_kib for process in sample] for sample in samples]
    summaries = [(sum(sizes), max(sizes), len(sizes)) for sizes in resident]
    return [f"{median_low(column):,}" for column in zip(*summaries)]


def measure(setting: Setting) -> str:
    workspace = setting.new_workspace()
    rows = []
    for subject in [*every_cordon(setting, workspace), *every_peer(setting, workspace)]:
        try:
            cells = figures([own_processes(setting, subject, ["cat"]) for _ in range(setting.rounds)])
        except CannotRun as problem:
            cells = [f"cannot run: {problem}"]
        rows.append([subject.name, *cells])
    return (table(["while `cat` waits", "resident, KiB", "largest process, KiB", "processes"], rows) +
            "\n\nThe command is left out. A page that processes share counts once for each.")
