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

struct batching {
    struct corpus *corpus;
    ARRAY(struct host_batch) hosts;
    struct file_changes of_host;
    struct file_changes all;
};

/* Adds a step that stands for `issued`, with all the changes of the hosts whose turn it is. */
static const struct step *add_step(struct batching *self, const struct step *parent,
                                   const struct step *issued, struct error *err)
{
    for (size_t i = 0; i < self->hosts.count; i++) {
        struct host_batch *host = &self->hosts.items[i];
        if ((issued->time_s - self->corpus->baseline->time_s) % host->interval_s != 0)
            continue;
        step_changes_between(host->shown, issued, self->corpus->hosts.items[i].prefix,
                             &self->of_host);
        host->shown = issued;
        for (size_t j = 0; j < self->of_host.count; j++)
            ARRAY_PUSH(&self->all, self->of_host.items[j]);
    }
    return corpus_add_step(self->corpus, parent, issued->time_s, &self->all, err);
}

static const struct step *add_history(struct corpus *corpus, const struct step *last_step,
                                      const struct workload *workload, enum transport transport,
                                      struct error *err)
{
    struct batching self = {.corpus = corpus};
    ARRAY(const struct step *) newest_first = {0};
    bool any_holds_back = false;
    for (size_t i = 0; i < workload->hosts.count; i++) {
        const bool holds_back = batching_holds_back(workload, i, transport);
        const int64_t interval_s = holds_back ? workload_interval_s(workload, i, transport) : 1;
        ARRAY_PUSH(&self.hosts, ((struct host_batch){interval_s, corpus->baseline}));
        any_holds_back |= holds_back;
    }
    const struct step *shown = last_step;
    for (; any_holds_back && shown->parent != NULL; shown = shown->parent)
        ARRAY_PUSH(&newest_first, shown);
    while (shown != NULL && newest_first.count > 0)
        shown = add_step(&self, shown, newest_first.items[--newest_first.count], err);
    ARRAY_FREE(&newest_first);
    ARRAY_FREE(&self.hosts);
    ARRAY_FREE(&self.of_host);
    ARRAY_FREE(&self.all);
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
