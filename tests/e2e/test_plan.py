"""cordon plan: the rules, the back end and the losses that a run would have."""
import pytest

from support import hosts


def rules_of(plan):
    return {rule["path"]: (rule["level"], rule["source"]) for rule in plan["rules"] if not rule.get("pattern")}


@pytest.mark.parametrize("options", ["", "--strict", "--mode read-only", "--net on", "--no-proc"])
def test_the_plan_is_what_a_run_reports(any_box, options):
    any_box.repository()
    plan, start = any_box.plan(*options.split()), any_box.run(["true"], *options.split()).one("start")
    assert [plan[key] for key in ("backend", "mode", "lost")] == [start[key] for key in ("backend", "mode", "lost")]
    assert plan["supervisor"] == ("--no-supervisor" not in any_box.options)


def test_the_plan_names_the_back_end_that_a_run_falls_back_on(world):
    hosts.need_landlock()
    assert world.plan(under=hosts.failing(world, *hosts.NO_MOUNTS))["backend"] == "landlock"


def test_each_rule_is_listed_with_its_source(box):
    box.repository()
    rules = rules_of(box.plan("--write", "../../outside/", env={"TMPDIR": box.mkdir(box.home / "tmp")}))
    assert rules == {
        **rules,
        "/": ("read", "default"),
        str(box.ws): ("write", "workspace"),
        f"{box.home}/tmp": ("write", "$TMPDIR"),
        str(box.outside): ("write", "--write ../../outside/"),
        f"{box.home}/.ssh": ("hide", "secret"),
        f"{box.ws}/.git/hooks": ("read", "guard"),
    }


def test_a_rule_that_another_overrides_is_left_out(box):
    plan = box.plan("--write", box.outside, "--read", box.outside)
    assert [rule["level"] for rule in plan["rules"] if rule["path"] == str(box.outside)] == ["read"]


def test_the_text_form_says_the_same(box):
    text = box.cordon("plan", *box.all_options("--no-supervisor")).ok()
    plan = box.plan("--no-supervisor")
    assert box.backend in text and all(f"  {name}: " in text for name in plan["lost"])
    listed = [line.split()[:2] for line in text.split("\nrules")[1].splitlines()[1:]]
    assert listed == [[rule["level"], rule["path"]] for rule in plan["rules"]]


def test_plan_runs_nothing_and_leaves_nothing(box):
    env = {"TMPDIR": box.mkdir(box.outside / "tmp")}
    before = box.snapshot()
    assert box.cordon("plan", *box.all_options("--strict"), "--", "touch", "ran", env=env).code == 0
    assert (box.snapshot(), box.processes()) == (before, [])


def test_plan_fails_where_a_run_would(box):
    box.cordon("plan", *box.all_options("--no-supervisor", "--hide", "absent")).failed_with("rule-unenforceable")


def test_awkward_names_are_escaped(world):
    path = world.mkdir(world.outside / 'a"\\\n\x1b[2J')
    assert str(path) in rules_of(world.plan("--read", path))
    assert "\x1b" not in world.cordon("plan", "--read", path).ok()
