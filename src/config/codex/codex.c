/* Codex's policy JSON. */
#include "config/codex/codex.h"

#include "config/builder.h"
#include "config/keys.h"

bool codex_is_policy(const struct document *document)
{
    return json_object_get(document->root, "type");
}

int codex_read(struct reading *reading, struct settings *settings)
{
    (void)settings;
    return error_set(reading->err, CORDON_E_UNSUPPORTED, "Codex's policies are not read yet; use cordon's own format");
}

int codex_add_guards(struct builder *builder)
{
    return error_set(builder->err, CORDON_E_UNSUPPORTED, "Codex's policies are not read yet; use cordon's own format");
}
