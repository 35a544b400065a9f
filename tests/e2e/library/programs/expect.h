/* What the library's test programs share. */
#ifndef EXPECT_H
#define EXPECT_H

#include <cordon/cordon.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXPECT(condition) ((condition) ? (void)0 : give_up(__FILE__, __LINE__, #condition))
#define SHELL(script) ((const char *const[]){ "sh", "-c", script, NULL })
#define STREAMS(input, output, errors) ((const int[]){ input, output, errors })
#define PIPES STREAMS(CORDON_PIPE, CORDON_PIPE, CORDON_PIPE)

static inline _Noreturn void give_up(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: expected %s\n", file, line, condition);
    exit(1);
}

static inline _Noreturn void print_error_and_exit(cordon_error *error)
{
    fprintf(stderr, "cordon: %s: %s\n", cordon_error_code(error), cordon_error_message(error));
    cordon_error_free(error);
    exit(125);
}

/* Takes the words before "--", each OPTION or OPTION=VALUE, and leaves `*words` after them. */
static inline cordon_policy *policy_from(char ***words)
{
    cordon_policy *policy = cordon_policy_new();
    cordon_error *error = NULL;

    EXPECT(policy);
    for (char *word; (word = *++*words) && strcmp(word, "--") != 0;) {
        char *value = strchr(word, '=');
        if (value)
            *value++ = '\0';
        if ((strcmp(word, "directory") == 0 ? cordon_policy_set_directory(policy, value, &error)
             : strcmp(word, "program") == 0 ? cordon_policy_set_program(policy, value, &error)
                                            : cordon_policy_add(policy, word, value, &error)) < 0)
            print_error_and_exit(error);
    }
    *words += **words != NULL;
    return policy;
}

static inline cordon_process *spawn(const cordon_policy *policy, const char *const argv[], const int *streams)
{
    cordon_process *process;
    cordon_error *error;

    if (cordon_spawn(policy, argv, streams, &process, &error) < 0)
        print_error_and_exit(error);
    return process;
}

static inline int finish(cordon_process *process)
{
    int status = cordon_process_wait(process, NULL, NULL, NULL);

    cordon_process_free(process);
    return status;
}

/* Reads exactly this text. With "", finds the end of the stream. */
static inline void expect_text(int fd, const char *text)
{
    char byte;

    if (!*text)
        EXPECT(read(fd, &byte, 1) == 0);
    for (; *text; text++)
        EXPECT(read(fd, &byte, 1) == 1 && byte == *text);
}

#endif
