/* What set-up tells the user, and asks. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/setup/setup.h"

void setup_say(const char *format, ...)
{
    AUTO_TEXT struct text line = { 0 };
    va_list arguments;
    char *raw;

    va_start(arguments, format);
    int length = vasprintf(&raw, format, arguments);
    va_end(arguments);
    if (length < 0)
        return;
    text_add_visible(&line, raw);
    text_add(&line, "\n");
    text_write(&line, STDOUT_FILENO);
    free(raw);
}

/* A byte at a time, so that the next line is left for the next question. Returns false at the end of the input. */
static bool read_word(char *word, size_t size)
{
    size_t length = 0;
    char byte = 0;

    while (length < size - 1 && read(STDIN_FILENO, &byte, 1) == 1 && byte != '\n')
        if (!strchr(" \t\r", byte))
            word[length++] = byte;
    word[length] = '\0';
    return length > 0 || byte == '\n';
}

static bool parse_answer(const char *word, bool *answer)
{
    static const char *const words[] = { "n", "y", "no", "yes", "off", "on" };

    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasecmp(word, words[i]) == 0) {
            *answer = i % 2;
            return true;
        }
    return !*word;
}

int setup_ask(struct setup *setup, const char *question, const char *option, bool *answer)
{
    AUTO_TEXT struct text prompt = { 0 };
    bool is_terminal = isatty(STDIN_FILENO);
    char word[256];

    text_add_visible(&prompt, question);
    text_printf(&prompt, " [%s]%s", *answer ? "Y/n" : "y/N", is_terminal ? " " : "\n");
    do {
        text_write(&prompt, STDERR_FILENO);
        if (!read_word(word, sizeof word)) {
            dprintf(STDERR_FILENO, "%sNo answer, so %s. The option %s answers this.\n", is_terminal ? "\n" : "",
                    *answer ? "yes" : "no", option);
            return 0;
        }
        if (parse_answer(word, answer))
            return 0;
    } while (is_terminal);
    return error_set(setup->err, CORDON_E_USAGE, "'%s' is not an answer; give y or n, or pass %s", word, option);
}

int setup_confirm(struct setup *setup, const char *question, bool *answer)
{
    *answer = setup->invocation->yes;
    return *answer ? 0 : setup_ask(setup, question, "--yes", answer);
}
