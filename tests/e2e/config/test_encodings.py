"""Files as people save them."""
import pytest

from .config_files import given, project_file, refusal, warnings_of

pytestmark = pytest.mark.one_user
NAME = "gr\u00fc\u00df \u65e5\u672c \U0001f511"
ENCODINGS = ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]
MARKS = pytest.mark.parametrize("mark", ["", "\ufeff"], ids=["bare", "marked"])


def hidden_by(world, content):
    options = given(world, content)
    rules = [rule for rule in world.plan(*options)["rules"] if rule.get("file") == str(options[1])]
    return {rule["path"].removeprefix(f"{world.ws}/") for rule in rules}


@MARKS
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_every_encoding_and_line_ending_gives_the_same_rules_and_line_numbers(world, encoding, mark):
    for ending in ("\n", "\r\n", "\r"):
        text = f'{mark}// \u010a\u0a0d\n{{\n/* two\nlines */ "hide": ["{NAME}",], // a\n}}\n'.replace("\n", ending)
        assert hidden_by(world, text.encode(encoding)) == {NAME}
        assert refusal(world, text.replace("hide", "hid").encode(encoding)).startswith(":4: ")


@MARKS
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_the_shortest_files_set_nothing(world, encoding, mark):
    for text in ("", "\n", "{}", "// nothing yet"):
        assert warnings_of(world, *given(world, (mark + text).encode(encoding))) == []


@pytest.mark.parametrize("text, names", [
    ('{"hide": ["a//b", "c,]", "d,}"]}', {"a/b", "c,]", "d,}"}),
    (r'{"hide": ["a\"//b", "\u00e9\ud83d\udd11"]}', {'a"/b', "\u00e9\U0001f511"}),
    ('{"hide": ["a" /* "b", */, // "c"\n "d", /* */ ] /***/ , /* // */ }', {"a", "d"}),
    ('// it\'s a "quote\n{"hide"/**/:/**/["a"]}// no newline', {"a"}),
    (r'{"$schema": "https://example.test/*", "\u0068ide": ["a"], "env": {"A": "*/\\"}}', {"a"}),
    (b'// caf\xe9, in Latin-1\n{"hide": ["a"]}', {"a"}),
], ids=range(6))
def test_comments_and_trailing_commas_end_where_strings_begin(world, text, names):
    assert hidden_by(world, text) == names


@pytest.mark.parametrize("text", ['{"denyRead": ["a",],}', '{"sandbox": {"deniedPaths": ["a",],}, // b\r\n}'])
def test_the_other_formats_are_read_alike(world, text):
    assert hidden_by(world, text.encode("utf-16")) == {"a"}


def test_a_file_in_utf_16_can_be_trusted(world):
    project_file(world, '{"network": "on"}\r\n'.encode("utf-16"), trusted=True)
    assert world.plan()["network"] == "on"


@pytest.mark.parametrize("content", [
    b'{\n"hide": ["caf\xe9"]}',
    b'{"hide": ["a"]}\n\0{"hide": ["b"]}',
    '{\n"hide": ["\ud800"]}'.encode("utf-16", "surrogatepass"),
    '{\n"hide": ["a"]}'.encode("utf-16") + b" ",
    '{\n"hide": ["'.encode("utf-32-le") + b"\0\0\x11\0" + '"]}'.encode("utf-32-le"),
], ids=["latin-1", "nul", "lone surrogate", "half a unit", "beyond unicode"])
def test_a_broken_encoding_is_refused_with_its_line(world, content):
    message = refusal(world, content)
    assert message.startswith(":2: ") and "save the file as" in message
