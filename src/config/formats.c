/* The formats of configuration files: cordon's own, and those of three sandboxes for Pi, each with its own meaning. */
#include <stddef.h>
#include <stdlib.h>

#include "base/path.h"
#include "config/keys.h"
#include "config/locate.h"
#include "config/network.h"

#define AT(name) .where = offsetof(struct settings, name)
#define RULES(level, rule_traits) key_read_rules, .where = (level), .traits = (rule_traits)
#define KEYS(table)                                                                                                    \
    {                                                                                                                  \
        table, COUNT_OF(table)                                                                                         \
    }

static bool always(const struct settings *before, const struct settings *after)
{
    (void)before, (void)after;
    return true;
}

static bool keeps_limits(const struct settings *before, const struct settings *after)
{
    return !mode_is_wider(after->mode, before->mode) && after->strict >= before->strict &&
           after->no_git_root >= before->no_git_root && after->clear_env >= before->clear_env &&
           after->require >= before->require && after->block.is_read_only >= before->block.is_read_only &&
           after->block.is_off <= before->block.is_off && after->confines_children >= before->confines_children &&
           after->asks_on_connect <= before->asks_on_connect && after->best_effort <= before->best_effort &&
           limits_are_within(&after->limits, &before->limits) &&
           (after->network != NETWORK_ON || before->network == NETWORK_ON) &&
           (!before->timeout_ms || after->timeout_ms <= before->timeout_ms);
}

static bool turns_caches_off(const struct settings *before, const struct settings *after)
{
    return after->caches == CACHES_OFF || (after->caches == CACHES_PRIVATE && before->caches == CACHES_SHARED);
}

static bool adds_no_rule(const struct settings *before, const struct settings *after)
{
    return after->rules.count == before->rules.count;
}

static bool keeps_default_deadline(const struct settings *before, const struct settings *after)
{
    return !before->review.timeout_ms && after->review.timeout_ms == DEFAULT_REVIEW_TIMEOUT_MS;
}

static const char *use_default_mode(struct settings *settings)
{
    if (settings->mode == MODE_FULL_ACCESS)
        settings->mode = MODE_WORKSPACE_WRITE;
    return settings->mode == MODE_READ_ONLY ? "The mode stays read-only" : "The mode is workspace-write";
}

static const char *refuse_approvals(struct settings *settings)
{
    settings->approval_mode = APPROVAL_INVALID;
    return "Until then every escalation is refused";
}

static const char *refuse_reviews(struct settings *settings)
{
    settings->review.timeout_ms = -1;
    return "Until then every review is refused";
}

static const char *ignore(struct settings *settings)
{
    (void)settings;
    return "It is ignored";
}

static const struct key review_keys[] = {
    { "model", key_read_model, AT(review.model) },
    { "thinkingLevel", key_read_model, AT(review.thinking_level) },
    { "command", key_read_command, AT(review.command) },
};

static const struct key cordon_keys[] = {
    { "mode", key_read_mode, .narrows = keeps_limits },
    { "write", RULES(LEVEL_WRITE, 0) },
    { "read", RULES(LEVEL_READ, 0), .narrows = always },
    { "hide", RULES(LEVEL_HIDE, 0), .narrows = always },
    { "protect", RULES(LEVEL_READ, TRAIT_WITHHOLDS), .narrows = always },
    { "unhide", RULES(LEVEL_READ, TRAIT_UNHIDES) },
    { "strict", key_read_flag, AT(strict), .narrows = keeps_limits },
    { "includeGitRoot", key_read_opposite_flag, AT(no_git_root), .narrows = keeps_limits },
    { "network", key_read_network, .narrows = keeps_limits },
    { "allowHosts", key_read_network_list, .where = ALLOWED_HOSTS },
    { "resolve", key_read_network_list, .where = PINNED_NAMES },
    { "allowPorts", key_read_network_list, .where = ALLOWED_PORTS },
    { "publish", key_read_network_list, .where = PUBLISHED_PORTS },
    { "allowSockets", key_read_sockets, .narrows = NULL },
    { "allowDevices", key_read_devices, .narrows = NULL },
    { "caches", key_read_caches, .narrows = turns_caches_off },
    { "limits", key_read_limits, .narrows = keeps_limits },
    /* It reaches a command that is escalated, too: PATH could decide what that runs. */
    { "env", key_read_env, .narrows = NULL },
    { "unsetEnv", key_read_unset_env, .narrows = always },
    { "clearEnv", key_read_clear_env, .narrows = keeps_limits },
    { "timeout", key_read_timeout, .narrows = keeps_limits },
    { "backend", key_read_backend, .narrows = NULL },
    { "bestEffort", key_read_flag, AT(best_effort), .narrows = keeps_limits },
    { "require", key_read_flag, AT(require), .narrows = keeps_limits },
    { "approvalMode", key_read_approval_mode, .narrows = NULL },
    { "askOnConnect", key_read_flag, AT(asks_on_connect), .narrows = keeps_limits },
    { "askOnConnectTimeoutMs", key_read_milliseconds, AT(ask_on_connect_timeout_ms) },
    { "autoReview", .nested = KEYS(review_keys) },
    { "autoReviewTimeoutMs", key_read_milliseconds, AT(review.timeout_ms), .narrows = keeps_default_deadline },
    { "runnerCommand", key_read_command, AT(runner_command) },
    { "runnerFailureSignatures", key_read_lines, AT(runner_failure_signatures) },
    { "probeTimeoutMs", key_read_milliseconds, AT(probe_timeout_ms), .narrows = always },
    { "$schema", key_read_nothing, .narrows = always },
};

static const struct key pi_sandbox_keys[] = {
    { "mode", key_read_mode, .narrows = keeps_limits, .recover = use_default_mode },
    { "includeGitRoot", key_read_opposite_flag, AT(no_git_root), .narrows = keeps_limits, .recover = ignore },
    { "approvalMode", key_read_approval_mode, .recover = refuse_approvals },
    { "autoReviewTimeoutMs", key_read_milliseconds, AT(review.timeout_ms), .narrows = keeps_default_deadline,
      .recover = refuse_reviews },
    { "autoReview", .nested = KEYS(review_keys), .recover = refuse_reviews },
    { "runnerCommand", key_read_command, AT(runner_command) },
    { "runnerFailureSignatures", key_read_lines, AT(runner_failure_signatures) },
    { "probeTimeoutMs", key_read_milliseconds, AT(probe_timeout_ms), .narrows = always, .recover = ignore },
    { "image", key_read_obsolete, .narrows = always },
    { "runtime", key_read_obsolete, .narrows = always },
    { "host", key_read_obsolete, .narrows = always },
    { "$schema", key_read_nothing, .narrows = always },
};

static const struct key sandbox_block_keys[] = {
    { "allowedPaths", RULES(LEVEL_WRITE, TRAIT_LITERAL | TRAIT_ROOT) },
    { "deniedPaths", RULES(LEVEL_HIDE, TRAIT_LITERAL | TRAIT_DOMINANT), .narrows = always },
    { "network", key_read_network, .narrows = keeps_limits },
    { "readOnly", key_read_read_only, .narrows = keeps_limits },
    { "enabled", key_read_enabled, .narrows = keeps_limits },
};

static const struct key orchestration_keys[] = {
    { "sandboxed", key_read_flag, AT(confines_children), .narrows = keeps_limits },
    { "isolation", key_read_isolation, .narrows = NULL },
};

static const struct key pi_settings_keys[] = {
    { "sandbox", .nested = KEYS(sandbox_block_keys) },
    { "orchestration", .nested = KEYS(orchestration_keys) },
};

static const struct key fs_sandbox_keys[] = {
    { "allowWrite", RULES(LEVEL_WRITE, TRAIT_ROOT), .narrows = adds_no_rule },
    { "allowRead", RULES(LEVEL_READ, TRAIT_UNHIDES) },
    { "denyRead", RULES(LEVEL_HIDE, TRAIT_DOMINANT | TRAIT_YIELDS), .narrows = always },
    { "denyWrite", RULES(LEVEL_READ, TRAIT_WITHHOLDS | TRAIT_DOMINANT), .narrows = always },
    { "enabled", key_read_enabled, .narrows = keeps_limits },
};

static const struct keys formats[] = {
    [FORMAT_CORDON] = KEYS(cordon_keys),         [FORMAT_PI_SETTINGS] = KEYS(pi_settings_keys),
    [FORMAT_PI_SANDBOX] = KEYS(pi_sandbox_keys), [FORMAT_FS_SANDBOX] = KEYS(fs_sandbox_keys),
    [FORMAT_CODEX] = { cordon_keys, 0 }, /* Its keys depend on each other, so it has a reader of its own. */
};

static const char *first_key_of(enum file_format format, const struct document *document)
{
    EACH(key, formats[format])
        if (*key->name != '$' && json_object_get(document->root, key->name))
            return key->name;
    return NULL;
}

/* Anyone may call a file of cordon's sandbox.json, and must not lose its protections by that. */
static bool is_pis_legacy_file(const struct document *document)
{
    const char *agent = getenv("PI_CODING_AGENT_DIR");
    char directory[PATH_MAX];
    char resolved[PATH_MAX];

    if (!text_equal(path_basename(document->path), "sandbox.json") || path_copy(directory, document->path) < 0)
        return false;
    EACH(key, formats[FORMAT_PI_SANDBOX])
        if (key->read == key_read_obsolete && json_object_get(document->root, key->name))
            return true;
    path_pop(directory);
    if (agent && realpath(agent, resolved) && text_equal(resolved, directory))
        return true;
    if (text_equal(path_basename(directory), "agent"))
        path_pop(directory);
    return text_equal(path_basename(directory), ".pi");
}

enum file_format format_of(const struct document *document)
{
    if (text_equal(path_basename(document->path), "pi-sandbox.json") || is_pis_legacy_file(document))
        return FORMAT_PI_SANDBOX;
    if (json_object_get(document->root, pi_settings_keys->name))
        return FORMAT_PI_SETTINGS;
    if (first_key_of(FORMAT_FS_SANDBOX, document))
        return FORMAT_FS_SANDBOX;
    return codex_is_policy(document) ? FORMAT_CODEX : FORMAT_CORDON;
}

void format_consider_others(struct nearest *nearest)
{
    nearest->takes_any = false;
    spelling_consider(nearest, pi_settings_keys->name);
    EACH(key, formats[FORMAT_FS_SANDBOX])
        spelling_consider(nearest, key->name);
}

const char *format_key_for(enum file_format format, enum level level, unsigned traits)
{
    EACH(key, formats[format])
        if (key->read == key_read_rules && key->where == level &&
            (key->traits & (TRAIT_WITHHOLDS | TRAIT_UNHIDES)) == traits)
            return key->name;
    return NULL;
}

static const char *first_rule_key(const struct document *document)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        EACH(key, formats[i])
            if ((key->read == key_read_rules || key == pi_settings_keys) && json_object_get(document->root, key->name))
                return key->name;
    return NULL;
}

/* The other programs' formats ignore keys that they do not know, which would drop those keys' rules. */
static int refuse_mixture(struct reading *reading)
{
    const struct document *document = reading->document;
    const char *other =
        reading->format == FORMAT_PI_SANDBOX ? first_rule_key(document) : first_key_of(FORMAT_CORDON, document);

    if (!other && reading->format == FORMAT_PI_SETTINGS)
        other = first_key_of(FORMAT_FS_SANDBOX, document);
    if (!other || reading->format == FORMAT_CORDON || reading->has_foreign_keys)
        return 0;
    if (reading->format == FORMAT_PI_SANDBOX)
        return error_set(
            reading->err, CORDON_E_CONFIG,
            "%s:%d: \"%s\" belongs to a different format than a file of this name has; move it to " PROJECT_FILE
            ", or rename the file",
            document->path, keys_line_of(reading, other), other);
    return error_set(reading->err, CORDON_E_CONFIG,
                     "%s:%d: \"%s\" and \"%s\" belong to different formats; keep to the keys of one", document->path,
                     keys_line_of(reading, other), other, first_key_of(reading->format, document));
}

/* What the format means without saying it. What allows more needs trust, and gives way to any file that speaks. */
static int imply(struct reading *reading, struct settings *settings)
{
    static const char *const passed_on[] = { "PATH", "TERM", "LANG", "LANGUAGE", "LC_*" };

    if (reading->format != FORMAT_PI_SETTINGS) {
        if (reading->is_trusted && reading->format != FORMAT_CORDON && settings->network == NETWORK_DEFAULT)
            settings->network = NETWORK_ON;
        settings->shows_secrets |= reading->is_trusted && reading->format == FORMAT_PI_SANDBOX;
        settings->follows_fs_sandbox |= reading->is_trusted && reading->format == FORMAT_FS_SANDBOX;
        return 0;
    }
    if (reading->is_trusted && !settings->isolation && json_object_get(reading->document->root, "orchestration"))
        settings->isolation = ISOLATION_WORKTREE;
    if (!json_object_get(reading->document->root, pi_settings_keys->name))
        return 0;
    settings->strict = settings->block.is_present = true;
    for (size_t i = 0; i < COUNT_OF(passed_on); i++)
        if (string_list_add(reading->arena, &settings->only_env, passed_on[i]) < 0)
            return error_no_memory(reading->err);
    return 0;
}

const char *format_meaning_under_trust(enum file_format format, const struct document *document)
{
    if (format == FORMAT_PI_SANDBOX)
        return "its format's defaults (the network is on, and no secret is hidden)";
    if (format == FORMAT_FS_SANDBOX)
        return "its format's default (the network is on)";
    return json_array_size(json_object_get(document->root, "read")) ? "read" : NULL;
}

int format_read(struct reading *reading, struct settings *settings)
{
    const json_t *root = reading->document->root;
    const json_t *block = reading->format == FORMAT_PI_SETTINGS ? json_object_get(root, "sandbox") : root;

    if (reading->format == FORMAT_CODEX)
        return codex_read(reading, settings);
    if (refuse_mixture(reading) < 0 || imply(reading, settings) < 0 ||
        keys_read_object(reading, &formats[reading->format], reading->document->root, settings) < 0)
        return -1;
    if (!reading->is_trusted || reading->format == FORMAT_PI_SANDBOX ||
        !json_is_false(json_object_get(block, "enabled")))
        return 0;
    settings_waive(settings, settings);
    settings->set_by.disabled = reading->document->path;
    return 0;
}
