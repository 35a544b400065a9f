"""How large a configuration may be."""
import pytest

from .config_files import allows, given, project_file, refusal, user_file

pytestmark = pytest.mark.one_user
MIB = 1 << 20


def test_a_file_may_have_one_mebibyte(world):
    text = '{"hide": ["a"]}'
    assert not allows(world, "read", "a", *given(world, text.rjust(MIB)))
    assert "1 MiB" in refusal(world, text.rjust(MIB + 1))


def test_a_huge_or_endless_file_is_refused_without_being_read(world):
    with project_file(world, "").open("wb") as file:
        file.truncate(1 << 36)
    assert "1 MiB" in world.refuses_to_start("bad-config")
    assert "1 MiB" in world.call('"$CORDON" run --config <(yes "") -- echo').failed_with("bad-config")


def test_a_file_may_have_32_levels(world):
    def nested(levels):
        return '{"sandbox": {}, "text": "' + "[" * 40 + '",\n"deep": ' + "[" * (levels - 1) + "]" * (levels - 1) + "}"

    assert allows(world, "read", "a", *given(world, nested(32)))
    for levels in (33, 400_000):
        message = refusal(world, nested(levels))
        assert message.startswith(":2: ") and "32 levels" in message


def test_there_may_be_ten_thousand_rules(world):
    names = [f"d/{number}" for number in range(10_000)]
    assert not allows(world, "read", "d/9999", *given(world, {"hide": names}))
    assert "10,000" in refusal(world, {"hide": names, "read": ["one more"]})
    assert "10,000" in refusal(world, {"denyRead": [*names, "one more"]})


def test_the_rules_of_all_files_count_together(world):
    user_file(world, {"hide": [f"a/{number}" for number in range(5_000)]})
    path = project_file(world, {"hide": [f"b/{number}" for number in range(5_001)]})
    message = world.refuses_to_start("bad-config")
    assert message.startswith(f"{path}:1: ") and "10,000" in message
