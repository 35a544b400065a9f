/* An interpreter for the part of classic BPF that cordon emits. */
#include "support/seccomp.h"

uint32_t interpret(const struct sock_filter *program, size_t length, struct seccomp_data call)
{
    uint32_t loaded = 0;

    for (size_t next = 0; next < length;) {
        struct sock_filter now = program[next++];
        switch (now.code) {
        case BPF_RET | BPF_K:
            return now.k;
        case BPF_LD | BPF_W | BPF_ABS:
            if (now.k % sizeof loaded || now.k >= sizeof call)
                ck_abort_msg("a load from offset %u", now.k);
            memcpy(&loaded, (const char *)&call + now.k, sizeof loaded);
            break;
        case BPF_JMP | BPF_JA:
            next += now.k;
            break;
        case BPF_JMP | BPF_JEQ | BPF_K:
            next += loaded == now.k ? now.jt : now.jf;
            break;
        case BPF_JMP | BPF_JGE | BPF_K:
            next += loaded >= now.k ? now.jt : now.jf;
            break;
        case BPF_JMP | BPF_JGT | BPF_K:
            next += loaded > now.k ? now.jt : now.jf;
            break;
        case BPF_JMP | BPF_JSET | BPF_K:
            next += loaded & now.k ? now.jt : now.jf;
            break;
        default:
            ck_abort_msg("unknown instruction %#x", now.code);
        }
    }
    ck_abort_msg("call %d runs off the program's end", call.nr);
    return SECCOMP_RET_KILL_PROCESS;
}
