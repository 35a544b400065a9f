/* The latest turns between the user and an agent, as a reviewer may see them: redacted, and within a budget. */
#pragma once

#include "base/text.h"

enum { DIALOGUE_MAX_TURNS = 3, DIALOGUE_MAX_BYTES = 16 * 1024 };

struct dialogue {
    struct turn {
        struct text instruction, reply;
    } turns[DIALOGUE_MAX_TURNS];
    size_t count;
};

void dialogue_add_instruction(struct dialogue *dialogue, const char *instruction);
void dialogue_set_reply(struct dialogue *dialogue, const char *reply); /* Of the latest turn. */
void dialogue_free(struct dialogue *dialogue);

/* Whether the latest turn has one. */
bool dialogue_has_instruction(const struct dialogue *dialogue);
/* A JSON list, oldest first. Older turns go first to make room, and then the end of the latest reply. */
void dialogue_add_json(struct text *out, const struct dialogue *dialogue);
