/* use_checkout KIND: takes a checkout through its life, in a repository that has the file `old`. */
#include "../../library/programs/expect.h"

static void expect_in(char **text, const char *part)
{
    EXPECT(strstr(*text, part));
    free(*text);
}

static void expect_code(int result, cordon_error **error, const char *code)
{
    EXPECT(result == -1 && strcmp(cordon_error_code(*error), code) == 0);
    cordon_error_free(*error);
}

int main(int argc, char **argv)
{
    cordon_policy *policy = cordon_policy_new(), *inside = cordon_policy_new();
    cordon_error *error;
    size_t length;
    char *text;

    EXPECT(argc == 2 && cordon_checkout_new(policy, "work", argv[1], &text, NULL) == 0);
    expect_in(&text, argv[1]);
    expect_code(cordon_checkout_new(policy, "work", NULL, NULL, &error), &error, "checkout-exists");
    expect_code(cordon_checkout_new(policy, "--force", NULL, NULL, &error), &error, "usage");
    EXPECT(cordon_checkout_list(policy, &text, NULL) == 0);
    expect_in(&text, "\"work\"");

    EXPECT(cordon_policy_add(inside, "--checkout", "work", NULL) == 0);
    EXPECT(finish(spawn(inside, SHELL("echo theirs >old"), NULL)) == 0);
    EXPECT(finish(spawn(policy, SHELL("grep -qx old old && echo ours >old"), NULL)) == 0);
    EXPECT(cordon_checkout_changes(policy, "work", &text, NULL) == 0);
    expect_in(&text, "\"old\"");
    EXPECT(cordon_checkout_diff(policy, "work", &text, &length, NULL) == 0 && length == strlen(text));
    expect_in(&text, "\n-old\n+theirs\n");
    EXPECT(cordon_checkout_path(policy, "work", &text, NULL) == 0 && access(text, F_OK) == 0);
    expect_in(&text, "/tree");

    EXPECT(cordon_checkout_apply(policy, "work", NULL, 0, &text, NULL) == 1);
    expect_in(&text, "changed both");
    EXPECT(cordon_checkout_apply(policy, "work", "--message", CORDON_FORCE, &text, NULL) == 0);
    expect_in(&text, "\"commit\"");
    EXPECT(finish(spawn(policy, SHELL("grep -qx theirs old"), NULL)) == 0);
    EXPECT(cordon_checkout_undo(policy, "work", NULL, NULL) == 0);
    EXPECT(cordon_checkout_discard(policy, "work", NULL) == 0);
    expect_code(cordon_checkout_discard(policy, "work", &error), &error, "no-checkout");
    cordon_policy_free(policy);
    cordon_policy_free(inside);
    return 0;
}
