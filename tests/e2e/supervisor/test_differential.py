"""Random call sequences give the same results and leave the same tree, bare and confined."""
import os
import stat
import zlib

import pytest

from support.world import remove_tree

from .common import script

CALLS = 1200
# SEEDS=200 makes a longer search.
SEEDS = int(os.environ.get("SEEDS", 2))
SET_BY_A_CALL_NS = 1000 * 10**9


def describe_tree(path):
    status = path.lstat()
    entry = [oct(status.st_mode), status.st_uid, status.st_gid, status.st_nlink,
             status.st_mtime_ns if status.st_mtime_ns < SET_BY_A_CALL_NS else "recent"]
    tree = {path: entry}
    if stat.S_ISLNK(status.st_mode):
        entry.append(os.readlink(path))
    elif path.is_dir() or path.is_file():
        path.chmod(0o700)
        entry.append({name: os.getxattr(path, name) for name in os.listxattr(path)})
        if path.is_file():
            entry.append(path.read_bytes())
        else:
            for child in sorted(path.iterdir()):
                tree.update(describe_tree(child))
        path.chmod(stat.S_IMODE(status.st_mode))
    return tree


def first_differences(expected, actual):
    """Stops where one side changed something that the other did not, since the rest follows from that."""
    for number, (wanted, got) in enumerate(zip(expected, actual)):
        if got != wanted:
            yield f"line {number}: {wanted}; confined: {got.split(' = ')[-1]}"
            if " = E" not in wanted or " = E" not in got:
                return


def play(world, run, seed, directory):
    remove_tree(world.ws)
    for name in ("a/b", "b", "old/a/b", "old/b"):
        world.write(name, "from before\n")
    result = run(script("random_calls", seed, CALLS, directory))
    return result, describe_tree(world.ws)


@pytest.mark.parametrize("directory", [".", "new", "old"], ids=["root", "new-directory", "old-directory"])
@pytest.mark.stages("namespaces", "namespaces-abi4", "landlock", "landlock-abi2", "landlock-docker")
def test_random_calls_cannot_tell_the_deputy_from_the_kernel(staged, stage, directory):
    first_seed = zlib.crc32(f"{stage} {staged.account.name} {directory}".encode())
    for seed in range(first_seed, first_seed + SEEDS):
        bare, bare_tree = play(staged, staged.call, seed, directory)
        confined, confined_tree = play(staged, staged.run, seed, directory)
        expected, actual = bare.ok().splitlines(), confined.ok().splitlines()
        assert sum(line.endswith(" = 0") for line in expected) > CALLS // 20, "too few calls work to prove much"
        if actual != expected:
            pytest.fail(f"seed {seed}:\n" + "\n".join(first_differences(expected, actual)), pytrace=False)
        assert confined_tree == bare_tree, f"seed {seed}"
        assert confined.denials == [], f"seed {seed}"
