/* Finds the id of a message that cannot be parsed or kept. */
#include "rpc/envelope.h"

#include <string.h>

static void end_member(struct envelope *envelope)
{
    static const char id_key[] = "\"id\":";

    envelope->member[envelope->member_length] = '\0';
    envelope->has_method |= text_starts_with(envelope->member, "\"method\":");
    if (text_starts_with(envelope->member, id_key))
        stpcpy(envelope->id, envelope->member + strlen(id_key));
    envelope->member_length = 0;
}

static void take(struct envelope *envelope, char byte)
{
    if (envelope->is_in_string) {
        envelope->is_in_string = envelope->is_escaped || byte != '"';
        envelope->is_escaped = !envelope->is_escaped && byte == '\\';
    } else if (byte == ' ' || byte == '\t' || byte == '\r') {
        return;
    } else {
        bool closes = (byte == '}' || byte == ']') && envelope->depth > 0;
        bool is_outermost = envelope->depth == 0 || (envelope->depth == 1 && (closes || byte == ','));
        envelope->has_excess |= envelope->is_closed;
        envelope->is_closed |= envelope->depth == 1 && byte == '}';
        envelope->is_in_string = byte == '"';
        envelope->depth += (size_t)(byte == '{' || byte == '[') - closes;
        if (is_outermost) {
            end_member(envelope);
            return;
        }
    }
    if (envelope->member_length < sizeof envelope->member - 1)
        envelope->member[envelope->member_length++] = byte;
}

void envelope_feed(struct envelope *envelope, const char *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        take(envelope, bytes[i]);
}

json_t *envelope_id(const struct envelope *envelope)
{
    json_auto_t *id =
        envelope->is_closed && !envelope->has_excess ? json_loads(envelope->id, JSON_DECODE_ANY, NULL) : NULL;
    return json_is_string(id) || json_is_number(id) ? json_incref(id) : NULL;
}
