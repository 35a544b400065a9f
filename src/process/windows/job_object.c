/* The job object. It has no limits on the user interface, since a job with those cannot nest, and tools make their own.
 */
#include "process/windows/job_object.h"

#include <stdint.h>

#include "process/portable/child.h"

enum { TICKS_IN_A_SECOND = 10000000, PATIENCE_MS = 2000 };

const char *child_limit_means(enum limit limit)
{
    return limit == LIMIT_FILE_SIZE ? NULL : "job object";
}

static uint64_t at_most(uint64_t value, uint64_t most)
{
    return value < most ? value : most;
}

/* No flag lets a process break away. A crash must not wait for somebody to close a dialogue. */
static bool set_limits(HANDLE job, const uint64_t *values)
{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {
        .BasicLimitInformation = {
            .LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION |
                          (values[LIMIT_MEMORY] ? JOB_OBJECT_LIMIT_JOB_MEMORY : 0) |
                          (values[LIMIT_PROCESSES] ? JOB_OBJECT_LIMIT_ACTIVE_PROCESS : 0) |
                          (values[LIMIT_CPU] ? JOB_OBJECT_LIMIT_PROCESS_TIME : 0),
            .ActiveProcessLimit = (DWORD)at_most(values[LIMIT_PROCESSES], MAXDWORD),
            .PerProcessUserTimeLimit.QuadPart = (LONGLONG)at_most(values[LIMIT_CPU], INT64_MAX / TICKS_IN_A_SECOND) * TICKS_IN_A_SECOND,
        },
        .JobMemoryLimit = (SIZE_T)at_most(values[LIMIT_MEMORY], SIZE_MAX),
    };

    return SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
}

bool job_object_make(const struct limits *limits, struct job_object *out)
{
    *out = (struct job_object){ .handle = CreateJobObjectW(NULL, NULL) };
    if (!out->handle || !set_limits(out->handle, limits->values))
        return false;
    if (!limits_are_set(limits))
        return true;

    JOBOBJECT_ASSOCIATE_COMPLETION_PORT port = { NULL, CreateIoCompletionPort(INVALID_HANDLE_VALUE, NULL, 0, 1) };
    out->news = port.CompletionPort;
    return out->news &&
           SetInformationJobObject(out->handle, JobObjectAssociateCompletionPortInformation, &port, sizeof port);
}

void job_object_close(struct job_object *job)
{
    native_close(&job->handle);
    native_close(&job->news);
}

static bool has_processes(HANDLE job)
{
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION counts;

    return QueryInformationJobObject(job, JobObjectBasicAccountingInformation, &counts, sizeof counts, NULL) &&
           counts.ActiveProcesses;
}

void job_object_empty(const struct job_object *job)
{
    ULONGLONG deadline = GetTickCount64() + PATIENCE_MS;

    TerminateJobObject(job->handle, EXIT_KILLED);
    while (has_processes(job->handle) && GetTickCount64() < deadline)
        Sleep(1);
}

const char *job_object_culprit(const struct job_object *job)
{
    OVERLAPPED *process;
    ULONG_PTR key;
    DWORD message;

    while (job->news && GetQueuedCompletionStatus(job->news, &message, &key, &process, 0)) {
        if (message == JOB_OBJECT_MSG_JOB_MEMORY_LIMIT)
            return limit_name(LIMIT_MEMORY);
        if (message == JOB_OBJECT_MSG_ACTIVE_PROCESS_LIMIT)
            return limit_name(LIMIT_PROCESSES);
        if (message == JOB_OBJECT_MSG_END_OF_PROCESS_TIME)
            return limit_name(LIMIT_CPU);
    }
    return NULL;
}
