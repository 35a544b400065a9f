/* Configuration files as text: encodings, comments, and saving a rule. */
#include "config/document.h"

#include <fcntl.h>

#include "base/fd.h"
#include "config/save.h"
#include "support/scratch.h"

/* The document as compact JSON, or the error. */
static const char *parsed(const char *bytes, size_t length)
{
    AUTO_DOCUMENT struct document document = { .path = "c" };
    AUTO_TEXT struct text out = { 0 };
    struct cordon_error err;

    text_append(&document.stored, bytes, length);
    if (document_parse(&document, &err) < 0)
        return formatted("%s", err.message);
    value_add_to(&out, document.root);
    return formatted("%s", out.bytes);
}

static const char *const texts[][2] = {
    { "", "{}" },
    { "// only this", "{}" },
    { "{\"a\": [1, /* , */ ], // x\r\"b\": 2,\n}", "{\"a\":[1],\"b\":2}" },
    { "{\"a\": \"// /* ,]\\\" \"}", "{\"a\":\"// /* ,]\\\" \"}" },
    { "{/* caf\xe9 */}", "{}" },
    { "{\"a\": [,]}", "c:1: " },
    { "{\"a\": [1,,]}", "c:1: " },
    { "{\r\r\"a\": 1,\r\n\"\\u0061\": 2}", "c:4: duplicate" },
    { "{\n/* open", "c:2: this comment never ends" },
    { "\n[]", "c:2: this is not an object" },
    { "{} {}", "c:1: " },
};

TEST_EACH(text_is_read_as_meant_or_refused_with_its_line, texts)
{
    const char *result = parsed(texts[_i][0], strlen(texts[_i][0]));
    ck_assert_msg(text_starts_with(result, texts[_i][1]), "%s", result);
}

static const struct encoding encodings[] = {
    { 1, false, true }, { 2, false, true }, { 2, true, true },   { 2, false, false }, { 2, true, false },
    { 4, false, true }, { 4, true, true },  { 4, false, false }, { 4, true, false },
};

TEST_EACH(every_unicode_encoding_is_recognised, encodings)
{
    AUTO_TEXT struct text text = { 0 };
    AUTO_TEXT struct text stored = { 0 };

    text_add(&text, "{\"é\":\"€😀\"}");
    encoding_encode(&text, encodings[_i], &stored);
    ck_assert_str_eq(parsed(stored.bytes, stored.length), text.bytes);
    assert_contains(parsed(stored.bytes, stored.length - 1), "c:1: ");
}

TEST_TIMES(random_bytes_never_crash_the_reader, 20)
{
    static const char *const pieces[] = { "{",  "}",  "[",  "]",  ",", ":",    "\"",  "\\",
                                          "//", "/*", "*/", "\n", "a", "\xff", "\xfe" };

    random_seed(_i);
    for (int round = 0; round < 200; round++) {
        const char *text = "{";
        for (size_t count = random_below(12); count > 0; count--)
            text = formatted("%s%s", text, RANDOM_ITEM(pieces));
        const char *result = parsed(text, strlen(text));
        ck_assert_msg(*result == '{' || text_starts_with(result, "c:"), "%s", result);
    }
}

static const char *const saves[][2] = {
    { "", "{\n  \"write\": [\"/n\"]\n}\n" },
    { "{}", "{\"write\": [\"/n\"]}" },
    { "{\"write\": [\"/n\"]}", "{\"write\": [\"/n\"]}" },
    { "{\"write\": [\"/o\",]} // end", "{\"write\": [\"/n\", \"/o\",]} // end" },
    { "{\r\n\t\"hide\": [] // why\r\n}", "{\r\n\t\"write\": [\"/n\"],\r\n\t\"hide\": [] // why\r\n}" },
    { "{\"env\": {\"write\": \"\"}, \"write\": [ /* none */ ]}",
      "{\"env\": {\"write\": \"\"}, \"write\": [\"/n\" /* none */ ]}" },
    { "{\"denyRead\": []}", "{\"allowWrite\": [\"/tmp\", \".\", \"/n\"], \"denyRead\": []}" },
};

TEST_EACH(a_saved_rule_changes_nothing_else, saves)
{
    struct cordon_error err;
    char *text;

    write_file("c.json", saves[_i][0]);
    ck_assert_msg(config_save_rule(scratch_path("c.json"), &(struct rule_setting){ LEVEL_WRITE, .text = "/n" }, &err) ==
                      0,
                  "%s", err.message);
    ck_assert_int_ge(fd_load(&test_arena, AT_FDCWD, "c.json", 4096, &text), 0);
    ck_assert_str_eq(text, saves[_i][1]);
}
