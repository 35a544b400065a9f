"""plan, check and the report say which file each rule came from."""
import pytest

from .config_files import given, make_files, project_file, user_file, verdict

pytestmark = pytest.mark.one_user


@pytest.fixture
def layers(world):
    """For each hidden name, the file that hides it."""
    world.repository()
    return {"user": user_file(world, {"hide": [world.ws / "user"]}),
            "outer": project_file(world, {"hide": ["outer"]}, trusted=True),
            "inner": project_file(world, {"denyRead": ["../inner"]}, "src")}


def test_plan_lists_the_files_in_order_with_format_and_trust(world, layers):
    assert world.plan(cwd="src")["files"] == [
        {"path": str(layers["user"]), "format": "cordon", "trusted": True},
        {"path": str(layers["outer"]), "format": "cordon", "trusted": True},
        {"path": str(layers["inner"]), "format": "pi-fs-sandbox", "trusted": False}]
    lines = [line for line in world.cordon("plan", cwd="src").ok().splitlines() if line.startswith("config:")]
    assert [line.split()[1] for line in lines] == [str(path) for path in layers.values()]
    assert ["not trusted" in line for line in lines] == [False, False, True]


def test_plan_names_the_file_of_each_rule(world, layers):
    files = {rule["path"]: rule.get("file") for rule in world.plan("--hide", "../option", cwd="src")["rules"]}
    lines = world.cordon("plan", cwd="src").ok().splitlines()
    for name, path in layers.items():
        assert files.pop(str(world.ws / name)) == str(path)
        (line,) = [line for line in lines if line.split()[:2] == ["hide", str(world.ws / name)]]
        assert f" in {path}" in line
    assert str(world.ws / "option") in files and set(files.values()) == {None}


def test_check_names_the_file_of_the_deciding_rule(world, layers):
    for name, path in layers.items():
        assert verdict(world, "read", f"../{name}/deep", cwd="src")["file"] == str(path)
        assert f" in {path}" in world.cordon("check", "read", f"../{name}/deep", cwd="src").out
    assert "file" not in verdict(world, "read", "../user/deep", "--hide", "../user/deep", cwd="src")


@pytest.mark.parametrize("content, access, allowed, source", [
    ({"write": ["~/d"]}, "write", True, "write ~/d"),
    ({"read": ["~/d/*"]}, "write", False, "read ~/d/*"),
    ({"hide": ["~/**/f"]}, "read", False, "hide ~/**/f"),
    ({"protect": ["~/d/f"], "write": ["~/d"]}, "write", False, "protect ~/d/f"),
    ({"unhide": ["~/d"], "hide": ["~/d"]}, "read", True, "unhide ~/d"),
    ({"allowWrite": ["~/d"]}, "write", True, "allowWrite ~/d"),
    ({"allowWrite": ["~/d/f"], "denyWrite": ["~/d"]}, "write", False, "denyWrite ~/d"),
    ({"allowWrite": ["~/d/f"], "denyRead": ["~/d"]}, "read", False, "denyRead ~/d"),
    ({"allowRead": ["~/d/f"], "denyRead": ["~/d"]}, "read", True, "allowRead ~/d/f"),
    ({"sandbox": {"allowedPaths": [".", "~/d"]}}, "write", True, "allowedPaths ~/d"),
    ({"sandbox": {"allowedPaths": [".", "~/d/f"], "deniedPaths": ["~/d"]}}, "read", False, "deniedPaths ~/d"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_rule_is_quoted_as_its_file_has_it(world, content, access, allowed, source):
    make_files(world, "~/d/f")
    options = given(world, content)
    answer = verdict(world, access, "~/d/f", *options)
    assert (answer["allowed"], answer["rule"]) == (allowed, f"{source} in {options[1]}")


def test_full_access_is_traced_to_its_file(world):
    path = user_file(world, {"mode": "danger-full-access"})
    assert str(path) in world.cordon("check", "write", world.outside / "file").ok()


def test_a_denial_names_the_file_in_the_report_and_the_summary(box):
    path = project_file(box, {"protect": ["a"]})
    result = box.denies("echo x > a", quiet=False)
    assert result.one("denied")["rule"] == f"protect a in {path}" and f"protect a in {path}" in result.err
