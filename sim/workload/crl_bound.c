#include "sim/workload/crl_bound.h"

#include <math.h>

#include "base/utc.h"
#include "corpus/format/parse.h"

/* Assumed, as in shapes: certificates last a year, and one that is revoked has half of that left.
 */
#define USUAL_ENTRY_DAYS 180.0
/*
 * Whether one large CA happens to roll would decide a day's figure. So a CA is averaged over its
 * cycle if that is longer than this, and its files and entries are this share of all objects.
 */
#define AVERAGED_CYCLE_DAYS 0.5
#define AVERAGED_SHARE 0.001
/* Its multiples fall evenly between 0 and 1, however few are taken. */
#define GOLDEN_FRACTION 0.6180339887498949

struct kept_crl {
    double phase;         /* from 0 to 1: how far through its cycles it is at time 0 */
    double most_entries;  /* INFINITY without a bound */
    double first_entries; /* those of the baseline, if it still lists them */
    /* Revocations that count towards its next roll, though its CRL never listed them */
    double unlisted;
    /* Of an averaged CA, which stays at its mean length and pays for its rolls as it goes */
    double averaged_rolls_per_day;
    int64_t last_s;  /* up to when it has paid for its renewals and averaged rolls */
    bool is_cycling; /* it reaches its bound again and again */
    bool is_averaged;
    /* In the tick in hand */
    uint32_t revoking;
    bool publishes;
    bool rolls;
};

struct crl_keeper {
    struct editor *editor;
    struct crl_bounds bounds;
    struct kept_crl *crls;
    struct crl_rule *rules;
    int64_t opening_s;
    ARRAY(uint32_t) publishing; /* a CA is listed again whenever it has more to revoke */
};

static double spread_evenly(double start, size_t index)
{
    return fmod(start + (double)index * GOLDEN_FRACTION, 1);
}

/* Sets what the CA's first CRL lists, and how much it may. */
static bool measure(const struct crl_keeper *self, const struct issued_manifest *manifest,
                    struct kept_crl *kept, struct error *err)
{
    const struct ca *ca = manifest->product.ca;
    SCOPED(buf_free) struct buf bytes = {0};
    SCOPED(parsed_object_free) struct parsed_object crl = {0};
    const bool is_read =
        manifest->crl != NULL && (ca->is_real || self->bounds.most_per_manifest > 0);
    if (is_read && !(object_read(&manifest->crl->product.object.file, &bytes, err) &&
                     parse_object(buf_span(&bytes), &crl, err)))
        return false;
    kept->first_entries = ca->is_real ? (double)crl.revocations : ca->backlog.lasting;
    kept->most_entries = INFINITY;
    if (self->bounds.most_entries > 0)
        kept->most_entries = self->bounds.most_entries;
    if (self->bounds.most_per_manifest <= 0)
        return true;
    /* Besides its serial number, an entry has a time of 15 B, and two tags and lengths. */
    const double entry_bytes = 19 + ca->serial_bytes;
    const double room = self->bounds.most_per_manifest * manifest->product.object.file.size -
                        (double)(bytes.len - crl.revoked.len);
    kept->most_entries = fmin(kept->most_entries, fmax(floor(room / entry_bytes), 1));
    return true;
}

/* Entries that were revoked in the last `life_s`, and expire from all over the list in the next. */
static const struct revocation *draw_past(const struct crl_keeper *self, const struct ca *ca,
                                          size_t count, int64_t life_s)
{
    struct corpus *corpus = self->editor->corpus;
    struct rng rng = rng_for(ca->authority.key.seed, "bounded past", 0, 0);
    const struct revocation *newest = NULL;
    for (size_t i = 0; i < count; i++) {
        const struct revocation entry = {
            .older = newest,
            .serial = serial_draw(&rng, ca->serial_bytes),
            .time_s = corpus->baseline->time_s - life_s * (int64_t)(count - i) / (int64_t)count,
            .expires_s = self->opening_s + (int64_t)(spread_evenly(0.5, i) * (double)life_s)};
        newest = arena_copy(&corpus->arena, &entry, 1, sizeof entry);
    }
    return newest;
}

/* Puts a CA in its steady state, though never with a longer CRL than it has without the bounds. */
static void settle(struct crl_keeper *self, const struct issued_manifest *manifest, double per_day)
{
    const struct ca *ca = manifest->product.ca;
    struct kept_crl *kept = &self->crls[ca->index];
    double entry_days = 1 / fmax(ca->backlog.expiry_per_day, 1 / USUAL_ENTRY_DAYS);
    double entries = fmax(kept->first_entries, per_day * entry_days);
    if (self->bounds.certificate_life_s > 0) {
        entry_days = (double)self->bounds.certificate_life_s / 2 / DAY_S;
        entries = fmin(entries, per_day * entry_days);
        self->rules[ca->index].entry_life_s = llround(entry_days * DAY_S);
    }
    kept->is_cycling = entries >= kept->most_entries;
    const double cycle_days = kept->most_entries / per_day;
    const bool is_large = (double)manifest->files.count + kept->most_entries >=
                          AVERAGED_SHARE * (double)self->editor->corpus->baseline->change_count;
    const bool is_lottery = is_large && cycle_days > AVERAGED_CYCLE_DAYS;
    /* One whose parent is not here cannot really roll, but still pays for it. */
    kept->is_averaged =
        kept->is_cycling && (is_lottery || !editor_can_roll(self->editor, ca->index));
    if (kept->is_averaged) {
        kept->averaged_rolls_per_day = 1 / cycle_days;
        entries = kept->most_entries / 2;
        entry_days = fmin(cycle_days / 2, 10 * USUAL_ENTRY_DAYS);
        self->rules[ca->index].entry_life_s = (int64_t)ceil(entry_days * DAY_S);
    } else if (kept->is_cycling) {
        entries = floor(kept->phase * kept->most_entries);
        entry_days = 10 * USUAL_ENTRY_DAYS; /* they stay until the roll */
        kept->unlisted = fmax(entries - kept->first_entries, 0);
    }
    if (entries >= kept->first_entries)
        return;
    kept->first_entries = 0;
    self->rules[ca->index].replaces_past = true;
    self->rules[ca->index].past =
        draw_past(self, ca, (size_t)(entries + kept->phase), llround(entry_days * DAY_S));
}

struct crl_keeper *crl_keeper_new(struct editor *editor, struct crl_bounds bounds,
                                  const double *revocations_per_day, struct error *err)
{
    const struct corpus *corpus = editor->corpus;
    struct crl_keeper *self = xmalloc(sizeof *self);
    *self = (struct crl_keeper){.editor = editor,
                                .bounds = bounds,
                                .crls = xcalloc(corpus->ca_count, sizeof *self->crls),
                                .rules = xcalloc(corpus->ca_count, sizeof *self->rules),
                                .opening_s = corpus->baseline->time_s + editor->warm_up_s};
    struct rng rng = rng_for(corpus->seed, "cycles", 0, 0);
    const double first_phase = rng_fraction(&rng);
    for (uint32_t i = 0; i < corpus->ca_count; i++) {
        const struct issued_manifest *manifest = editor->manifests[i];
        if (manifest == NULL || ca_is_twin(manifest->product.ca))
            continue;
        self->crls[i].phase = spread_evenly(first_phase, i);
        self->crls[i].last_s = corpus->baseline->time_s;
        if (!measure(self, manifest, &self->crls[i], err)) {
            crl_keeper_free(self);
            return NULL;
        }
        settle(self, manifest, revocations_per_day[i]);
    }
    editor->crl_rules = self->rules;
    return self;
}

void crl_keeper_free(struct crl_keeper *self)
{
    if (self == NULL)
        return;
    ARRAY_FREE(&self->publishing);
    free(self->crls);
    free(self->rules);
    free(self);
}

void crl_keeper_backdate(struct crl_keeper *self, uint32_t ca, int64_t time_s)
{
    self->crls[ca].last_s = MIN_OF(self->crls[ca].last_s, time_s);
}

static void note_publishing(struct crl_keeper *self, uint32_t ca, bool revokes)
{
    self->crls[ca].revoking += revokes;
    self->crls[ca].publishes = true;
    if (self->publishing.count == 0 || self->publishing.items[self->publishing.count - 1] != ca)
        ARRAY_PUSH(&self->publishing, ca);
}

/* The parent then replaces its certificate. */
static void note_roll(struct crl_keeper *self, uint32_t ca)
{
    struct kept_crl *kept = &self->crls[ca];
    const struct product *certificate = editor_certificate(self->editor, ca);
    kept->rolls = true;
    kept->first_entries = kept->unlisted = 0;
    if (certificate != NULL)
        note_publishing(self, certificate->ca->index, true);
}

static double days_open(const struct crl_keeper *self, int64_t time_s)
{
    return (double)(time_s - self->opening_s) / DAY_S;
}

/* What its next CRL would count. */
static double count_entries(const struct crl_keeper *self, uint32_t index, int64_t now_s)
{
    const struct issued_manifest *manifest = self->editor->manifests[index];
    const struct ca *ca = manifest->product.ca;
    const struct kept_crl *kept = &self->crls[index];
    const double expired_share = ca->backlog.expiry_per_day * fmax(days_open(self, now_s), 0);
    double count = kept->first_entries * fmax(1 - expired_share, 0) + kept->unlisted +
                   kept->revoking + layout_of(ca->layout)->revokes_manifests;
    for (const struct revocation *entry = editor_revocations(self->editor, index); entry != NULL;
         entry = entry->older)
        count += entry->expires_s >= now_s;
    return count;
}

/* Of events at a steady rate, those since the CA last published, by their numbers. */
struct turns {
    int64_t first;
    int64_t end;
};

static struct turns turns_due(const struct crl_keeper *self, uint32_t ca, double per_day,
                              int64_t now_s)
{
    const double phase = self->crls[ca].phase;
    const int64_t last_s = self->crls[ca].last_s;
    return (struct turns){(int64_t)floor(phase + per_day * days_open(self, last_s)),
                          (int64_t)floor(phase + per_day * days_open(self, now_s))};
}

static void roll_if_due(struct crl_keeper *self, struct tick *tick, uint32_t ca)
{
    struct kept_crl *kept = &self->crls[ca];
    if (kept->rolls || isinf(kept->most_entries))
        return;
    self->rules[ca].is_full = count_entries(self, ca, tick->now_s) >= kept->most_entries;
    const struct turns turns = turns_due(self, ca, kept->averaged_rolls_per_day, tick->now_s);
    const bool is_due = kept->is_averaged ? turns.end > turns.first : self->rules[ca].is_full;
    if (!is_due || !editor_can_roll(self->editor, ca))
        return;
    const struct product *certificate = editor_certificate(self->editor, ca);
    if (certificate != NULL && !tick_claim(tick, &certificate->object.file))
        return;
    if (!kept->is_averaged) {
        ARRAY_PUSH(&tick->edits, ((struct edit){.kind = EDIT_ROLL_KEY, .ca = ca}));
        note_roll(self, ca);
    } else if (certificate != NULL) {
        const uint32_t parent = certificate->ca->index;
        ARRAY_PUSH(&tick->edits,
                   ((struct edit){.kind = EDIT_RECERTIFY, .ca = parent, .target = certificate}));
        note_publishing(self, parent, true);
    }
}

/* Its files take turns, so each is signed again once in a certificate's life, or in a cycle. */
static void renew(const struct crl_keeper *self, struct tick *tick, uint32_t ca)
{
    const struct issued_manifest *manifest = self->editor->manifests[ca];
    const int64_t count = (int64_t)manifest->files.count;
    double rounds_per_day = self->crls[ca].averaged_rolls_per_day;
    /* A roll renews everything, and comes sooner than any certificate's end. */
    if (!self->crls[ca].is_cycling && self->bounds.certificate_life_s > 0)
        rounds_per_day = DAY_S / (double)self->bounds.certificate_life_s;
    const struct turns turns = turns_due(self, ca, rounds_per_day * (double)count, tick->now_s);
    const int64_t start = (int64_t)(spread_evenly(0, ca) * (double)count);
    for (int64_t turn = turns.first; turn < MIN_OF(turns.end, turns.first + count); turn++) {
        const struct file *file =
            paged_at(manifest->files, (size_t)((turn % count + count + start) % count));
        const struct product *product = product_of(file);
        if (product->ca != manifest->product.ca || product->kind == PRODUCT_CRL ||
            !tick_claim(tick, file))
            continue;
        const bool is_childs = product->kind == PRODUCT_CERTIFICATE && product->subject != NULL;
        const struct edit edit = {.kind = is_childs ? EDIT_RECERTIFY : EDIT_RENEW_ROA,
                                  .ca = ca,
                                  .target = product,
                                  .lets_lapse = true};
        ARRAY_PUSH(&tick->edits, edit);
    }
}

void crl_keeper_add_edits(struct crl_keeper *self, struct tick *tick, bool is_prelude)
{
    for (size_t i = 0; i < tick->edits.count; i++) {
        const struct edit *edit = &tick->edits.items[i];
        note_publishing(self, edit->ca, edit->target != NULL && edit->kind != EDIT_ADD_ROA);
        if (edit->kind == EDIT_ROLL_KEY)
            note_roll(self, edit->ca);
    }
    for (size_t i = 0; !is_prelude && i < self->publishing.count; i++)
        roll_if_due(self, tick, self->publishing.items[i]);
    for (size_t i = 0; i < self->publishing.count; i++) {
        struct kept_crl *kept = &self->crls[self->publishing.items[i]];
        if (kept->publishes && !kept->rolls) {
            renew(self, tick, self->publishing.items[i]);
            /* A warm-up adds no entries, but its rolls come as often as later ones. */
            if (kept->is_cycling && !kept->is_averaged && !is_prelude &&
                tick->now_s <= self->opening_s)
                kept->unlisted += kept->revoking;
        }
        kept->last_s = tick->now_s;
        kept->revoking = 0;
        kept->publishes = kept->rolls = false;
    }
    self->publishing.count = 0;
}
