"""What figures were measured on."""
import os
import platform
import re
import subprocess
from pathlib import Path


def output_of(*command: str | Path) -> str:
    try:
        return subprocess.run(command, capture_output=True, text=True).stdout.strip() or "unknown"
    except OSError:
        return "unknown"


def describe_machine(program: Path, scratch: Path) -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    file_system = output_of("findmnt", "--first-only", "--noheadings", "--output", "FSTYPE", "--target", scratch)
    return (f"{output_of(program, '--version')} on Linux {platform.release()}, "
            f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
            f"{file_system} file system, as {'root' if os.geteuid() == 0 else 'a user'}; "
            f"Node {output_of('node', '--version')}.")
