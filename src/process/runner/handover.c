/* What passes between cordon and the keeper that a runner starts. */
#include "process/runner/handover.h"

#include <sys/stat.h>
#include <unistd.h>

static void carry_work(struct parcel *parcel, struct own_work *work)
{
    parcel_symbol(parcel, &work->run);
    parcel_symbol(parcel, &work->carry);
    parcel_block(parcel, &work->argument, work->size);
    if (work->carry && work->argument)
        work->carry(parcel, (void *)work->argument);
}

static void carry_program(struct parcel *parcel, struct program *program)
{
    string_list *candidates = &program->candidates;

    parcel_block(parcel, &candidates->items, candidates->count * sizeof *candidates->items);
    for (size_t i = 0; candidates->items && i < candidates->count; i++)
        parcel_string(parcel, &candidates->items[i]);
    parcel_vector(parcel, &program->argv);
    parcel_vector(parcel, &program->script_argv);
    parcel_vector(parcel, &program->envp);
    carry_work(parcel, &program->work);
}

/* The structure goes as it is, and then whatever it points to. */
void handover_carry(struct parcel *parcel, struct handover *handover)
{
    enum { INSTRUCTION_BYTES = 8 };
    inherited_list *inherited = &handover->inherited;
    landing_list *landings = &handover->landings;

    PARCEL_VALUE(parcel, *handover);
    parcel_symbol(parcel, &handover->orders.backend);
    parcel_string(parcel, &handover->orders.last_words);
    parcel_string(parcel, &handover->limiter.group.path);
    parcel_string(parcel, &handover->cwd);
    parcel_block(parcel, &handover->sandbox.filter, (size_t)handover->sandbox.filter_length * INSTRUCTION_BYTES);
    parcel_block(parcel, &inherited->items, inherited->count * sizeof *inherited->items);
    for (size_t i = 0; inherited->items && i < inherited->count; i++)
        parcel_string(parcel, &inherited->items[i].path);
    parcel_block(parcel, &landings->items, landings->count * sizeof *landings->items);
    for (size_t i = 0; landings->items && i < landings->count; i++)
        parcel_string(parcel, &landings->items[i].path);
    carry_program(parcel, &handover->program);
}

static ino_t namespace_at(const char *path)
{
    struct stat status;
    return stat(path, &status) < 0 ? 0 : status.st_ino;
}

struct greeting handover_greeting(void)
{
    return (struct greeting){ getpid(),
                              namespace_at("/proc/self/ns/net"),
                              namespace_at("/proc/self/ns/ipc"),
                              namespace_at("/proc/self/ns/user"),
                              (uintptr_t)handover_greeting,
                              0 };
}
