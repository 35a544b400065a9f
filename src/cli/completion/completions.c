/* cordon completions. The scripts know no option: they ask `completions query`, so they never go stale. */
#include "cli/cli.h"
#include "cli/completion/candidates.h"

extern const unsigned char completion_bash[], completion_zsh[], completion_fish[];

static const struct {
    const char *shell;
    const unsigned char *script;
} scripts[] = { { "bash", completion_bash }, { "zsh", completion_zsh }, { "fish", completion_fish } };

/* The first line says what the shell should add, and the candidates follow. */
static int answer(struct arena *arena, char *const *words)
{
    static const char *const names[] = { "words", "files", "directories", "programs" };
    AUTO_TEXT struct text out = { 0 };
    struct candidates found = { 0 };

    candidates_find(arena, words, &found);
    text_printf(&out, "%s%s\n%s", names[found.names], found.is_joined ? " joined" : "", text_string(&found.lines));
    text_free(&found.lines);
    return cli_print(&out, 0);
}

int cli_completions(struct invocation *invocation)
{
    AUTO_TEXT struct text out = { 0 };
    char **operands = invocation->operands;
    struct cordon_error err;

    if (operands[0] && operands[1] && text_equal(operands[0], "query"))
        return answer(invocation->arena, operands + 1);
    for (size_t i = 0; operands[0] && !operands[1] && i < COUNT_OF(scripts); i++) {
        if (text_equal(operands[0], scripts[i].shell)) {
            text_add(&out, (const char *)scripts[i].script);
            return cli_print(&out, 0);
        }
    }
    error_format(&err, CORDON_E_USAGE, 0, "completions takes one shell; write `cordon completions bash|zsh|fish`");
    return cli_fail(&err);
}
