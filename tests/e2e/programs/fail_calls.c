/*
 * fail_calls NUMBER,ERRNO,ARGUMENT,MASK,VALUE... -- COMMAND...
 * Runs the command under a filter that fails each call whose masked argument has that value. ERRNO -1 kills.
 */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { NUMBER, ERROR, ARGUMENT, MASK, VALUE, FIELDS };
enum { MAX_RULES = 64, RULE_LENGTH = 6, LAUNCHER_FAILED = 99 };

static void compile_rule(char *text, struct sock_filter *out)
{
    long long field[FIELDS];

    for (int i = 0; i < FIELDS; i++)
        field[i] = strtoll(text + (i > 0), &text, 10);
    size_t low_half = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 4 : 0;
    const struct sock_filter rule[RULE_LENGTH] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, field[NUMBER], 0, 4),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args) + 8 * field[ARGUMENT] + low_half),
        BPF_STMT(BPF_ALU | BPF_AND | BPF_K, field[MASK]),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, field[VALUE], 0, 1),
        BPF_STMT(BPF_RET | BPF_K, field[ERROR] < 0 ? SECCOMP_RET_KILL_PROCESS : SECCOMP_RET_ERRNO | field[ERROR]),
    };
    memcpy(out, rule, sizeof rule);
}

int main(int argc, char **argv)
{
    static struct sock_filter filter[MAX_RULES * RULE_LENGTH + 1];
    struct sock_fprog program = { 0, filter };
    int next = 1;

    for (; next < argc && next <= MAX_RULES && strcmp(argv[next], "--") != 0; next++) {
        compile_rule(argv[next], filter + program.len);
        program.len += RULE_LENGTH;
    }
    filter[program.len++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    if (next + 1 < argc && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0)
        execvp(argv[next + 1], argv + next + 1);
    perror("fail_calls");
    return LAUNCHER_FAILED;
}
