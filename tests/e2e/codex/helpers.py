"""The programs that answer to the name codex-linux-sandbox."""
from support import agents, hosts
from support.world import as_argv

from . import policies


def named(world, program, label):
    """A symlink to the program, under the helper's name."""
    link = world.root / label / "codex-linux-sandbox"
    return link if link.is_symlink() else world.symlink(link, program)


def real(world, version):
    modules = agents.modules(world.toolbox)
    package = modules / f"codex-{version}"
    # npm puts one version's native package at the top, and the other's beneath its owner.
    (native,) = list(package.glob("node_modules/@openai/codex-linux-*")) or modules.glob("@openai/codex-linux-*")
    (program,) = [found for found in native.glob("vendor/*/*/codex") if found.is_file()]
    return named(world, program, version)


def cordon(world, backend=None):
    """The argv that starts cordon as the helper. It has no flag for the back end, so the host refuses the other."""
    backend = backend or world.backend
    if backend:
        hosts.need_backend(world, backend)
    launcher = hosts.failing(world, *hosts.NO_NAMESPACES) if backend == "landlock" else []
    return [*launcher, named(world, world.program, "cordon")]


def argv(world, policy, command, *flags):
    return [*cordon(world), *policies.arguments(world, policy), *flags, "--", *as_argv(command)]


def run(world, policy, command, *flags, **keywords):
    return world.call(argv(world, policy, command, *flags), **keywords)
