/* The Windows back end: a write-restricted token of low integrity, and marks on the files that it may change. */
#include "backend/confiner.h"

#include <fcntl.h>

#include "backend/windows/changes.h"
#include "backend/windows/marks.h"
#include "backend/windows/token.h"
#include "base/path.h"

/* GetVersionEx() tells a program only of the versions that its manifest lists. */
LONG NTAPI RtlGetVersion(OSVERSIONINFOW *version);

static void add_identity(struct text *out)
{
    OSVERSIONINFOW version = { .dwOSVersionInfoSize = sizeof version };
    wchar_t computer[MAX_COMPUTERNAME_LENGTH + 1] = L"";
    DWORD length = COUNT_OF(computer);
    DWORD revision = 0;
    DWORD size = sizeof revision;

    RtlGetVersion(&version);
    RegGetValueW(HKEY_LOCAL_MACHINE, L"SOFTWARE\\Microsoft\\Windows NT\\CurrentVersion", L"UBR", RRF_RT_REG_DWORD, NULL,
                 &revision, &size);
    GetComputerNameW(computer, &length);

    /* A home directory may be shared with another machine, or with Wine, which takes any version's number. */
    NATIVE_AUTO_FREE char *name = native_narrow(computer);
    bool is_wine = GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "wine_get_version");
    text_printf(out, "%s %lu.%lu.%lu.%lu on %s", is_wine ? "Wine as Windows" : "Windows", version.dwMajorVersion,
                version.dwMinorVersion, version.dwBuildNumber, revision, name ? name : "");
}

static int plan(struct confinement *confinement, const struct settings *settings, struct cordon_error *err)
{
    struct windows_plan *made = arena_alloc(confinement->policy->arena, sizeof *made);

    if (!made)
        return error_no_memory(err);
    if (windows_plan_make(confinement->policy, settings, made, err) < 0)
        return -1;
    confinement->plan = made;
    confinement->lost = made->lost;
    /* So that nothing says otherwise, or blames the sandbox for a connection that fails. */
    confinement->policy->network = true;
    confinement->policy->hosts = (struct hosts){ 0 };
    return 0;
}

static void release(struct confinement *confinement)
{
    native_close(&confinement->handle);
    confinement->handle = NULL;
}

/*
 * The label alone would keep a probe from the rest of its directory. Opened for a SID that the token lacks, that is
 * like another workspace, from which only the restricting SIDs keep a command.
 */
static int open_probe_site(const struct policy *policy, struct cordon_error *err)
{
    struct mark mark = mark_make(MARK_OPEN, policy->workspace, NULL);

    if (!text_starts_with(path_basename(mark.path), PROBE_SITE_PREFIX))
        return error_set(err, CORDON_E_PROBE, "%s is not a probe's own directory; report this as a bug", mark.path);
    return marks_apply(policy->arena, &(struct windows_plan){ .marks = { &mark, 1, 1 } }, false, err);
}

/* An earlier command could have made it, even out of a root. The policy has judged the links in this run's trees. */
static int check_link(const struct policy *policy, const char *link, struct cordon_error *err)
{
    char tree[PATH_MAX];
    struct record record;

    if (policy_is_plantable(policy, link) || file_type_at(AT_FDCWD, link) != FILE_SYMLINK || path_copy(tree, link) < 0)
        return 0;
    for (; tree[1]; path_pop(tree)) {
        struct mark mark = mark_make(MARK_OPEN, tree, NULL);
        int found = record_load(policy->arena, &mark, &record, err);
        if (found)
            return found < 0 ? -1
                             : error_set(err, CORDON_E_SYMLINK,
                                         "a rule leads through the link %s, which a confined command could have made; "
                                         "name its target",
                                         link);
    }
    return 0;
}

/* The token comes first, since its failure leaves nothing behind. */
static int prepare(struct confinement *confinement, bool is_probe, struct cordon_error *err)
{
    EACH(way, confinement->policy->ways)
        if (check_link(confinement->policy, way->path, err) < 0)
            return -1;
    confinement->handle = token_make(confinement->plan, err);
    if (!confinement->handle)
        return -1;
    if ((!is_probe || open_probe_site(confinement->policy, err) == 0) &&
        marks_apply(confinement->policy->arena, confinement->plan, !is_probe, err) == 0)
        return 0;
    release(confinement);
    return -1;
}

const struct confiner confiner = {
    .id = BACKEND_WINDOWS,
    .name = "the write-restricted token",
    .tested = windows_tested,
    .diagnosis = "this system does not enforce restricted tokens and ACLs, or does not let cordon use them",
    .fix = "use Windows 10 1809 or later and not Wine, on a desktop and not over ssh or in a service, with the "
           "temporary directory on NTFS",
    .add_identity = add_identity,
    .plan = plan,
    .prepare = prepare,
    .release = release,
    .describe_changes = changes_describe,
    .undo_changes = changes_undo,
};
