"""The installed library links into C and C++ programs, shared and static, and exports only its own names."""
import os
import re

import pytest

from support.toolbox import CHECKOUT, COMPILER

from .installation import PROGRAMS, WARNINGS, output_of

pytestmark = pytest.mark.unprivileged

either_linking = pytest.mark.parametrize("static", [False, True], ids=["shared", "static"])


@either_linking
def test_the_example_confines_its_arguments(world, installed, static):
    example = installed.build(CHECKOUT / "examples/confine.c", static=static)
    script = "echo hello; cat .env; echo changed >$O/file; exit 3"
    world.write(".env", "private words\n")
    assert "private words" in world.call(["sh", "-c", script]).out
    world.write(world.outside / "file", "original\n")

    result = world.call([example, "sh", "-c", script])
    assert (result.code, result.out.splitlines()[:2]) == (3, ["hello", "denials: 1"])
    assert world.read(world.outside / "file") == "original\n"
    assert ("libcordon.so.0" in output_of("readelf", "--dynamic", example)) == (not static)


def test_the_example_is_cordon_under_that_name(world, installed):
    link = world.symlink(world.root / "cordon", installed.build(CHECKOUT / "examples/confine.c"))
    assert world.host([link, "run", "-c", "echo hello"]) == "hello\n"
    world.call([link, "run", "--no-such-option"]).failed_with("usage")


def test_the_example_prints_its_errors(world, installed):
    result = world.call([installed.build(CHECKOUT / "examples/confine.c")])
    assert result.code == 125 and result.err.startswith("usage: ")


@either_linking
def test_a_cxx_program_links_and_every_version_agrees(world, installed, static):
    program = installed.build(PROGRAMS / "from_cxx.cpp", "-std=c++11", static=static,
                              compiler=os.environ.get("CXX", "c++"))
    (version,) = installed.pkg_config("--modversion")
    assert world.host([program]) == f"{version} hello\n"
    assert world.host([installed.prefix / "bin/cordon", "--version"]).split()[-1] == version


@pytest.mark.parametrize("name", ["libcordon.so", "libcordon.a"])
def test_the_library_holds_the_program_of_the_same_build(installed, name):
    is_held = (CHECKOUT / "build/cordon").read_bytes() in (installed.libdir / name).read_bytes()
    assert is_held


def test_the_header_stands_alone_in_c99(installed):
    assert output_of(COMPILER, "-std=c99", *WARNINGS, "-fsyntax-only", "-x", "c", installed.header) == ""


@pytest.mark.parametrize("name, table", [("libcordon.so", "--dynamic"), ("libcordon.a", "--extern-only")])
def test_exactly_the_headers_functions_are_exported(installed, name, table):
    declared = set(re.findall(r"^(?!typedef)\w.*?\b(cordon_\w+)\(", installed.header.read_text(), re.MULTILINE))
    symbols = output_of("nm", "--defined-only", table, installed.libdir / name)
    assert set(re.findall(r"^\w+ [^A] ([^@\s]+)", symbols, re.MULTILINE)) == declared


@either_linking
def test_linking_leaves_the_stack_unexecutable(installed, static):
    binary = installed.build(CHECKOUT / "examples/confine.c", static=True) if static else (
        installed.libdir / "libcordon.so")
    assert re.search(r"GNU_STACK.* RW ", output_of("readelf", "--wide", "--segments", binary))


@pytest.mark.parametrize("shell, path", [("bash", "bash-completion/completions/cordon"),
                                         ("zsh", "zsh/site-functions/_cordon"),
                                         ("fish", "fish/vendor_completions.d/cordon.fish")])
def test_the_completions_are_installed_where_each_shell_looks(world, installed, shell, path):
    assert (installed.prefix / "share" / path).read_text() == world.cordon("completions", shell).ok()
