/* One thing that the sandbox refused, and that would have worked without it. */
#pragma once

#include "base/text.h"
#include "policy/policy.h"

enum denial_op { DENIED_READ, DENIED_WRITE, DENIED_CONNECT };

/* Every string but `call` and `rule_name` is an attacker's text. */
struct denial {
    enum denial_op op;
    const char *call;
    const char *program; /* NULL, like `call`, if the denial was not seen in a system call. */
    const char *path;    /* A file, or a Unix socket; an abstract one starts with '@'. */
    const char *host;    /* A name or an address, with `port`. */
    int port;
    const char *rule_name;
    const struct rule *rule; /* NULL where no rule about paths decided. */
    const char *grant;
    const char *detail;
};

typedef LIST_OF(struct denial) denial_list;

const char *denial_op_name(enum denial_op op);

/* A line of the report, for the event of that name. */
void denial_add_json(struct text *out, const char *event, const struct denial *denial);
/* "write /home/a/x (npm)", safe on a terminal. */
void denial_add_subject(struct text *out, const struct denial *denial);
/* "allow it with --write /home/a/x", safe on a terminal and in a shell. */
void denial_add_advice(struct text *out, const struct denial *denial);
