/* Reads the words of a shell command. */
#include "cli/claude/word.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

static bool is_plain(unsigned char byte)
{
    return isalnum(byte) || byte >= 0x80 || strchr("/._-+:@,=%~", byte);
}

/* Returns what follows the part, or NULL. */
static const char *read_part(const char *at, struct text *word)
{
    if (*at == '\'' || *at == '"') {
        size_t length = strcspn(at + 1, *at == '"' ? "\"$`\\" : "'");
        text_append(word, at + 1, length);
        return at[length + 1] == *at ? at + length + 2 : NULL;
    }
    bool is_escaped = *at == '\\' && at[1] && at[1] != '\n';
    text_append(word, at + is_escaped, 1);
    return is_escaped || is_plain((unsigned char)*at) ? at + is_escaped + 1 : NULL;
}

char *word_read(struct arena *arena, const char **cursor)
{
    AUTO_TEXT struct text word = { 0 };
    const char *at = *cursor;

    while (at && *at && *at != ' ')
        at = read_part(at, &word);
    if (!at || !word.length || word.failed)
        return NULL;
    *cursor = at + strspn(at, " ");
    return arena_strdup(arena, word.bytes);
}

char *word_read_literal(struct arena *arena, const char **cursor)
{
    AUTO_TEXT struct text word = { 0 };
    const char *at = *cursor;

    for (char quote = 0; *at && (quote || !strchr(" \t\n;&|<>()", *at)); at++) {
        bool is_escaped = *at == '\\' && at[1] && (!quote || (quote == '"' && strchr("\"$`\\\n", at[1])));
        if (quote ? *at == quote : *at == '\'' || *at == '"')
            quote = (char)(quote ? 0 : *at);
        else if (!is_escaped || *++at != '\n')
            text_append(&word, at, 1);
    }
    *cursor = at + (*at != '\0');
    return word.length && !word.failed ? arena_strdup(arena, word.bytes) : NULL;
}
