"""Programs built as a user of the installed library would build them."""
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from support.result import parse_report
from support.toolbox import CHECKOUT, COMPILER

PROGRAMS = Path(__file__).resolve().parent / "programs"
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]


def output_of(*command, **keywords):
    done = subprocess.run(command, capture_output=True, text=True, **keywords)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@dataclass
class Run:
    """What describe_run.c prints."""
    out: str
    status: int
    timed_out: bool
    denials: list
    lost: list
    events: list


class Installation:
    def __init__(self, root):
        output_of("meson", "install", "-C", CHECKOUT / "build", "--no-rebuild", "--destdir", root)
        (header,) = root.glob("**/include/cordon/cordon.h")
        (description,) = root.glob("**/pkgconfig/cordon.pc")
        self.root, self.header, self.prefix, self.libdir = root, header, header.parents[2], description.parents[1]

    def pkg_config(self, *options):
        return output_of("pkg-config", f"--define-variable=prefix={self.prefix}", *options, "cordon",
                         env={**os.environ, "PKG_CONFIG_PATH": str(self.libdir / "pkgconfig")}).split()

    def build(self, source, *flags, static=False, compiler=COMPILER):
        binary = self.root / (source.stem + ("-static" if static else ""))
        linking = ["-static", *self.pkg_config("--libs", "--static")] if static else [
            f"-Wl,-rpath,{self.libdir}", *self.pkg_config("--libs")]
        if not binary.exists():
            output_of(compiler, *WARNINGS, *flags, *self.pkg_config("--cflags"), source, "-o", binary, *linking)
        return binary

    def argv(self, world, name, *words, static=False):
        """The command line of a program in `programs`, with the world's back end as its first option."""
        program = self.build(PROGRAMS / f"{name}.c", "-std=gnu11", "-D_GNU_SOURCE", "-pthread", static=static)
        return [program, *([f"--backend={world.backend}"] if world.backend else []), *words]

    def call(self, world, name, *words, static=False, **keywords):
        return world.call(self.argv(world, name, *words, static=static), **keywords)

    def run(self, world, command, *options, **keywords):
        argv = ["bash", "-c", command] if isinstance(command, str) else command
        out, facts, report = self.call(world, "describe_run", *options, "--", *argv, **keywords).ok().split("\f")
        rows = [line.split("\t") for line in facts.splitlines()]
        denials = [dict(field.split("=", 1) for field in row[1:]) for row in rows if row[0] == "denial"]
        return Run(out, int(rows[0][1]), rows[1][1] == "1", denials, [row[1] for row in rows if row[0] == "lost"],
                   parse_report(report.encode()))
