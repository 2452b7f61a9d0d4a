#include "sim/workload/withholding.h"

struct withholding {
    struct corpus *corpus;
    const struct conditions *conditions;
    int64_t start_date_s;
    unsigned kinds;                     /* of the events that hold a host's changes back */
    ARRAY(const struct step *) reached; /* by host: the last of the given steps that was shown */
};

/* The first time after this one at which a host may be back; INT64_MAX if there is none. */
static int64_t next_return_s(const struct withholding *self, int64_t after_s)
{
    int64_t next_s = INT64_MAX;
    for (size_t i = 0; i < self->reached.count; i++) {
        const struct server_conditions *host = &self->conditions->items[i];
        for (size_t j = 0; !host->is_dead && j < host->events.count; j++) {
            const struct event_at *event = &host->events.items[j];
            const int64_t end_s = self->start_date_s + event->start_s + event->span_s;
            if ((self->kinds & EVENTS_OF(event->kind)) != 0 && end_s > after_s)
                next_s = MIN_OF(next_s, end_s);
        }
    }
    return next_s;
}

/* Adds a step that brings each host that is up at this time as far as `given`. */
static const struct step *add_step(struct withholding *self, const struct step *parent,
                                   const struct step *given, int64_t time_s, struct error *err)
{
    SCOPED_MEMORY struct file_changes of_host = {0};
    SCOPED_MEMORY struct file_changes all = {0};
    for (size_t i = 0; i < self->reached.count; i++) {
        if (conditions_event(&self->conditions->items[i], self->kinds,
                             time_s - self->start_date_s) != NULL)
            continue;
        step_changes_between(self->reached.items[i], given, self->corpus->hosts.items[i].prefix,
                             &of_host);
        self->reached.items[i] = given;
        for (size_t j = 0; j < of_host.count; j++)
            ARRAY_PUSH(&all, of_host.items[j]);
    }
    struct step *step = corpus_add_step(self->corpus, parent, time_s, &all, err);
    if (step != NULL)
        step->session_changes = given->session_changes;
    return step;
}

static const struct step *add_history(struct withholding *self, const struct step *last,
                                      struct error *err)
{
    SCOPED_MEMORY ARRAY(const struct step *) newest_first = {0};
    const struct step *given = last;
    for (; given->parent != NULL; given = given->parent)
        ARRAY_PUSH(&newest_first, given);
    for (size_t i = 0; i < self->reached.count; i++)
        self->reached.items[i] = given;
    const struct step *shown = given;
    while (shown != NULL) {
        int64_t time_s = next_return_s(self, shown->time_s);
        if (newest_first.count > 0 &&
            newest_first.items[newest_first.count - 1]->time_s <= time_s) {
            given = newest_first.items[--newest_first.count];
            time_s = given->time_s;
        }
        if (time_s == INT64_MAX)
            break;
        shown = add_step(self, shown, given, time_s, err);
    }
    return shown;
}

bool withholding_add(struct corpus *corpus, const struct conditions *conditions,
                     int64_t start_date_s, struct shown_history *shown, struct error *err)
{
    struct withholding self = {corpus, conditions, start_date_s, .kinds = 0};
    bool any_is_dead = false;
    for (size_t i = 0; i < corpus->hosts.count; i++) {
        ARRAY_PUSH(&self.reached, NULL);
        any_is_dead |= conditions->items[i].is_dead;
    }
    bool ok = true;
    for (enum transport transport = 0; ok && any_is_dead && transport < TRANSPORT_COUNT;
         transport++) {
        shown->over[transport] = add_history(&self, shown->over[transport], err);
        ok = shown->over[transport] != NULL;
    }
    shown->relayed = shown->over[TRANSPORT_HTTP];
    self.kinds = EVENTS_OF_WHOLE_HOST;
    if (ok && next_return_s(&self, INT64_MIN) < INT64_MAX)
        shown->relayed = add_history(&self, shown->relayed, err);
    ARRAY_FREE(&self.reached);
    return ok && shown->relayed != NULL;
}
