#include "sim/tools/fit/fit.h"

static int compare_sizes(const void *left, const void *right)
{
    const struct history *a = &((const struct host_fit *)left)->history;
    const struct history *b = &((const struct host_fit *)right)->history;
    return a->files != b->files ? ORDER_OF(b->files, a->files)
                                : strcmp(a->host->name, b->host->name);
}

bool fit_hosts(struct fit *fit, struct error *err)
{
    fit->spool_days = spool_days_find(&fit->evidence);
    for (size_t i = 0; i < fit->evidence.hosts.count; i++) {
        struct host_fit host = {0};
        if (!history_build(&fit->evidence, fit->evidence.hosts.items[i], &fit->spool_days,
                           &host.history, err)) {
            history_free(&host.history);
            return false;
        }
        if (host.history.basis == BASIS_COUNT)
            continue;
        fit_timers(&host);
        fit_changes(&host);
        ARRAY_PUSH(&fit->hosts, host);
    }
    ARRAY_SORT(&fit->hosts, compare_sizes);
    return fit->hosts.count > 0 ||
           fail(err, "nothing to measure: the input holds no manifest that can be read, and "
                     "no RRDP delta with changes");
}

void fit_free(struct fit *fit)
{
    for (size_t i = 0; i < fit->hosts.count; i++)
        history_free(&fit->hosts.items[i].history);
    ARRAY_FREE(&fit->hosts);
    spool_days_free(&fit->spool_days);
    evidence_free(&fit->evidence);
}
