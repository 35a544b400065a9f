/* The command line's options. */
#include "cli/options.h"

#include "support/test.h"

/* Spaces separate the words of `line`. */
static const struct invocation *parse(enum subcommand subcommand, const char *line)
{
    struct invocation *invocation = arena_alloc(&test_arena, sizeof *invocation);
    char **words = arena_alloc(&test_arena, (strlen(line) + 2) * sizeof *words);
    char *rest = formatted("%s", line);

    for (size_t count = 0; rest; count++)
        words[count] = strsep(&rest, " ");
    invocation->arena = &test_arena;
    options_parse(words, subcommand, invocation);
    return invocation;
}

static const struct invocation *accepted(enum subcommand subcommand, const char *line)
{
    const struct invocation *invocation = parse(subcommand, line);

    ck_assert_msg(!invocation->mistake.code, "%s", invocation->mistake.message);
    return invocation;
}

static const struct settings *settings_for(const char *line)
{
    return &accepted(FOR_RUN, line)->settings;
}

static const char *operands(enum subcommand subcommand, const char *line)
{
    const char *joined = "";

    for (char **word = accepted(subcommand, line)->operands; *word; word++)
        joined = formatted("%s<%s>", joined, *word);
    return joined;
}

TEST(a_command_keeps_its_own_options)
{
    ck_assert_str_eq(operands(FOR_RUN, "--quiet -- ls --strict -- x"), "<ls><--strict><--><x>");
    ck_assert_str_eq(operands(FOR_RUN, "--quiet ls --write /"), "<ls><--write></>");
    ck_assert_str_eq(operands(FOR_RUN, "-- --help"), "<--help>");
    ck_assert_uint_eq(settings_for("ls --write /")->rules.count, 0);
}

TEST(options_may_stand_between_the_operands_of_check)
{
    ck_assert_str_eq(operands(FOR_CHECK, "--json write --hide x - --strict"), "<write><->");
    ck_assert(accepted(FOR_CHECK, "write f --strict")->settings.strict);
}

TEST(rules_keep_their_level_order_and_text)
{
    const struct settings *settings = settings_for("--write a --hide=b=c --read=--d");
    const char *listed = "";

    EACH(rule, settings->rules)
        listed = formatted("%s%s<%s>", listed, level_name(rule->level), rule->text);
    ck_assert_str_eq(listed, "write<a>hide<b=c>read<--d>");
}

#define FLAG(option, field)                                                                                            \
    {                                                                                                                  \
        option, offsetof(struct settings, field)                                                                       \
    }
static const struct {
    const char *option;
    size_t offset;
} flags[] = {
    FLAG("--strict", strict),
    FLAG("--no-git-root", no_git_root),
    FLAG("--clear-env", clear_env),
    FLAG("--best-effort", best_effort),
    FLAG("--require", require),
    FLAG("--no-proc", no_proc),
    FLAG("--no-supervisor", no_supervisor),
    FLAG("--watch-reads", watch_reads),
    FLAG("--ask", ask),
    FLAG("--quiet", quiet),
};

TEST_EACH(a_flag_sets_its_own_field_and_no_other, flags)
{
    const char *bytes = (const char *)settings_for(flags[_i].option);

    for (size_t offset = 0; offset < sizeof(struct settings); offset++)
        ck_assert_int_eq(bytes[offset], offset == flags[_i].offset);
}

TEST(values_reach_their_settings_and_the_last_one_wins)
{
    const struct settings *settings = settings_for("--mode danger-full-access --mode read-only --net on -w dir "
                                                   "--backend landlock --report-fd 0 --ask-command p");

    ck_assert_int_eq(settings->mode, MODE_READ_ONLY);
    ck_assert_int_eq(settings->network, NETWORK_ON);
    ck_assert_int_eq(settings->backend, BACKEND_LANDLOCK);
    ck_assert_str_eq(settings->workspace, "dir");
    ck_assert_str_eq(settings->ask_command, "p");
    ck_assert(settings->has_report_fd && settings->report_fd == 0);
}

TEST(repeated_options_add_up)
{
    const struct settings *settings = settings_for("--env A=1 --unset-env X* --env B --allow-socket s");

    ck_assert_str_eq(sorted(settings->env), "A=1 B");
    ck_assert_str_eq(sorted(settings->unset_env), "X*");
    ck_assert_str_eq(settings->allow_sockets.items->text, "s");
}

TEST(a_timeout_is_never_rounded_down)
{
    int64_t half_second = settings_for("--timeout 0.5")->timeout_ms;

    ck_assert(half_second == 500 || half_second == 501);
    ck_assert_int_eq(settings_for("--timeout 0.0001")->timeout_ms, 1);
}

TEST(a_shell_string_may_look_like_an_option)
{
    ck_assert_str_eq(accepted(FOR_RUN, "-c --version")->shell_string, "--version");
}

static const struct {
    const char *line, *message;
} mistakes[] = {
    { "--hdie x", "did you mean --hide?" },
    { "--hid x", "unknown option --hid" },
    { "--json", "unknown option --json" },
    { "-la", "put `--` before the command" },
    { "--write", "--write needs a value" },
    { "--write --strict", "--write needs a value" },
    { "--write -- ls", "--write needs a value" },
    { "--strict=no", "takes no value" },
    { "--mode readonly", "--mode cannot be 'readonly'" },
    { "--backend none", "--backend cannot be 'none'" },
    { "--net=", "--net cannot be ''" },
    { "--env =x", "names no variable" },
    { "--timeout 0", "--timeout cannot be" },
    { "--timeout -1", "--timeout cannot be" },
    { "--timeout 5m", "--timeout cannot be" },
    { "--timeout nan", "--timeout cannot be" },
    { "--timeout 1.2.3", "--timeout cannot be" },
    { "--timeout 99999999999999999999", "--timeout cannot be" },
    { "--report-fd -1", "--report-fd cannot be" },
    { "--report-fd 4294967299", "--report-fd cannot be" },
    { "--best-effort --require", "exclude each other" },
    { "--report f --report-fd 3", "exclude each other" },
    { "--ask --ask-command p", "exclude each other" },
};

TEST_EACH(a_mistake_is_a_usage_error_that_explains_itself, mistakes)
{
    const struct invocation *invocation = parse(FOR_RUN, mistakes[_i].line);

    ck_assert_int_eq(invocation->mistake.code, CORDON_E_USAGE);
    assert_contains(invocation->mistake.message, mistakes[_i].message);
}

TEST(the_first_mistake_is_kept_and_a_later_report_is_still_found)
{
    const struct invocation *invocation = parse(FOR_RUN, "--net maybe --mode bad --report f -- ls");

    assert_contains(invocation->mistake.message, "--net");
    ck_assert_pstr_eq(invocation->settings.report_path, "f");
}

static const enum subcommand subcommands[] = { FOR_RUN, FOR_CHECK, FOR_PLAN, FOR_DOCTOR };

TEST_EACH(help_lists_only_options_that_the_subcommand_takes, subcommands)
{
    AUTO_TEXT struct text help = { 0 };

    options_add_help(&help, subcommands[_i]);
    assert_contains(help.bytes, "--help");
    for (char *rest = help.bytes, *line; (line = strsep(&rest, "\n")) && *line;) {
        const char *option = strtok(line, " ");
        ck_assert_msg(!strstr(parse(subcommands[_i], option)->mistake.message, "unknown"), "%s", option);
    }
}
