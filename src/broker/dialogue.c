/* The latest turns between the user and an agent. */
#include "broker/dialogue.h"

#include <string.h>

#include "broker/redact.h"

static void drop_oldest(struct dialogue *dialogue)
{
    text_free(&dialogue->turns[0].instruction);
    text_free(&dialogue->turns[0].reply);
    memmove(dialogue->turns, dialogue->turns + 1, --dialogue->count * sizeof *dialogue->turns);
    dialogue->turns[dialogue->count] = (struct turn){ 0 };
}

void dialogue_free(struct dialogue *dialogue)
{
    while (dialogue->count)
        drop_oldest(dialogue);
}

void dialogue_add_instruction(struct dialogue *dialogue, const char *instruction)
{
    if (dialogue->count == DIALOGUE_MAX_TURNS)
        drop_oldest(dialogue);
    redact_head(&dialogue->turns[dialogue->count++].instruction, instruction, DIALOGUE_MAX_BYTES);
}

void dialogue_set_reply(struct dialogue *dialogue, const char *reply)
{
    if (!dialogue->count)
        return;
    struct turn *turn = &dialogue->turns[dialogue->count - 1];
    text_free(&turn->reply);
    redact_head(&turn->reply, reply, DIALOGUE_MAX_BYTES - turn->instruction.length);
}

bool dialogue_has_instruction(const struct dialogue *dialogue)
{
    const char *latest = dialogue->count ? text_string(&dialogue->turns[dialogue->count - 1].instruction) : "";
    return latest[strspn(latest, " \t\r\n")];
}

void dialogue_add_json(struct text *out, const struct dialogue *dialogue)
{
    size_t first = dialogue->count;

    for (size_t bytes = 0; first > 0; first--) {
        bytes += dialogue->turns[first - 1].instruction.length + dialogue->turns[first - 1].reply.length;
        if (bytes > DIALOGUE_MAX_BYTES)
            break;
    }
    text_add(out, "[");
    for (size_t i = first; i < dialogue->count; i++) {
        text_printf(out, "%s{\"userInstruction\":", i > first ? "," : "");
        text_add_json(out, text_string(&dialogue->turns[i].instruction));
        text_add(out, ",\"agentReply\":");
        text_add_json(out, text_string(&dialogue->turns[i].reply));
        text_add(out, "}");
    }
    text_add(out, "]");
}
