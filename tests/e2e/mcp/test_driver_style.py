"""The folder's JavaScript passes its linter."""
import subprocess


def test_eslint_finds_nothing(node, packages):
    done = subprocess.run([node, packages / "eslint/bin/eslint.js", "--max-warnings=0", "."], cwd=packages.parent,
                          capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
