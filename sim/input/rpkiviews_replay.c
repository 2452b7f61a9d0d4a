#include "sim/input/rpkiviews_replay.h"

#include <inttypes.h>

#include "base/units.h"
#include "base/utc.h"
#include "sim/input/rpkiviews.h"

enum { MOST_GAPS_NAMED = 10, LEAST_SILENCE_S = 5 * MINUTE_S };

struct replay {
    struct importer *importer;
    ARRAY(const struct input_part *) parts; /* of the chosen host */
    struct buf *notes;
    struct input_progress *progress;
    const struct step *step;
    int64_t reached_s; /* by the archive's clock */
    int64_t cut_s;     /* by which the steps' clock is behind that */
    uint64_t gaps;
    struct archived_delta delta; /* in progress */
};

static const struct input_part *first_delta(const struct input_plan *plan)
{
    return plan->items + plan->count - plan->archive.deltas;
}

const char *replay_rsync_host(const struct input_plan *plan, const char *host)
{
    for (size_t i = 0; host != NULL && i < plan->archive.deltas; i++) {
        const struct input_part *part = first_delta(plan) + i;
        if (rpkiviews_part_is_on(part, host))
            return ((const struct rpkiviews_delta *)part->detail)->host;
    }
    return host;
}

static bool begin_delta(void *context, const struct input_event *event, struct error *err)
{
    (void)context;
    return event->kind == INPUT_DELTA || fail(err, "it is a snapshot, but is named as a delta");
}

/* The state before is never known exactly, so no hash is held against it. */
static bool take_change(void *context, const struct rrdp_item *item, const char *path,
                        struct error *err)
{
    (void)path;
    struct replay *self = context;
    const struct span *content = item->kind == RRDP_PUBLISH ? &item->content : NULL;
    self->delta.line_chars = MAX_OF(self->delta.line_chars, item->line_chars);
    if (!importer_change(self->importer, item->uri, content, err))
        return false;
    importer_claim(self->importer, item->uri, item->has_hash ? &item->hash : NULL);
    return true;
}

static bool end_delta(void *context, const struct input_event *event, struct error *err)
{
    struct replay *self = context;
    self->step = importer_end_delta(self->importer, event->time_s - self->cut_s, &self->delta, err);
    return self->step != NULL;
}

static bool read_delta(struct replay *self, const struct input_part *part, struct error *err)
{
    const struct rpkiviews_delta *listed = part->detail;
    const struct input_sink sink = {.context = self,
                                    .begin = begin_delta,
                                    .take = take_change,
                                    .end = end_delta,
                                    .progress = self->progress};
    self->delta = (struct archived_delta){.repository = part->event.repository,
                                          .bytes = listed->bytes,
                                          .listed = listed->listed,
                                          .missing = part->event.gap.serials,
                                          .starts_session = listed->starts_session};
    self->progress->part++;
    return part->read(part, &sink, err);
}

/* Whether most repositories lack deltas just before their first one from `at` on. */
static bool is_gap_general(const struct replay *self, size_t at)
{
    SCOPED(map_free) struct map seen = {0};
    size_t lacking = 0;
    for (size_t i = at; i < self->parts.count; i++) {
        const struct input_event *event = &self->parts.items[i]->event;
        if (map_get(&seen, span_of_text(event->repository)) != NULL)
            continue;
        map_put(&seen, span_of_text(event->repository), event);
        lacking += event->gap.length_s > 0;
    }
    return 2 * lacking > seen.count;
}

static void pass_gap(struct replay *self, size_t at)
{
    const struct input_event *event = &self->parts.items[at]->event;
    int64_t cut_s = MIN_OF(event->gap.length_s, event->time_s - self->reached_s);
    if (cut_s < LEAST_SILENCE_S || !is_gap_general(self, at))
        cut_s = 0;
    self->cut_s += cut_s;
    if (event->gap.serials == 0 || ++self->gaps > MOST_GAPS_NAMED)
        return;
    const uint64_t last = event->position.serial - 1;
    if (event->gap.serials == 1)
        buf_printf(self->notes, "serial %" PRIu64 " is", last);
    else
        buf_printf(self->notes, "serials %" PRIu64 " to %" PRIu64 " are",
                   last - event->gap.serials + 1, last);
    buf_printf(self->notes, " missing before %s\n", event->path);
}

static void sum_up_gaps(const struct replay *self)
{
    if (self->gaps > MOST_GAPS_NAMED)
        buf_printf(self->notes, "serials are missing in %s more places; --by host counts them\n",
                   format_count(self->gaps - MOST_GAPS_NAMED).text);
    if (self->cut_s > 0)
        buf_printf(self->notes, "the archive did not observe %s, which the replay skips\n",
                   quantity_format(QUANTITY_PERIOD, (double)self->cut_s).text);
}

static int64_t start_of(const struct input_archive *archive, const struct step *state,
                        int64_t now_s)
{
    if (now_s > 0)
        return now_s;
    if (state != NULL && state->time_s >= archive->earliest_s && state->time_s < archive->end_s)
        return state->time_s;
    return archive->start_s;
}

static bool play(struct replay *self, int64_t start_s, int64_t end_s, struct error *err)
{
    const struct input_part **parts = self->parts.items;
    size_t at = 0;
    if (self->step == NULL && importer_start_over(self->importer, start_s, err) == NULL)
        return false;
    for (; at < self->parts.count && parts[at]->event.time_s <= start_s; at++) {
        if (!read_delta(self, parts[at], err))
            return false;
    }
    self->step = importer_start_over(self->importer, start_s, err);
    if (self->step == NULL)
        return false;
    self->reached_s = start_s;
    for (; at < self->parts.count && parts[at]->event.time_s <= end_s; at++) {
        pass_gap(self, at);
        if (!read_delta(self, parts[at], err))
            return false;
        self->reached_s = parts[at]->event.time_s;
    }
    /* The stretch may end in a gap. */
    if (at < self->parts.count && parts[at]->event.gap.length_s > 0 && is_gap_general(self, at)) {
        const struct input_event *next = &parts[at]->event;
        const int64_t seen_s = MAX_OF(next->time_s - next->gap.length_s, self->reached_s);
        self->cut_s += MAX_OF(end_s - seen_s, 0);
    }
    sum_up_gaps(self);
    if (end_s - self->cut_s > self->step->time_s)
        self->step = importer_end_delta(self->importer, end_s - self->cut_s, NULL, err);
    return self->step != NULL;
}

/* Most CAs publish within a day, and only that shows what they held while the replay ran. */
static bool read_ahead(struct replay *self, int64_t end_s, int64_t until_s, struct error *err)
{
    for (size_t i = 0; i < self->parts.count; i++) {
        const struct input_part *part = self->parts.items[i];
        const bool is_ahead = part->event.time_s > end_s && part->event.time_s <= until_s;
        if (is_ahead && !read_delta(self, part, err))
            return false;
    }
    return true;
}

const struct step *replay_archive(struct importer *importer, const struct step *state,
                                  const struct input_plan *plan, struct replay_choice choice,
                                  struct buf *notes, struct error *err)
{
    const struct input_archive *archive = &plan->archive;
    const int64_t start_s = start_of(archive, state, choice.now_s);
    int64_t end_s = archive->end_s;
    if (start_s < archive->earliest_s - LEAST_SILENCE_S || start_s > end_s) {
        error_set(err, "--now is outside the archive, which runs from %s to %s",
                  utc_iso(archive->start_s).text, utc_iso(end_s).text);
        return NULL;
    }
    if (choice.length_s > 0)
        end_s = MIN_OF(end_s, start_s + choice.length_s);
    struct replay self = {
        .importer = importer, .notes = notes, .progress = choice.progress, .step = state};
    uint64_t early = 0;
    for (const struct input_part *part = first_delta(plan); part < plan->items + plan->count;
         part++) {
        if (choice.host != NULL && !rpkiviews_part_is_on(part, choice.host))
            continue;
        ARRAY_PUSH(&self.parts, part);
        early += part->event.time_s <= start_s;
    }
    if (early > 0 && choice.now_s == 0)
        buf_printf(
            notes,
            "the replay starts at %s (--now sets that); deltas that only lead up to it: %s\n",
            utc_iso(start_s).text, format_count(early).text);
    bool ok = play(&self, start_s, end_s, err);
    const struct step *last = self.step;
    if (ok && state == NULL)
        ok = read_ahead(&self, end_s, archive->start_s + DAY_S, err);
    ARRAY_FREE(&self.parts);
    return ok ? last : NULL;
}
