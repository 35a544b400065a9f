/* Growing strings, and escapes for terminals, shells and JSON. */
#include "base/text.h"

#include <fcntl.h>
#include <unistd.h>

#include "support/scratch.h"

struct example {
    const char *input, *expected;
};

static const char *escaped(void (*add)(struct text *, const char *), const char *input)
{
    AUTO_TEXT struct text text = { 0 };

    add(&text, input);
    return formatted("%s", text.bytes ? text.bytes : "");
}

static const char *random_name(void)
{
    static const char *const pieces[] = { "a", "7", "'", "\"", "\\", " ", "$", "`",  "!",  "*",    "~",    "#",
                                          "=", ";", "{", ",",  "}",  "é", "😀", "\n", "\t", "\x1b", "\xff", "\xc3" };
    const char *name = "";

    for (size_t count = random_below(8); count > 0; count--)
        name = formatted("%s%s", name, RANDOM_ITEM(pieces));
    return name;
}

TEST(text_grows_and_stays_terminated)
{
    AUTO_TEXT struct text text = { 0 };

    for (int i = 0; i < 300; i++) {
        text_add(&text, "a");
        text_append(&text, "bcX", 2);
        text_printf(&text, "%d", 42);
    }
    ck_assert_uint_eq(text.length, 1500);
    ck_assert_str_eq(text.bytes, repeated("abc42", 300));
}

TEST(text_is_written_whole_or_not_at_all)
{
    AUTO_TEXT struct text text = { 0 };
    int fd = open("out", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

    text_add(&text, "whole");
    ck_assert_int_eq(text_write(&text, fd), 0);
    text.failed = true;
    assert_fails_with(text_write(&text, fd), ENOMEM);
    shell("test \"$(cat out)\" = whole");
}

static const struct example for_terminals[] = {
    { "naïve 日本 😀", "naïve 日本 😀" },
    { "\x1b[2J\r\n\x7f", "\\x1b[2J\\x0d\\x0a\\x7f" },
    { "\xc2\x9b", "\\xc2\\x9b" },                                     /* CSI as one character. */
    { "\xe2\x80\xae\xe2\x80\xac", "\\xe2\\x80\\xae\\xe2\\x80\\xac" }, /* A right-to-left override. */
    { "x\xe2\x80\x8by", "x\\xe2\\x80\\x8by" },                        /* A zero-width space. */
    { "\xf3\xa0\x81\x81", "\\xf3\\xa0\\x81\\x81" },                   /* An invisible tag. */
    { "\x80\xff", "\\x80\\xff" },                                     /* No character starts so. */
    { "\xc0\xaf\xe0\x80\xaf", "\\xc0\\xaf\\xe0\\x80\\xaf" },          /* Overlong slashes. */
    { "\xed\xa0\x80", "\\xed\\xa0\\x80" },                            /* A surrogate. */
    { "\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80" },                   /* Above U+10FFFF. */
    { "\xe6\x97x\xf0\x9f", "\\xe6\\x97x\\xf0\\x9f" },                 /* Cut short. */
};

TEST_EACH(a_terminal_gets_only_visible_characters, for_terminals)
{
    ck_assert_str_eq(escaped(text_add_visible, for_terminals[_i].input), for_terminals[_i].expected);
}

static const struct example for_shells[] = {
    { "/a/b-c_d.e", "/a/b-c_d.e" },
    { "", "''" },
    { "a b", "'a b'" },
    { "~/$x\\", "'~/$x\\'" },
    { "it's\\", "$'it\\'s\\\\'" },
    { "x\ny", "$'x\\x0ay'" },
    { "\xff", "$'\\xff'" },
};

TEST_EACH(a_shell_word_is_quoted_only_as_far_as_needed, for_shells)
{
    ck_assert_str_eq(escaped(text_add_shell_word, for_shells[_i].input), for_shells[_i].expected);
}

TEST(bash_reads_any_shell_word_back_exactly)
{
    const char *names[500];
    const char *script = "printf '%s\\0'";

    random_seed(1);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        names[i] = random_name();
        script = formatted("%s %s", script, escaped(text_add_shell_word, names[i]));
    }
    ck_assert(text_equal(escaped(text_add_visible, script), script));

    struct output output = run_program((const char *[]){ "bash", "-c", script, NULL });
    const char *word = output.bytes;
    ck_assert_int_eq(output.status, 0);
    for (size_t i = 0; i < COUNT_OF(names); i++, word += strlen(word) + 1)
        ck_assert_str_eq(word, names[i]);
}

static const struct example for_json[] = {
    { "", "\"\"" },
    { "é😀/", "\"é😀/\"" },
    { "\"\\", "\"\\\"\\\\\"" },
    { "\n\x1b\x7f", "\"\\u000a\\u001b\\u007f\"" },
    { "\xe2\x80\xa8", "\"\\u2028\"" },
    { "\xf3\xa0\x81\x81", "\"\\udb40\\udc41\"" },
    { "x\xff\xc3", "\"x\\\\xff\\\\xc3\"" },
};

TEST_EACH(a_json_string_is_valid_whatever_its_bytes, for_json)
{
    ck_assert_str_eq(escaped(text_add_json, for_json[_i].input), for_json[_i].expected);
}

TEST(a_json_field_adds_the_exact_bytes_only_when_they_are_not_utf8)
{
    AUTO_TEXT struct text text = { 0 };

    text_add_json_field(&text, "good", "é");
    text_add_json_field(&text, "none", NULL);
    text_add_json_field(&text, "bad", "/\xff");
    ck_assert_str_eq(text.bytes, ",\"good\":\"é\",\"bad\":\"/\\\\xff\",\"badHex\":\"2fff\"");
}
