/* Takes a few obvious kinds of secret out of text. */
#include "broker/redact.h"

#include <string.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define ALPHANUMERIC LETTERS "0123456789"
#define NAME_CHARACTERS ALPHANUMERIC "_-"
#define BASE64_CHARACTERS ALPHANUMERIC "+/="

enum { MIN_TOKEN_LENGTH = 16, MIN_BEARER_LENGTH = 8, MIN_KEY_LINE_LENGTH = 60, MAX_NAME_LENGTH = 128 };

static const char *const token_prefixes[] = {
    "sk-",    "sk_live_", "sk_test_", "rk_live_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_",  "github_pat_",
    "glpat-", "xox",      "AKIA",     "ASIA",     "AIza", "npm_", "hf_",  "eyJ",  "pypi-", "ya29",
};

static const char *const secret_words[] = {
    "token",   "secret",  "password",   "passwd",     "passphrase",  "credential",  "apikey",
    "api_key", "api-key", "access_key", "access-key", "private_key", "private-key",
};

/* Where a secret is, counted from the word that gave it away. */
struct span {
    size_t start, length;
};

/* A path is no secret, and "/.." could take one anywhere unseen. */
static size_t value_length(const char *value)
{
    size_t length = 0;

    if (strchr("/.~", *value))
        return 0;
    while (value[length] && !strchr(" \t\r\n\"'`$;&|<>(){}[]\\,*?", value[length]) &&
           !(value[length] == '/' && value[length + 1] == '.'))
        length++;
    return length;
}

static bool is_secret_name(const char *name, size_t length)
{
    char copy[MAX_NAME_LENGTH + 1] = "";

    memcpy(copy, name, length < MAX_NAME_LENGTH ? length : MAX_NAME_LENGTH);
    for (size_t i = 0; i < COUNT_OF(secret_words); i++)
        if (strcasestr(copy, secret_words[i]))
            return true;
    return false;
}

static struct span known_token(const char *word, size_t length)
{
    for (size_t i = 0; length >= MIN_TOKEN_LENGTH && i < COUNT_OF(token_prefixes); i++)
        if (text_starts_with(word, token_prefixes[i]) && !text_starts_with(word, "npm_config_"))
            return (struct span){ 0, text_starts_with(word, "eyJ") ? strspn(word, NAME_CHARACTERS ".") : length };
    return (struct span){ 0 };
}

/* NAME=value, "name": "value", name = value, and --name value. In `NAME= word`, the word is a program. */
static struct span named_value(const char *word, size_t length, bool is_command)
{
    const char *at = word + length + (word[length] == '"' || word[length] == '\'');
    size_t gap = strspn(at, " \t");
    char sign = at[gap];

    if (sign == '=' || sign == ':')
        at += gap + 1 + (gap || sign == ':' ? strspn(at + gap + 1, " \t") : 0);
    else if (gap && text_starts_with(word, "--") && sign != '-')
        at += gap;
    else
        return (struct span){ 0 };
    if (!is_secret_name(word, length))
        return (struct span){ 0 };
    bool is_quoted = *at == '"' || *at == '\'';
    size_t quoted = is_quoted && !is_command ? strcspn(at + 1, (char[]){ *at, '\n', '\0' }) : 0;
    return (struct span){ (size_t)(at + is_quoted - word), quoted ? quoted : value_length(at + is_quoted) };
}

static struct span authorization(const char *word, size_t length)
{
    bool is_scheme = (length == 6 && strncasecmp(word, "Bearer ", 7) == 0) || text_starts_with(word, "Basic ");
    size_t found = is_scheme ? value_length(word + length + 1) : 0;
    bool is_prose =
        found && strspn(word + length + 1, "abcdefghijklmnopqrstuvwxyz") >= found && found < MIN_TOKEN_LENGTH;

    return (struct span){ length + 1, found >= MIN_BEARER_LENGTH && !is_prose ? found : 0 };
}

static struct span url_password(const char *word, size_t length)
{
    if (!text_starts_with(word + length, "://"))
        return (struct span){ 0 };
    const char *colon = word + length + 3 + strspn(word + length + 3, NAME_CHARACTERS ".%+");
    size_t found = *colon == ':' ? strspn(colon + 1, NAME_CHARACTERS ".%+=!~^") : 0;
    return (struct span){ (size_t)(colon + 1 - word), found && colon[1 + found] == '@' ? found : 0 };
}

/* A line of a private key. A long one needs no header, which the start of a stream's tail may have lost. */
static struct span key_line(const char *line, bool is_in_key)
{
    size_t length = strspn(line, BASE64_CHARACTERS);
    bool is_whole = strchr("\r\n", line[length]) || text_starts_with(line + length, "\\n");
    bool is_mixed =
        strspn(line, "ABCDEFabcdefghijklmnopqrstuvwxyz0123456789+/=") < length && strspn(line, LETTERS "+/=") < length;

    return (struct span){ 0, is_whole && (is_in_key || (is_mixed && length >= MIN_KEY_LINE_LENGTH && *line != '/'))
                                 ? length
                                 : 0 };
}

static bool is_key_header(const char *text)
{
    char start[64] = "";

    if (!text_starts_with(text, "-----BEGIN"))
        return false;
    size_t length = strspn(strncpy(start, text, sizeof start - 1), "ABCDEFGHIJKLMNOPQRSTUVWXYZ -");
    return memmem(text, length, "PRIVATE KEY", strlen("PRIVATE KEY")) && strchr("\r\n\\", text[length]);
}

static struct span secret_at(const char *word, size_t length, bool is_command)
{
    static struct span (*const finders[])(const char *, size_t) = { known_token, url_password, authorization };
    struct span span = { 0 };

    for (size_t i = 0; !span.length && i < COUNT_OF(finders); i++)
        span = finders[i](word, length);
    return span.length ? span : named_value(word, length, is_command);
}

static void add_redacted(struct text *out, const char *text, bool is_command)
{
    bool starts_line = true;
    bool is_in_key = false;

    text_add(out, "");
    while (*text) {
        size_t length = strspn(text, NAME_CHARACTERS);
        struct span secret = starts_line ? key_line(text, is_in_key) : (struct span){ 0 };
        is_in_key &= !starts_line || secret.length;
        if (!secret.length && length)
            secret = secret_at(text, length, is_command);
        is_in_key |= is_key_header(text);

        size_t step = secret.length                   ? secret.start + secret.length
                      : length                        ? length
                      : text_starts_with(text, "\\n") ? 2
                                                      : 1;
        text_append(out, text, secret.length ? secret.start : step);
        text_add(out, secret.length ? REDACTED : "");
        starts_line = *text == '\n' || text_starts_with(text, "\\n");
        text += step;
    }
}

void redact_command(struct text *out, const char *text)
{
    add_redacted(out, text, true);
}

void redact_head(struct text *out, const char *text, size_t limit)
{
    AUTO_TEXT struct text whole = { 0 };

    add_redacted(&whole, text, false);
    out->failed |= whole.failed;
    text_append(out, text_string(&whole), whole.length > limit ? text_boundary(whole.bytes, limit) : whole.length);
}

void redact_tail(struct text *out, const char *text, size_t limit)
{
    AUTO_TEXT struct text whole = { 0 };

    add_redacted(&whole, text, false);
    size_t start = whole.length > limit ? whole.length - limit : 0;
    while (start > 0 && start < whole.length && (whole.bytes[start] & 0xc0) == 0x80)
        start++;
    out->failed |= whole.failed;
    text_add(out, text_string(&whole) + start);
}
