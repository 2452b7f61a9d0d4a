#include "sim/workload/batching.h"

bool batching_holds_back(const struct workload *workload, size_t host, enum transport transport)
{
    return workload_interval_s(workload, host, transport) >
           workload_common_interval_s(workload, transport);
}

struct host_batch {
    int64_t interval_s; /* 1 for a host that holds nothing back */
    const struct step *shown;
};

struct host_batches {
    ARRAY_MEMBERS(struct host_batch);
};

/* Adds a step that stands for `issued`, with all the changes of the hosts whose turn it is. */
static const struct step *add_step(struct corpus *corpus, struct host_batches *hosts,
                                   const struct step *parent, const struct step *issued,
                                   struct error *err)
{
    SCOPED_MEMORY struct file_changes of_host = {0};
    SCOPED_MEMORY struct file_changes all = {0};
    for (size_t i = 0; i < hosts->count; i++) {
        struct host_batch *host = &hosts->items[i];
        if ((issued->time_s - corpus->baseline->time_s) % host->interval_s != 0)
            continue;
        step_changes_between(host->shown, issued, corpus->hosts.items[i].prefix, &of_host);
        host->shown = issued;
        for (size_t j = 0; j < of_host.count; j++)
            ARRAY_PUSH(&all, of_host.items[j]);
    }
    return corpus_add_step(corpus, parent, issued->time_s, &all, err);
}

static const struct step *add_history(struct corpus *corpus, const struct step *last_step,
                                      const struct workload *workload, enum transport transport,
                                      struct error *err)
{
    SCOPED_MEMORY struct host_batches hosts = {0};
    SCOPED_MEMORY ARRAY(const struct step *) newest_first = {0};
    bool any_holds_back = false;
    for (size_t i = 0; i < workload->hosts.count; i++) {
        const bool holds_back = batching_holds_back(workload, i, transport);
        const int64_t interval_s = holds_back ? workload_interval_s(workload, i, transport) : 1;
        ARRAY_PUSH(&hosts, ((struct host_batch){interval_s, corpus->baseline}));
        any_holds_back |= holds_back;
    }
    const struct step *shown = last_step;
    for (; any_holds_back && shown->parent != NULL; shown = shown->parent)
        ARRAY_PUSH(&newest_first, shown);
    while (shown != NULL && newest_first.count > 0)
        shown = add_step(corpus, &hosts, shown, newest_first.items[--newest_first.count], err);
    return shown;
}

bool batching_add(struct corpus *corpus, const struct step *last_step,
                  const struct workload *workload, struct shown_history *shown, struct error *err)
{
    for (enum transport transport = 0; transport < TRANSPORT_COUNT; transport++) {
        shown->over[transport] = add_history(corpus, last_step, workload, transport, err);
        if (shown->over[transport] == NULL)
            return false;
    }
    return true;
}
