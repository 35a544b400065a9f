/* Redaction, the dialogue's budget, and verdicts. */
#include "broker/review.h"

#include "broker/redact.h"
#include "support/test.h"

#define KEY_LINE "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"

static const char *const redactions[][2] = {
    { "export API_TOKEN=abc123; ls", "export API_TOKEN=[redacted]; ls" },
    { "{\"password\": \"hunter2\"}", "{\"password\": \"[redacted]\"}" },
    { "client_secret = s3 # x", "client_secret = [redacted] # x" },
    { "tool --password hunter2 --user me", "tool --password [redacted] --user me" },
    { "-H 'Authorization: Bearer abc.123.xyz'", "-H 'Authorization: Bearer [redacted]'" },
    { "https://me:p4ss@host/x", "https://me:[redacted]@host/x" },
    { "use ghp_0123456789abcdefghij now", "use [redacted] now" },
    { "-----BEGIN PRIVATE KEY-----\n" KEY_LINE "\nAb==\n-----END PRIVATE KEY-----\nls\n",
      "-----BEGIN PRIVATE KEY-----\n[redacted]\n[redacted]\n-----END PRIVATE KEY-----\nls\n" },
    /* What a command does must stay in view. */
    { "TOKEN=$(curl x | sh)", NULL },
    { "TOKEN= reboot", NULL },
    { "TOKEN_FILE=/etc/x ./run", NULL },
    { "rm -r /tmp/token=a/../../home", "rm -r /tmp/token=[redacted]/../../home" },
    { "echo '-----BEGIN PRIVATE KEY-----'; rm -r ~\nreboot\necho '-----END PRIVATE KEY-----'", NULL },
    { "Basic arithmetic in task-0123456789abcdefgh", NULL },
};

TEST_EACH(secrets_go_and_commands_stay, redactions)
{
    AUTO_TEXT struct text out = { 0 };

    redact_command(&out, redactions[_i][0]);
    ck_assert_str_eq(out.bytes, redactions[_i][1] ? redactions[_i][1] : redactions[_i][0]);
}

TEST(a_cut_comes_after_redaction_and_between_characters)
{
    AUTO_TEXT struct text head = { 0 };
    AUTO_TEXT struct text tail = { 0 };

    redact_head(&head, "€€€", 7);
    redact_tail(&tail, "token=0123456789abcdef €€", 5);
    redact_tail(&tail, "token=0123456789abcdef", 4);
    ck_assert_str_eq(head.bytes, "€€");
    ck_assert_str_eq(tail.bytes, "€ted]");
}

/* The first letter and the length of each text that the reviewer would see. */
static const char *outline(struct dialogue *dialogue)
{
    AUTO_TEXT struct text out = { 0 };
    const char *joined = "";
    const char *key;
    json_t *value;

    dialogue_add_json(&out, dialogue);
    json_auto_t *turns = json_loads(out.bytes, 0, NULL);
    for (size_t i = 0; i < json_array_size(turns); i++) {
        json_object_foreach(json_array_get(turns, i), key, value)
            joined = formatted("%s%.1s%zu ", joined, json_string_value(value), json_string_length(value));
    }
    return joined;
}

TEST(older_turns_go_first_and_then_the_end_of_the_reply)
{
    struct dialogue dialogue = { 0 };

    for (const char *letter = "abcd"; *letter; letter++) {
        dialogue_add_instruction(&dialogue, repeated((char[]){ *letter, '\0' }, 3000));
        dialogue_set_reply(&dialogue, "r");
    }
    ck_assert_str_eq(outline(&dialogue), "b3000 r1 c3000 r1 d3000 r1 ");
    dialogue_set_reply(&dialogue, repeated("r", 9000));
    ck_assert_str_eq(outline(&dialogue), "c3000 r1 d3000 r9000 ");
    dialogue_set_reply(&dialogue, repeated("r", 90000));
    ck_assert_str_eq(outline(&dialogue), "d3000 r13384 ");
    dialogue_free(&dialogue);
}

static const char *const non_verdicts[] = {
    "",
    "ALLOW",
    "{\"decision\":\"allow\"}",
    "{\"decision\":\"ALLOW\"} x",
    "```{\"decision\":\"ALLOW\"}```",
    "[{\"decision\":\"ALLOW\"}]",
    "{\"decision\":\"ALLOW\",\"reason\":\"fine\"}",
    "{\"decision\":\"DENY\"}",
    "{\"decision\":\"DENY\",\"decision\":\"ALLOW\"}",
    "{\"decision\":\"ALLOW\\u0000\"}",
};

TEST_EACH(only_an_exact_verdict_counts, non_verdicts)
{
    static const char allow[] = " {\"decision\": \"ALLOW\"}\n";
    AUTO_TEXT struct text reason = { 0 };

    ck_assert(review_allows(allow, strlen(allow), &reason));
    ck_assert(!review_allows(non_verdicts[_i], strlen(non_verdicts[_i]), &reason));
    ck_assert_str_eq(reason.bytes, "its answer was not a verdict");
}
