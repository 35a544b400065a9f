"""On random trees and rules, `check` and the kernel give the same verdicts."""
import json
import random

import pytest

from support.probes import ATTEMPT
from support.world import python

NAMES = ["a", "b", "ab", "c.pem"]
NEW = "new"
ASK = 'while read -r access path; do "$CORDON" check --json "$@" "$access" "$path"; [ $? -le 1 ] || exit; done'


def grow(box, chance, directory, depth):
    """Makes a tree, and gives its directories and files."""
    directories, files = [box.mkdir(directory)], []
    for name in chance.sample(NAMES, chance.randint(2, 3)):
        if depth and chance.random() < 0.55:
            more_directories, more_files = grow(box, chance, directory / name, depth - 1)
            directories += more_directories
            files += more_files
        else:
            files.append(box.write(directory / name, "content\n"))
    return directories, files


def random_rule(chance, directories, files):
    directory = chance.choice(directories)
    pattern = chance.choice(["*", "a*", "?", "[ab]", "*.pem", "*/a", "**/b", "**/*.pem"])
    (path,) = chance.choices([directory, chance.choice(files), directory / NEW, directory / pattern], [5, 2, 1, 2])
    return chance.choice(["--write", "--read", "--hide"]), str(path)


def random_case(box, chance):
    """Gives the options, the rules, and the accesses to try."""
    inside, outside = (grow(box, chance, top / "tree", 3) for top in (box.ws, box.outside))
    directories, files = inside[0] + outside[0], inside[1] + outside[1]
    probes = [(access, str(path)) for path in files for access in ("read", "write")]
    probes += [("write", str(directory / NEW)) for directory in directories]
    options = chance.choice([[], [], ["--strict"], ["--mode", "read-only"]])
    # The path of a link is judged by its target. These are out of every pattern's reach.
    for number, target in enumerate(chance.sample(files, 3)):
        probes.append((chance.choice(["read", "write"]), str(box.symlink(f"link{number}", target))))
    return options, [random_rule(chance, directories, files) for _ in range(chance.randint(3, 8))], probes


def enforceable(box, options, rules):
    """The options, with those of the rules that this run does not refuse."""
    while True:
        words = [*options, *(word for rule in rules for word in rule)]
        result = box.cordon("plan", *box.all_options(*words))
        if result.code == 0:
            return words
        message = result.failed_with("rule-unenforceable")
        assert "--no-supervisor" in box.options or "does not exist" in message
        rules.remove(next(rule for rule in rules if message.startswith(" ".join(rule) + " ")))


@pytest.mark.parametrize("seed", range(20))
def test_check_and_the_kernel_agree(any_box, seed):
    options, rules, probes = random_case(any_box, random.Random(f"{seed} {any_box.account.name}"))
    options = enforceable(any_box, options, rules)
    # Whatever the rules, these two give each verdict.
    probes += [("read", "/usr/bin/env"), ("write", str(any_box.outside / "file"))]

    answers = any_box.host(["sh", "-c", ASK, "-", *options], input="".join(f"{a} {p}\n" for a, p in probes).encode())
    predicted = [json.loads(line)["allowed"] for line in answers.splitlines()]
    observed = json.loads(any_box.run(python(ATTEMPT), *options, input=json.dumps(probes).encode()).ok())

    assert len(predicted) == len(observed) == len(probes) and observed[-2:] == [True, False]
    wrong = [(*probe, "allowed" if said else "denied") for probe, said, saw in zip(probes, predicted, observed)
             if said != saw]
    assert wrong == [], f"the kernel disagrees with these verdicts under {' '.join(options)}"
