#include "sim/workload/publication.h"

#include "base/utc.h"
#include "corpus/history/discovery.h"
#include "sim/workload/activity.h"

/* A tick looks only at the groups of so many CAs in which something may be due. */
enum { GROUP_CAS = 64 };
/* Under a long timer, a manifest from a prelude lasts so many times as long as others. */
enum { PRELUDE_LIVES = 3 };
/* Waiting for the next tick adds over 1% to a shorter timer, which is made up for. */
enum { SHORT_TIMER_TICKS = 100 };

struct ca_timers {
    const struct publisher_profile *publisher; /* NULL for a CA that does not act by itself */
    int64_t reissue_s;
    int64_t roll_s;
    int64_t leftover_s; /* a reissue that a prelude left pending, which restarts no timer */
    bool has_reissued;
    bool fires_idly; /* its timer only starts anew when it next falls due */
};

struct publishing_host {
    struct activity activity;
    struct publisher_profile unreachable; /* of its CAs that have no certificate */
    struct publisher_profile of_group[MOST_TIMER_GROUPS];
    size_t ca_count; /* of those that act */
    size_t started_count;
};

struct publishing {
    const struct publication *publication;
    struct editor editor;
    struct ca_timers *cas;
    int64_t *manifest_lives_s;
    int64_t *groups_due_s; /* nothing in the group is due sooner */
    struct publishing_host *hosts;
    struct crl_keeper *crl_keeper; /* NULL unless CRLs are bounded */
    struct tick tick;
    enum churn_kind kind; /* which the activities borrow */
    int64_t origin_s;     /* timers are drawn by their time since then */
};

/* A manifest must outlast its timer. */
static int64_t manifest_life_s(const struct publisher_profile *publisher, const struct ca *ca)
{
    const int64_t life_s =
        publisher->manifest_life_s > 0 ? publisher->manifest_life_s : ca->manifest_life_s;
    const int64_t longest_s = (int64_t)(publisher->reissue_s + publisher->reissue_spread_s);
    if (publisher->reissue_s == 0 || longest_s + publisher->reissue_burst_s < life_s)
        return life_s;
    return longest_s + MAX_OF(8 * (int64_t)HOUR_S, 2 * publisher->reissue_burst_s);
}

/*
 * A timer fires in the burst before it runs out or in the one after, more often in the nearer, so
 * that its mean stays. One that a burst has started counts from the start of that burst.
 */
static int64_t time_in_burst_s(const struct publishing *self,
                               const struct publisher_profile *publisher, int64_t now_s,
                               int64_t due_s, struct rng *rng)
{
    const int64_t late_s = now_s % publisher->reissue_burst_s;
    if (late_s < publisher->reissue_burst_width_s + self->tick.length_s)
        due_s -= late_s;
    return due_s + (int64_t)rng_below(rng, (uint64_t)publisher->reissue_burst_s);
}

/* The first reissue falls anywhere in an interval, as it would if the timers had always run. */
static void set_timer(struct publishing *self, uint32_t ca, int64_t now_s, bool is_first)
{
    const struct publisher_profile *publisher = self->cas[ca].publisher;
    const struct manifest_facts *manifest = &self->editor.manifests[ca]->facts;
    const int64_t burst_s = publisher->reissue_burst_s;
    struct rng rng =
        rng_for(self->editor.corpus->seed, "timer", ca,
                (uint64_t)(now_s - self->origin_s + self->editor.corpus->baseline->time_s));
    const double interval_s =
        publisher->reissue_s +
        MIN_OF(publisher->reissue_spread_s, publisher->reissue_s) * (2 * rng_fraction(&rng) - 1);
    /* Its successor must be in a delta before it expires. */
    const int64_t last_chance_s =
        manifest->next_update_s -
        MAX_OF(MIN_OF(publisher->delta_interval_s,
                      (manifest->next_update_s - manifest->this_update_s) / 4),
               MINUTE_S);
    int64_t due_s = publisher->reissue_s > 0
                        ? now_s + (int64_t)(interval_s * (is_first ? rng_fraction(&rng) : 1))
                        : last_chance_s;
    if (burst_s > 0 && interval_s >= (double)burst_s) {
        const int64_t width_s = MIN_OF(publisher->reissue_burst_width_s, burst_s - MINUTE_S);
        const int64_t offset_s = width_s > 0 ? 1 + (int64_t)rng_below(&rng, (uint64_t)width_s) : 0;
        due_s = is_first ? due_s + burst_s : time_in_burst_s(self, publisher, now_s, due_s, &rng);
        due_s = MIN_OF(due_s, last_chance_s - MAX_OF(width_s, 0));
        due_s += offset_s - due_s % burst_s;
    } else if (!is_first && interval_s < (double)(SHORT_TIMER_TICKS * self->tick.length_s)) {
        due_s -= (int64_t)rng_below(&rng, (uint64_t)self->tick.length_s);
    }
    self->cas[ca].reissue_s = MIN_OF(due_s, last_chance_s);
    int64_t *group_due_s = &self->groups_due_s[ca / GROUP_CAS];
    *group_due_s = MIN_OF(*group_due_s, self->cas[ca].reissue_s);
}

/* Whether its parent publishes, but no certificate for it. */
static bool is_unreachable(const struct editor *editor, uint32_t index)
{
    const uint32_t parent = editor->manifests[index]->product.ca->parent;
    return parent != NO_CA && editor->manifests[parent] != NULL &&
           editor_certificate(editor, index) == NULL;
}

static bool is_idle(const struct publishing *self, uint32_t index, uint32_t host)
{
    return self->publication->workload->hosts.items[host].activity.unreachable_reissue_s > 0 &&
           is_unreachable(&self->editor, index);
}

/* Call it once for each of a host's CAs. */
static const struct publisher_profile *choose_timer(struct publishing *self, uint32_t index,
                                                    uint32_t host)
{
    struct publishing_host *own = &self->hosts[host];
    const struct publisher_profile *usual =
        &self->publication->workload->hosts.items[host].publisher;
    if (is_idle(self, index, host))
        return &own->unreachable;
    const size_t group =
        timer_groups_assign(&usual->other_timers, own->started_count++, own->ca_count);
    if (group == usual->other_timers.count)
        return usual;
    struct publisher_profile *other = &own->of_group[group];
    *other = *usual;
    other->reissue_s = usual->other_timers.items[group].reissue_s;
    other->reissue_spread_s *= other->reissue_s / MAX_OF(usual->reissue_s, other->reissue_s);
    return other;
}

/* False for a CA that does not act by itself. */
static bool find_host(const struct publishing *self, uint32_t index, uint32_t *host)
{
    const struct issued_manifest *manifest = self->editor.manifests[index];
    if (manifest == NULL || ca_is_twin(manifest->product.ca))
        return false;
    *host = location_of(&self->editor.corpus->hosts, manifest->product.object.file.uri);
    return true;
}

static void start_ca(struct publishing *self, uint32_t index, uint32_t host)
{
    const struct publication *publication = self->publication;
    const struct corpus *corpus = self->editor.corpus;
    const int64_t start_s = corpus->baseline->time_s;
    struct ca_timers *timers = &self->cas[index];
    timers->publisher = choose_timer(self, index, host);
    self->manifest_lives_s[index] =
        manifest_life_s(timers->publisher, self->editor.manifests[index]->product.ca);
    set_timer(self, index, start_s, true);
    struct rng rng = rng_for(corpus->seed, "wave", index, 0);
    if (publication->migration != NULL && event_strikes(publication->migration, host))
        timers->roll_s = start_s + publication->workload->warm_up_s +
                         publication->migration->start_s +
                         (int64_t)(rng_fraction(&rng) * (double)publication->migration->span_s);
    if (!is_idle(self, index, host))
        activity_add_ca(&self->hosts[host].activity, self->editor.manifests[index]);
}

static void start(struct publishing *self)
{
    const struct corpus *corpus = self->editor.corpus;
    self->cas = xcalloc(corpus->ca_count, sizeof *self->cas);
    self->manifest_lives_s = xcalloc(corpus->ca_count, sizeof *self->manifest_lives_s);
    self->editor.manifest_lives_s = self->manifest_lives_s;
    self->groups_due_s = xcalloc(corpus->ca_count / GROUP_CAS + 1, sizeof *self->groups_due_s);
    self->hosts = xcalloc(corpus->hosts.count, sizeof *self->hosts);
    for (size_t i = 0; i < corpus->hosts.count; i++) {
        const struct host_workload *workload = &self->publication->workload->hosts.items[i];
        struct publishing_host *own = &self->hosts[i];
        own->activity = activity_new(
            &workload->activity, self->publication->kind != NULL ? &self->kind : NULL,
            self->publication->workload->scale, rng_for(corpus->seed, "timeline", i, 0));
        own->unreachable = workload->publisher;
        own->unreachable.reissue_s = workload->activity.unreachable_reissue_s;
    }
    uint32_t host = 0;
    for (uint32_t i = 0; i < corpus->ca_count; i++) {
        if (find_host(self, i, &host) && !is_idle(self, i, host))
            self->hosts[host].ca_count++;
    }
    for (uint32_t i = 0; i < corpus->ca_count; i++) {
        self->cas[i] = (struct ca_timers){
            .reissue_s = INT64_MAX, .roll_s = INT64_MAX, .leftover_s = INT64_MAX};
        if (find_host(self, i, &host))
            start_ca(self, i, host);
    }
}

static bool bound_crls(struct publishing *self, struct error *err)
{
    const struct publication *publication = self->publication;
    const struct corpus *corpus = self->editor.corpus;
    if (!crl_bounds_are_set(&publication->crl_bounds))
        return true;
    self->tick.skips_renewals = publication->crl_bounds.certificate_life_s > 0;
    if (publication->kind != NULL)
        self->kind = *publication->kind;
    SCOPED_MEMORY double *per_day = xcalloc(corpus->ca_count, sizeof *per_day);
    for (size_t i = 0; i < corpus->hosts.count; i++)
        activity_expect_revocations(&self->hosts[i].activity, &self->tick, per_day);
    self->crl_keeper = crl_keeper_new(&self->editor, publication->crl_bounds, per_day, err);
    return self->crl_keeper != NULL;
}

static void roll_key(struct publishing *self, uint32_t ca)
{
    self->cas[ca].roll_s = INT64_MAX;
    if (!editor_can_roll(&self->editor, ca))
        return;
    /* The roll brings a new certificate, so nothing else may. */
    const struct product *certificate = editor_certificate(&self->editor, ca);
    if (certificate != NULL)
        tick_claim(&self->tick, &certificate->object.file);
    const struct edit edit = {
        .kind = EDIT_ROLL_KEY, .ca = ca, .suites = self->publication->new_suites};
    ARRAY_PUSH(&self->tick.edits, edit);
}

/* A timer that is longer than the baseline's manifests last can only start after them. */
static bool has_long_timer(const struct publishing *self, uint32_t ca)
{
    const struct publisher_profile *publisher = self->cas[ca].publisher;
    return publisher != NULL &&
           publisher->reissue_s > (double)self->editor.manifests[ca]->product.ca->manifest_life_s;
}

static void restart_timer(struct publishing *self, uint32_t ca)
{
    struct ca_timers *timers = &self->cas[ca];
    if (timers->publisher == NULL)
        return;
    const bool is_leftover = timers->leftover_s <= self->tick.now_s;
    timers->leftover_s = INT64_MAX;
    if (is_leftover)
        return;
    if (timers->fires_idly)
        self->manifest_lives_s[ca] /= PRELUDE_LIVES;
    const bool is_first = !timers->has_reissued && has_long_timer(self, ca);
    set_timer(self, ca, self->tick.now_s, is_first);
    if (is_first && self->crl_keeper != NULL)
        crl_keeper_backdate(self->crl_keeper, ca,
                            timers->reissue_s - (int64_t)timers->publisher->reissue_s);
    timers->has_reissued = true;
    timers->fires_idly = false;
}

/* Adds the edits that are due in a group, and gives when the next may be. */
static int64_t fire_timers(struct publishing *self, uint32_t first, uint32_t end)
{
    struct tick *tick = &self->tick;
    int64_t next_s = INT64_MAX;
    for (uint32_t i = first; i < end; i++) {
        if (self->cas[i].roll_s <= tick->now_s)
            roll_key(self, i);
        next_s = MIN_OF(next_s, self->cas[i].roll_s);
        if (self->cas[i].fires_idly && self->cas[i].reissue_s <= tick->now_s)
            restart_timer(self, i);
        if (MIN_OF(self->cas[i].reissue_s, self->cas[i].leftover_s) <= tick->now_s)
            ARRAY_PUSH(&tick->edits, ((struct edit){.kind = EDIT_REISSUE, .ca = i}));
        if (self->cas[i].reissue_s > tick->now_s)
            next_s = MIN_OF(next_s, MIN_OF(self->cas[i].reissue_s, self->cas[i].leftover_s));
    }
    return next_s;
}

static bool publish_tick(struct publishing *self, struct error *err)
{
    const struct corpus *corpus = self->editor.corpus;
    struct tick *tick = &self->tick;
    for (uint32_t first = 0; first < corpus->ca_count; first += GROUP_CAS) {
        int64_t *due_s = &self->groups_due_s[first / GROUP_CAS];
        if (*due_s <= tick->now_s)
            *due_s = fire_timers(self, first, MIN_OF(first + GROUP_CAS, corpus->ca_count));
    }
    for (size_t i = 0; i < corpus->hosts.count; i++)
        activity_add_edits(&self->hosts[i].activity, tick);
    if (self->crl_keeper != NULL)
        crl_keeper_add_edits(self->crl_keeper, tick,
                             tick->now_s <=
                                 corpus->baseline->time_s + self->publication->workload->prelude_s);
    map_free(&tick->claimed);
    if (!editor_commit(&self->editor, &tick->edits, tick->now_s, err))
        return false;
    const struct edit *edits = tick->edits.items;
    for (size_t i = 0; i < tick->edits.count; i++) {
        if (i == 0 || edits[i - 1].ca != edits[i].ca)
            restart_timer(self, edits[i].ca);
    }
    tick->edits.count = 0;
    return true;
}

/* The warm-up only replaces ROAs, so that the window opens on the size that was asked for. */
static bool publish_until(struct publishing *self, int64_t end_s, struct error *err)
{
    const struct publication *publication = self->publication;
    struct tick *tick = &self->tick;
    const int64_t opening_s = self->editor.corpus->baseline->time_s + self->editor.warm_up_s;
    while (tick->now_s + tick->length_s <= end_s) {
        tick->now_s += tick->length_s;
        if (publication->kind != NULL)
            self->kind = tick->now_s > opening_s ? *publication->kind : CHURN_REPLACE;
        if (!publish_tick(self, err))
            return false;
    }
    return true;
}

/*
 * After a prelude, every timer and every random choice starts again as it did at the baseline. CAs
 * with long timers need not all replace their manifests in that first day, which would swell the
 * lists of deltas, since the prelude gives them ones that last until the timer after.
 */
static bool publish_prelude(struct publishing *self, struct error *err)
{
    const struct corpus *corpus = self->editor.corpus;
    const int64_t prelude_s = self->publication->workload->prelude_s;
    SCOPED_MEMORY ARRAY(int64_t) first_reissues_s = {0};
    SCOPED_MEMORY ARRAY(struct activity) first_activities = {0};
    if (prelude_s == 0)
        return true;
    for (uint32_t i = 0; i < corpus->ca_count; i++) {
        ARRAY_PUSH(&first_reissues_s, self->cas[i].reissue_s);
        if (has_long_timer(self, i))
            self->manifest_lives_s[i] *= PRELUDE_LIVES;
    }
    for (size_t i = 0; i < corpus->hosts.count; i++)
        ARRAY_PUSH(&first_activities, self->hosts[i].activity);
    if (!publish_until(self, self->origin_s + prelude_s, err))
        return false;
    self->origin_s += prelude_s;
    for (uint32_t i = 0; i < first_reissues_s.count; i++) {
        if (self->cas[i].publisher == NULL)
            continue;
        struct ca_timers *timers = &self->cas[i];
        const int64_t pending_s = timers->reissue_s;
        timers->reissue_s = first_reissues_s.items[i] + prelude_s;
        timers->fires_idly = has_long_timer(self, i) && timers->has_reissued;
        if (has_long_timer(self, i) && !timers->has_reissued)
            self->manifest_lives_s[i] /= PRELUDE_LIVES;
        if (timers->fires_idly && pending_s < timers->reissue_s - self->tick.length_s)
            timers->leftover_s = pending_s;
        timers->has_reissued = false;
        self->groups_due_s[i / GROUP_CAS] = 0;
    }
    for (size_t i = 0; i < first_activities.count; i++)
        self->hosts[i].activity = first_activities.items[i];
    return true;
}

const struct step *publication_add(struct corpus *corpus, const struct publication *publication,
                                   struct error *err)
{
    const int64_t tick_s = workload_tick_s(publication->workload);
    const int64_t end_s =
        corpus->baseline->time_s + publication->workload->warm_up_s + publication->duration_s;
    struct publishing self = {.publication = publication,
                              .origin_s = corpus->baseline->time_s,
                              .tick = {.length_s = tick_s, .now_s = corpus->baseline->time_s}};
    self.tick.editor = &self.editor;
    editor_open(&self.editor, corpus, corpus->baseline);
    self.editor.warm_up_s = publication->workload->warm_up_s;
    start(&self);
    const bool ok =
        bound_crls(&self, err) && publish_prelude(&self, err) && publish_until(&self, end_s, err);
    for (size_t i = 0; i < corpus->hosts.count; i++)
        activity_free(&self.hosts[i].activity);
    ARRAY_FREE(&self.tick.edits);
    crl_keeper_free(self.crl_keeper);
    free(self.hosts);
    free(self.groups_due_s);
    free(self.manifest_lives_s);
    free(self.cas);
    editor_free(&self.editor);
    return ok ? self.editor.step : NULL;
}
