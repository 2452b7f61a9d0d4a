#include "sim/workload/publication.h"

#include <math.h>

#include "base/rng.h"
#include "base/utc.h"
#include "corpus/edit.h"

struct timers {
    int64_t reissue_s; /* INT64_MAX for a CA that does not act by itself */
    int64_t roll_s;
    uint64_t roas_so_far; /* in the baseline: its own, and those of all CAs before it */
};

struct publishing {
    const struct publication *publication;
    int64_t tick_s;
    struct editor editor;
    struct timers *cas;
    struct rng rng;
    uint64_t roa_changes;
    struct edits edits;
    struct map touched; /* the ROAs of this tick, by URI */
};

/* The first reissue falls anywhere in an interval, as it would if the timers had always run. */
static void set_timer(struct publishing *self, uint32_t ca, int64_t now_s, bool is_first)
{
    const struct publisher_profile *publisher = self->publication->publisher;
    const int64_t burst_s = publisher->reissue_burst_s;
    struct rng rng = rng_for(self->editor.corpus->seed, "timer", ca, (uint64_t)now_s);
    const double interval_s =
        publisher->reissue_s + publisher->reissue_spread_s * (2 * rng_fraction(&rng) - 1);
    const int64_t last_chance_s = self->editor.manifests[ca]->facts.next_update_s - MINUTE_S;
    int64_t due_s = publisher->reissue_s > 0
                        ? now_s + (int64_t)(interval_s * (is_first ? rng_fraction(&rng) : 1))
                        : last_chance_s;
    if (burst_s > 0 && interval_s >= (double)burst_s)
        due_s += (is_first ? burst_s : 0) - due_s % burst_s;
    self->cas[ca].reissue_s = MIN_OF(due_s, last_chance_s);
}

static void start_timers(struct publishing *self)
{
    const struct event_at *migration = self->publication->migration;
    const struct corpus *corpus = self->editor.corpus;
    uint64_t roas = 0;
    for (uint32_t i = 0; i < corpus->ca_count; i++) {
        const struct issued_manifest *manifest = self->editor.manifests[i];
        self->cas[i] = (struct timers){INT64_MAX, INT64_MAX, roas};
        if (manifest == NULL || ca_is_twin(manifest->product.ca))
            continue;
        for (size_t j = 0; j < manifest->files.count; j++)
            roas += product_is_roa_of(product_of(manifest->files.items[j]), manifest->product.ca);
        self->cas[i].roas_so_far = roas;
        set_timer(self, i, corpus->baseline->time_s, true);
        struct rng rng = rng_for(corpus->seed, "wave", i, 0);
        if (migration != NULL)
            self->cas[i].roll_s = corpus->baseline->time_s + migration->start_s +
                                  (int64_t)(rng_fraction(&rng) * (double)migration->span_s);
    }
}

static uint32_t draw_ca(struct publishing *self)
{
    const uint32_t count = self->editor.corpus->ca_count;
    const uint64_t roa = rng_below(&self->rng, self->cas[count - 1].roas_so_far);
    uint32_t low = 0;
    for (uint32_t high = count - 1; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        if (self->cas[middle].roas_so_far <= roa)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* A CA whose ROAs have all been withdrawn, or changed in this tick, does nothing. */
static bool change_roa(struct publishing *self)
{
    const uint32_t ca = draw_ca(self);
    const struct issued_manifest *manifest = self->editor.manifests[ca];
    const size_t first = rng_below(&self->rng, manifest->files.count);
    for (size_t i = 0; i < manifest->files.count; i++) {
        const struct file *file = manifest->files.items[(first + i) % manifest->files.count];
        if (product_is_roa_of(product_of(file), manifest->product.ca) &&
            map_get(&self->touched, span_of_text(file->uri)) == NULL)
            return map_put(&self->touched, span_of_text(file->uri), file) &&
                   ARRAY_PUSH(&self->edits,
                              ((struct edit){.kind = churn_edit_kind(self->publication->kind,
                                                                     self->roa_changes++),
                                             .ca = ca,
                                             .target = product_of(file)}));
    }
    return true;
}

static bool choose_edits(struct publishing *self, int64_t now_s)
{
    const uint32_t count = self->editor.corpus->ca_count;
    const double roas = count > 0 ? (double)self->cas[count - 1].roas_so_far : 0;
    const double expected = roas * self->publication->roa_rate * (double)self->tick_s / DAY_S;
    bool ok = true;
    for (uint64_t left = (uint64_t)floor(expected + rng_fraction(&self->rng)); ok && left > 0;
         left--)
        ok = change_roa(self);
    for (uint32_t i = 0; ok && i < count; i++) {
        if (self->cas[i].roll_s <= now_s) {
            self->cas[i].roll_s = INT64_MAX;
            ok = !editor_can_roll(&self->editor, i) ||
                 ARRAY_PUSH(&self->edits, ((struct edit){.kind = EDIT_ROLL_KEY,
                                                         .ca = i,
                                                         .target = NULL,
                                                         .suites = self->publication->new_suites}));
        }
        if (ok && self->cas[i].reissue_s <= now_s)
            ok = ARRAY_PUSH(&self->edits, ((struct edit){.kind = EDIT_REISSUE, .ca = i}));
    }
    return ok;
}

const struct step *publication_add(struct corpus *corpus, const struct publication *publication,
                                   struct error *err)
{
    const int64_t start_s = corpus->baseline->time_s;
    struct publishing self = {.publication = publication,
                              .tick_s = publisher_tick_s(publication->publisher),
                              .cas = calloc(corpus->ca_count + 1, sizeof *self.cas),
                              .rng = rng_for(corpus->seed, "timeline", 0, 0)};
    bool ok = editor_open(&self.editor, corpus, corpus->baseline, err) &&
              (self.cas != NULL || fail_memory(err));
    if (ok)
        start_timers(&self);
    for (int64_t now_s = start_s + self.tick_s; ok && now_s <= start_s + publication->duration_s;
         now_s += self.tick_s) {
        self.edits.count = 0;
        ok = (choose_edits(&self, now_s) || fail_memory(err)) &&
             (self.edits.count == 0 || editor_commit(&self.editor, &self.edits, now_s, err));
        for (size_t i = 0; ok && i < self.edits.count; i++) {
            if (self.cas[self.edits.items[i].ca].reissue_s != INT64_MAX)
                set_timer(&self, self.edits.items[i].ca, now_s, false);
        }
        map_free(&self.touched);
    }
    ARRAY_FREE(&self.edits);
    free(self.cas);
    editor_free(&self.editor);
    return ok ? self.editor.step : NULL;
}
