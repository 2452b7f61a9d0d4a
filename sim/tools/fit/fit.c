#include "sim/tools/fit/fit.h"

static int compare_sizes(const void *left, const void *right)
{
    const struct history *a = &((const struct host_fit *)left)->history;
    const struct history *b = &((const struct host_fit *)right)->history;
    return a->files != b->files ? ORDER_OF(b->files, a->files)
                                : strcmp(a->host->name, b->host->name);
}

static bool add_host(struct fit *fit, struct seen_host *host, struct period spool_span,
                     struct error *err)
{
    struct host_fit fitted = {0};
    bool ok = history_build(&fit->evidence, host, spool_span, &fitted.history, err);
    if (ok && fitted.history.basis != BASIS_COUNT && (ok = fit_timers(&fitted, err))) {
        fit_changes(&fitted);
        if (ARRAY_PUSH(&fit->hosts, fitted))
            return true;
        ok = fail_memory(err);
    }
    history_free(&fitted.history);
    return ok;
}

bool fit_hosts(struct fit *fit, struct error *err)
{
    struct period spool_span;
    bool ok = history_spool_span(&fit->evidence, &spool_span, err);
    for (size_t i = 0; ok && i < fit->evidence.hosts.count; i++)
        ok = add_host(fit, fit->evidence.hosts.items[i], spool_span, err);
    ARRAY_SORT(&fit->hosts, compare_sizes);
    return ok && (fit->hosts.count > 0 ||
                  fail(err, "nothing to measure: the input holds no manifest that can be read, and "
                            "no RRDP delta with changes"));
}

void fit_free(struct fit *fit)
{
    for (size_t i = 0; i < fit->hosts.count; i++)
        history_free(&fit->hosts.items[i].history);
    ARRAY_FREE(&fit->hosts);
    evidence_free(&fit->evidence);
}
