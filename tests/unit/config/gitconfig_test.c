/* Git's configuration syntax, with git itself as the judge. */
#include "config/gitconfig.h"

#include <fcntl.h>

#include "base/text.h"
#include "support/scratch.h"

static int parse(const char *content, gitconfig *out)
{
    return gitconfig_parse(&test_arena, content, strlen(content), out);
}

static const char *visible(const char *string)
{
    AUTO_TEXT struct text text = { 0 };

    text_add_visible(&text, string);
    return formatted("%s", text.bytes ? text.bytes : "");
}

/* Before 2.45, git turned the unquoted tabs and carriage returns inside a value into spaces. */
static bool same_entry(const char *ours, const char *gits)
{
    for (; *ours; ours++, gits++)
        if (*ours != *gits && !(*gits == ' ' && (*ours == '\t' || *ours == '\r')))
            return false;
    return !*gits;
}

/* Returns whether the content is valid. */
static bool assert_reads_as_git_does(const char *content)
{
    gitconfig config;

    write_file("config", content);
    struct output git = run_program((const char *[]){ "git", "config", "--list", "-z", "-f", "config", NULL });
    bool valid = parse(content, &config) == 0;
    ck_assert_msg(git.status == (valid ? 0 : 128), "git gives %d for: %s", git.status, visible(content));
    if (!valid)
        return false;

    const char *listed = git.bytes;
    EACH(entry, config) {
        const char *ours = entry->value ? formatted("%s\n%s", entry->key, entry->value) : entry->key;
        ck_assert_msg(same_entry(ours, listed), "%s, but git has %s, in: %s", visible(ours), visible(listed),
                      visible(content));
        listed += strlen(listed) + 1;
    }
    ck_assert_msg(listed == git.bytes + git.length, "missed %s in: %s", visible(listed), visible(content));
    return true;
}

static const char *const valid[] = {
    "",
    "[core]\n\tbare = false\n[remote \"origin\"]\n\turl = ../a.git\n\tfetch = +refs/*:refs/*\n",
    "[CoRe]\nHooksPath = Mixed\n[A \"KeepsCase\"]\nb=1\n[Old.Style]\nc=2",
    "[core] pager = less",
    "[a][b]c=1",
    "before = any section\n",
    "[a]\nflag\nempty =\nlast",
    "[a]\nb = 1\nb = 2\n",
    "[a]\nb = x # comment\nc = x; comment\nd = \"x # y\"\n#e = 1\n;[f]\n",
    "[a]\nb = \" x \"  y  \nc = x \"\"\nd = \"\" x\n",
    "[a]\nb = x\\n\\t\\b\\\\\\\"\n",
    "[a]\nb = x\\\n[core]\\\n  pager = y\n",
    "[a]\nb = x # \\\n[core]\npager = y\n",
    "[a]\nb = x\\",
    "[a]\r\nb = x\r\nflag\r\nc = y\\\r\nz\r\n",
    "[a]\nb = x\r[core]\rpager = y\n",
    "# x\r[core]\npager = y\n",
    "\xef\xbb\xbf[a]\nb = \xff\xc3\xa9\n",
    "[a \"q\\\"]\\\\\\z\"]\nb=1\n[a \"\"]\nc=1\n[ \"x\"]\nd=1\n",
    "[include]\npath = config\n",
};

TEST_EACH(valid_files_read_as_git_reads_them, valid)
{
    ck_assert(assert_reads_as_git_does(valid[_i]));
}

static const char *const invalid[] = {
    "[a",          "[]",           "[a_b]",        "[a b]",        "[a \"b\" ]",        "[a \"b\nc\"]",
    "[a]\n1b = x", "[a]\nb_c = x", "[a]\nb c",     "[a]\nb # why", "[a]\nb = \"x\ny\"", "[a]\nb = \\q",
    "[a]\n= x",    "\xef\xbb[a]",  "[a]\n\vb = x", "[a]\nb.c = x",
};

TEST_EACH(what_git_rejects_is_rejected, invalid)
{
    ck_assert(!assert_reads_as_git_does(invalid[_i]));
}

/* Sound lines with stray pieces dropped in, since pure noise seldom parses. */
static const char *random_config(void)
{
    static const char *const lines[] = {
        "[core]\n",          "[A \"b c\"]\n", "[a.B]",        "key = one two\n",
        "\tK-2=\"q ;\" r\n", "flag\n",        "k = a\\\nb\n", "# note\n",
    };
    static const char *const strays[] = { " ", "\t", "\n", "\r", "\r\n", "\"", "\"\"", "\\", "\\\n", "\\\\",
                                          "#", ";",  "=",  "[",  "]",    ".",  "n",    "\f", "\xff" };
    const char *content = "";

    for (size_t count = 1 + random_below(4); count > 0; count--)
        content = formatted("%s%s", content, RANDOM_ITEM(lines));
    for (size_t count = random_below(4); count > 0; count--) {
        int at = (int)random_below(strlen(content) + 1);
        content = formatted("%.*s%s%s", at, content, RANDOM_ITEM(strays), content + at);
    }
    return content;
}

TEST_TIMES(random_files_read_as_git_reads_them, 4)
{
    enum { ROUNDS = 250 };
    int accepted = 0;

    random_seed(_i);
    for (int round = 0; round < ROUNDS; round++)
        accepted += assert_reads_as_git_does(random_config());
    ck_assert(accepted > ROUNDS / 5 && accepted < ROUNDS * 4 / 5);
}

TEST(a_nul_byte_is_refused)
{
    gitconfig config;
    assert_fails_with(gitconfig_parse(&test_arena, "[a]\nb=x\0y", 9, &config), EINVAL);
}

TEST(entries_before_a_fault_are_kept)
{
    gitconfig config;

    assert_fails_with(parse("[core]\nhooksPath = h\n[broken", &config), EINVAL);
    ck_assert_pstr_eq(gitconfig_get(&config, "core.hookspath"), "h");
}

TEST(the_last_value_of_a_key_counts)
{
    gitconfig config;

    ck_assert_int_eq(parse("[a]\nb=1\nc=2\n[A]\nB=3\n", &config), 0);
    ck_assert_pstr_eq(gitconfig_get(&config, "a.b"), "3");
    ck_assert_pstr_eq(gitconfig_get(&config, "a.d"), NULL);
}

TEST(a_huge_file_or_section_name_is_refused)
{
    gitconfig config;

    write_file("config", repeated("\n", GITCONFIG_MAX_BYTES + 1));
    assert_fails_with(gitconfig_load(&test_arena, AT_FDCWD, "config", &config), EFBIG);
    assert_fails_with(parse(formatted("[%s]\nb\n", repeated("a", 100000)), &config), EINVAL);
}
