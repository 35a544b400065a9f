/* What the parts of the Seatbelt plan share. */
#pragma once

#include "base/text.h"
#include "base/value.h"
#include "plan/seatbelt.h"

/* Running out of memory is remembered in `text`, and every string that these functions give stays usable. */
struct seatbelt_writer {
    const struct policy *policy; /* From seatbelt_policy(). */
    struct seatbelt_plan *plan;
    struct text text;
    json_t *numbers; /* Of the parameters, by value. */
};

/* The policy in the paths that macOS's kernel sees, with what programs there need. NULL when memory runs out. */
struct policy *seatbelt_policy(const struct policy *policy);

/* `(KIND (param "NAME"))`, with a parameter for the value. */
const char *seatbelt_filter(struct seatbelt_writer *writer, const char *kind, const char *value);

bool seatbelt_can_express(const char *pattern);
/* A filter for what the first `depth` components of the rule's pattern match, and perhaps for all beneath that. */
const char *seatbelt_pattern_filter(struct seatbelt_writer *writer, const struct rule *rule, size_t depth,
                                    bool covers_beneath);

int seatbelt_add_levels(struct seatbelt_writer *writer, struct cordon_error *err);
void seatbelt_add_entries(struct seatbelt_writer *writer);
void seatbelt_add_services(struct seatbelt_writer *writer);
void seatbelt_add_terminals(struct seatbelt_writer *writer);
void seatbelt_add_network(struct seatbelt_writer *writer);
