/* Where a connection is meant to go. */
#include "policy/target.h"

#include <stdio.h>
#include <string.h>

enum { MAX_LABEL_BYTES = 63 };

static bool is_number(const char *label)
{
    bool is_hexadecimal = label[0] == '0' && label[1] == 'x';
    return is_hexadecimal ? !label[2 + strspn(label + 2, "0123456789abcdef")] : !label[strspn(label, "0123456789")];
}

bool target_parse_name(const char *text, size_t length, char out[HOST_NAME_BYTES])
{
    size_t label = 0;

    length -= length && text[length - 1] == '.';
    if (length >= HOST_NAME_BYTES)
        return false;
    for (size_t i = 0; i < length; i++) {
        char letter = (char)(text[i] >= 'A' && text[i] <= 'Z' ? text[i] - 'A' + 'a' : text[i]);
        bool is_plain = (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9') || letter == '_';
        /* A name that starts with '-' would be an option wherever it is shown. */
        if (!is_plain && !(letter == '-' ? i : letter == '.' && label))
            return false;
        label = letter == '.' ? 0 : label + 1;
        if (label > MAX_LABEL_BYTES)
            return false;
        out[i] = letter;
    }
    out[length] = '\0';
    return label && !is_number(out + length - label);
}

bool target_parse_port(const char *text, size_t length, uint16_t *out)
{
    unsigned port = 0;

    for (size_t i = 0; i < length; i++) {
        port = port * 10 + (unsigned)(text[i] - '0');
        if (text[i] < '0' || text[i] > '9' || port > UINT16_MAX)
            return false;
    }
    *out = (uint16_t)port;
    return port > 0;
}

bool target_parse_host(const char *text, size_t length, struct target *out)
{
    static const struct address unspecified = { { 0 } };
    static const struct address unspecified_ipv4 = ADDRESS_IPV4(0, 0, 0, 0);
    bool has_brackets = length > 2 && text[0] == '[' && text[length - 1] == ']';

    out->name[0] = '\0';
    if (!address_parse(text + has_brackets, length - (has_brackets ? 2 : 0), &out->address))
        return target_parse_name(text, length, out->name);
    if (address_equal(&out->address, &unspecified))
        out->address = loopbacks[1];
    if (address_equal(&out->address, &unspecified_ipv4))
        out->address = loopbacks[0];
    return true;
}

size_t target_host_length(const char *text, size_t length)
{
    size_t after = length;

    while (after > 0 && text[after - 1] != ':' && text[after - 1] != ']')
        after--;
    if (after == 0 || text[after - 1] == ']')
        return length;
    /* A second colon makes it an IPv6 address, unless that is in brackets. */
    return text[0] == '[' || !memchr(text, ':', after - 1) ? after - 1 : length;
}

bool target_parse(const char *text, size_t length, uint16_t usual_port, struct target *out)
{
    size_t host = target_host_length(text, length);

    out->port = usual_port;
    if (host < length && !target_parse_port(text + host + 1, length - host - 1, &out->port))
        return false;
    return out->port && target_parse_host(text, host, out);
}

const char *target_host(const struct target *target, char buffer[ADDRESS_TEXT_BYTES])
{
    return target->name[0] ? target->name : address_format(&target->address, buffer);
}

const char *target_format(const struct target *target, char out[TARGET_TEXT_BYTES])
{
    char buffer[ADDRESS_TEXT_BYTES];
    const char *host = target_host(target, buffer);

    if (strchr(host, ':'))
        snprintf(out, TARGET_TEXT_BYTES, "[%s]:%u", buffer, target->port);
    else
        snprintf(out, TARGET_TEXT_BYTES, "%s:%u", host, target->port);
    return out;
}

bool target_is_loopback(const struct target *target)
{
    return !target->name[0] && address_class_of(&target->address) == ADDRESS_LOOPBACK;
}

bool name_is_beneath(const char *name, const char *domain)
{
    size_t length = strlen(name);
    size_t tail = strlen(domain);
    return length > tail && name[length - tail - 1] == '.' && strcmp(name + length - tail, domain) == 0;
}
