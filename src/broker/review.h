/* What a reviewer model is told, and how its answer is read. No I/O. */
#pragma once

#include "broker/dialogue.h"
#include "broker/ledger.h"

enum { REVIEW_TAIL_BYTES = 8 * 1024, REVIEW_MAX_REASON = 500 };

/* A request for more, with the denial that backs it. */
struct petition {
    const struct record *record;
    const char *directory; /* To be granted. With neither this nor a host, it is an escalation to `mode`. */
    enum mode mode;
    const char *justification;
    bool shows_more;                  /* The directory cannot even be read now. */
    const char *host, *host_in_words; /* To be granted: "HOST:PORT", and the same with its kind of address. */
    bool is_held;                     /* The command is running, and its connection waits. There is no justification. */
};

static inline bool petition_rests_on(const struct petition *petition, const struct denial *denial)
{
    const char *subject = petition->host ? petition->host : petition->directory;
    return !subject || ledger_denial_concerns(denial, subject);
}

extern const char review_instructions[];

/* All that others wrote is inside JSON strings on one line, which it cannot end. */
void review_add_prompt(struct text *out, const struct petition *petition, const struct policy *policy,
                       const struct dialogue *dialogue);

/* Anything but a well-formed ALLOW is a refusal, and `reason` then says why, redacted and short. */
bool review_allows(const char *answer, size_t length, struct text *reason);
