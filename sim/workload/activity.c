#include "sim/workload/activity.h"

#include <math.h>

#include "base/utc.h"

/* Measured on TWNIC's cache of March 2026: 73 of 122 bursts changed a single ROA. */
#define SINGLE_ROA_SHARE 0.6
/* An RSA manifest and CRL have some 2.5 kB besides their lists, whose entries have about 50 B. */
#define ENVELOPE_ENTRIES 50.0

static bool is_claimed(const struct tick *tick, const struct file *file)
{
    return map_get(&tick->claimed, span_of_text(file->uri)) != NULL;
}

bool tick_claim(struct tick *tick, const struct file *file)
{
    if (is_claimed(tick, file))
        return false;
    map_put(&tick->claimed, span_of_text(file->uri), file);
    return true;
}

struct activity activity_new(const struct ca_activity *rates, const enum churn_kind *kind,
                             double scale, struct rng rng)
{
    const uint64_t popularity_seed = rng_next(&rng);
    return (struct activity){.rates = rates,
                             .kind = kind,
                             .scale = scale,
                             .rng = rng,
                             .popularity_seed = popularity_seed};
}

static uint64_t roa_count(const struct activity *self)
{
    return self->holders.count > 0 ? self->holders.items[self->holders.count - 1].roas_so_far : 0;
}

void activity_add_ca(struct activity *activity, const struct issued_manifest *manifest)
{
    const struct ca *ca = manifest->product.ca;
    uint64_t roas = 0;
    for (size_t i = 0; i < manifest->files.count; i++) {
        const struct product *product = product_of(paged_at(manifest->files, i));
        roas += product_is_roa_of(product, ca);
        if (product->kind == PRODUCT_CERTIFICATE && product->subject != NULL)
            ARRAY_PUSH(&activity->children, product->subject->index);
    }
    if (roas > activity->largest_roas) {
        activity->largest_roas = roas;
        activity->largest_ca = ca->index;
    }
    const struct roa_holder holder = {ca->index, roa_count(activity) + roas};
    if (roas > 0)
        ARRAY_PUSH(&activity->holders, holder);
}

void activity_free(struct activity *activity)
{
    ARRAY_FREE(&activity->holders);
    ARRAY_FREE(&activity->children);
}

/* The CA of the ROA that stands so far, from 0 to 1, through all of the repository's. */
static uint32_t holder_at(const struct activity *self, double place)
{
    const uint64_t roa = (uint64_t)(place * (double)roa_count(self));
    size_t low = 0;
    for (size_t high = self->holders.count - 1; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (self->holders.items[middle].roas_so_far <= roa)
            low = middle + 1;
        else
            high = middle;
    }
    return self->holders.items[low].ca;
}

static uint32_t holder_of_rank(const struct activity *self, uint64_t rank)
{
    struct rng rng = rng_for(self->popularity_seed, "busy CA", rank, 0);
    return self->holders.items[rng_below(&rng, self->holders.count)].ca;
}

/* By size, or else by Zipf's law over an order that has nothing to do with size. */
static uint32_t draw_busy_ca(struct activity *self)
{
    if (rng_fraction(&self->rng) < self->rates->size_bias)
        return holder_at(self, rng_fraction(&self->rng));
    const uint64_t rank = (uint64_t)pow((double)self->holders.count + 1, rng_fraction(&self->rng));
    return holder_of_rank(self, rank);
}

/*
 * Changes up to `count` of a CA's ROAs, and gives how many it could. People leave a CA its last
 * ROA, so that it can go on to add more.
 */
static uint64_t change_roas(struct activity *self, struct tick *tick, uint32_t ca,
                            enum edit_kind kind, uint64_t count)
{
    const struct issued_manifest *manifest = tick->editor->manifests[ca];
    const size_t first = rng_below(&self->rng, manifest->files.count);
    bool spares_one = kind == EDIT_WITHDRAW_ROA && self->kind == NULL;
    uint64_t done = 0;
    for (size_t i = 0; done < count && i < manifest->files.count; i++) {
        const struct file *file = paged_at(manifest->files, (first + i) % manifest->files.count);
        const struct edit edit = {.kind = kind, .ca = ca, .target = product_of(file)};
        if (!product_is_roa_of(edit.target, manifest->product.ca))
            continue;
        if (kind == EDIT_ADD_ROA) {
            /* One ROA is pattern enough for all that are added. */
            for (; done < count; done++)
                ARRAY_PUSH(&tick->edits, edit);
        } else if (is_claimed(tick, file)) {
            continue;
        } else if (!spares_one) {
            tick_claim(tick, file);
            ARRAY_PUSH(&tick->edits, edit);
            done++;
        }
        spares_one = false;
    }
    return done;
}

static bool holds_changes(const struct activity *self, uint32_t ca)
{
    return ca == self->largest_ca && self->rates->largest_ca_reissues > 0;
}

/* The same, unless it is the largest CA's and that holds its changes until its turn. */
static uint64_t change_or_hold(struct activity *self, struct tick *tick, uint32_t ca,
                               enum edit_kind kind, uint64_t count)
{
    if (!holds_changes(self, ca))
        return change_roas(self, tick, ca, kind, count);
    self->held[kind] += count;
    return count;
}

/* Whether a multiple of an interval falls within a tick. */
static bool has_multiple(const struct tick *tick, int64_t interval_s)
{
    return tick->now_s % interval_s < tick->length_s;
}

/* Most bursts have one ROA, and the others a geometric number more, to make up the mean. */
static uint64_t draw_burst_size(struct rng *rng, double mean)
{
    const double share_of_larger = fmin(1 - SINGLE_ROA_SHARE, mean - 1);
    if (mean <= 1 || rng_fraction(rng) >= share_of_larger)
        return 1;
    const double goes_on = 1 - share_of_larger / (mean - 1);
    return 2 + (goes_on > 0 ? (uint64_t)(log(1 - rng_fraction(rng)) / log(goes_on)) : 0);
}

/* The size of the next event if it is due, or 0. The caller takes what happens off `owed`. */
static uint64_t take_due(struct activity *self, struct event_source *source, double mean_size)
{
    if (source->next_size == 0) {
        source->next_size = draw_burst_size(&self->rng, mean_size);
        source->next_place = rng_fraction(&self->rng);
    }
    const uint64_t size = source->next_size;
    if (source->owed <= source->next_place * (double)size)
        return 0;
    source->next_size = 0;
    return size;
}

/* For events that have no size: whether one is due, and so has now happened. */
static bool take_one(struct activity *self, struct event_source *source)
{
    const bool is_due = take_due(self, source, 1) > 0;
    source->owed -= is_due;
    return is_due;
}

static double per_tick(const struct tick *tick, double per_day)
{
    return per_day * (double)tick->length_s / DAY_S;
}

/* Batches fall on multiples of their interval, and take ROAs evenly from all over the repository.
 */
static void renew(struct activity *self, struct tick *tick)
{
    const int64_t interval_s = MAX_OF(self->rates->renewal_interval_s, tick->length_s);
    if (!has_multiple(tick, interval_s) || self->rates->renewal_rate <= 0)
        return;
    const double share = fmin(self->rates->renewal_rate * (double)interval_s / DAY_S, 1);
    uint64_t count = 0;
    self->due_renewals.owed += share * (double)roa_count(self);
    while (take_one(self, &self->due_renewals))
        count++;
    for (uint64_t i = 0; i < count; i++) {
        const uint32_t ca = holder_at(self, ((double)i + rng_fraction(&self->rng)) / (double)count);
        const enum edit_kind kind =
            self->kind != NULL ? churn_edit_kind(*self->kind, self->renewals++) : EDIT_RENEW_ROA;
        /* The CA publishes and the same draws are made either way, so all else stays as it is. */
        const bool is_skipped = self->kind == NULL && tick->skips_renewals;
        change_or_hold(self, tick, ca, kind, !is_skipped);
        if (is_skipped && !holds_changes(self, ca))
            ARRAY_PUSH(&tick->edits, ((struct edit){.kind = EDIT_REISSUE, .ca = ca}));
    }
}

/* What one CA has too few ROAs for falls to others, or waits for the next tick. */
static void add_bursts(struct activity *self, struct tick *tick, enum edit_kind kind, double rate)
{
    enum { MOST_FRUITLESS_DRAWS = 8 };
    struct event_source *source = &self->bursts[kind];
    const enum edit_kind edit_kind = kind == EDIT_REPLACE_ROA ? EDIT_RENEW_ROA : kind;
    source->owed += per_tick(tick, rate * (double)roa_count(self));
    for (int fruitless = 0; fruitless < MOST_FRUITLESS_DRAWS;) {
        const uint64_t size = take_due(self, source, self->rates->burst_size);
        if (size == 0)
            return;
        const uint64_t done = change_or_hold(self, tick, draw_busy_ca(self), edit_kind, size);
        source->owed -= (double)done;
        fruitless += done == 0;
    }
}

static void publish_largest(struct activity *self, struct tick *tick)
{
    const double turns = self->rates->largest_ca_reissues;
    if (turns <= 0 || !has_multiple(tick, llround(fmin(DAY_S / turns, 1e9))))
        return;
    ARRAY_PUSH(&tick->edits, ((struct edit){.kind = EDIT_REISSUE, .ca = self->largest_ca}));
    for (enum edit_kind kind = 0; kind < EDIT_REISSUE; kind++)
        self->held[kind] -= change_roas(self, tick, self->largest_ca, kind, self->held[kind]);
}

static void change_certificates(struct activity *self, struct tick *tick)
{
    self->certificates.owed +=
        per_tick(tick, self->rates->certificate_rate * (double)self->children.count);
    while (take_one(self, &self->certificates)) {
        const uint32_t child = self->children.items[rng_below(&self->rng, self->children.count)];
        const struct issued_manifest *manifest = tick->editor->manifests[child];
        if (manifest == NULL)
            continue;
        const struct product *certificate = editor_certificate(tick->editor, child);
        if (certificate == NULL || !tick_claim(tick, &certificate->object.file))
            continue;
        const struct edit edit = {
            .kind = EDIT_RECERTIFY, .ca = manifest->product.ca->parent, .target = certificate};
        ARRAY_PUSH(&tick->edits, edit);
    }
}

/*
 * Below scale 1 a parent's lists are shorter and it has fewer children to change them, so their
 * bytes would fall with the square of the scale. It therefore also reissues them for the children
 * that it lacks, though only as often as makes up for the entries: the envelope does not shrink.
 */
static void reissue_for_absent_children(struct activity *self, struct tick *tick)
{
    const double absent = (double)self->children.count * (1 / self->scale - 1);
    if (absent <= 0)
        return;
    self->absent_certificates.owed += per_tick(tick, self->rates->certificate_rate * absent);
    while (take_one(self, &self->absent_certificates)) {
        const uint32_t child = self->children.items[rng_below(&self->rng, self->children.count)];
        const struct issued_manifest *manifest = tick->editor->manifests[child];
        if (manifest == NULL)
            continue;
        const uint32_t parent = manifest->product.ca->parent;
        const struct issued_manifest *list = tick->editor->manifests[parent];
        const double entries = (double)list->files.count + list->product.ca->backlog.lasting;
        if (rng_fraction(&self->rng) < entries / (entries + ENVELOPE_ENTRIES))
            ARRAY_PUSH(&tick->edits, ((struct edit){.kind = EDIT_REISSUE, .ca = parent}));
    }
}

/* The share of ROAs that renewals, or what takes their place, revoke in a day. */
static double revoked_by_renewals(const struct activity *self, const struct tick *tick)
{
    /* A timeline does not reach a batch that is rarer than monthly. */
    enum { RARE_BATCH_S = 31 * DAY_S, KINDS = 3 };
    if (self->rates->renewal_interval_s > RARE_BATCH_S)
        return 0;
    if (self->kind == NULL)
        return tick->skips_renewals ? 0 : self->rates->renewal_rate;
    double revoking = 0;
    for (uint64_t i = 0; i < KINDS; i++)
        revoking += churn_edit_kind(*self->kind, i) != EDIT_ADD_ROA;
    return self->rates->renewal_rate * revoking / KINDS;
}

void activity_expect_revocations(const struct activity *activity, const struct tick *tick,
                                 double *per_day)
{
    const struct ca_activity *rates = activity->rates;
    for (size_t i = 0; i < activity->children.count; i++) {
        const struct issued_manifest *child = tick->editor->manifests[activity->children.items[i]];
        if (child != NULL && child->product.ca->parent != NO_CA)
            per_day[child->product.ca->parent] += rates->certificate_rate;
    }
    const double changed = rates->replaced_rate + rates->withdrawn_rate;
    const double by_size = revoked_by_renewals(activity, tick) + changed * rates->size_bias;
    const double by_rank = changed * (1 - rates->size_bias) * (double)roa_count(activity) /
                           log((double)activity->holders.count + 1);
    uint64_t roas_before = 0;
    for (size_t i = 0; i < activity->holders.count; i++) {
        const struct roa_holder *holder = &activity->holders.items[i];
        per_day[holder->ca] += by_size * (double)(holder->roas_so_far - roas_before);
        per_day[holder_of_rank(activity, i + 1)] += by_rank * log1p(1 / (double)(i + 1));
        roas_before = holder->roas_so_far;
    }
}

void activity_add_edits(struct activity *activity, struct tick *tick)
{
    const struct ca_activity *rates = activity->rates;
    change_certificates(activity, tick);
    reissue_for_absent_children(activity, tick);
    if (activity->holders.count == 0)
        return;
    renew(activity, tick);
    add_bursts(activity, tick, EDIT_ADD_ROA, rates->added_rate);
    add_bursts(activity, tick, EDIT_REPLACE_ROA, rates->replaced_rate);
    add_bursts(activity, tick, EDIT_WITHDRAW_ROA, rates->withdrawn_rate);
    publish_largest(activity, tick);
}
