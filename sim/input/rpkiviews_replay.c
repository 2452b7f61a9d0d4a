#include "sim/input/rpkiviews_replay.h"

#include <inttypes.h>

#include "base/units.h"
#include "base/utc.h"
#include "sim/input/rpkiviews_stretch.h"

enum { MOST_GAPS_NAMED = 10 };

struct replay {
    struct importer *importer;
    const struct stretch *stretch;
    struct buf *notes;
    struct input_progress *progress;
    const struct step *step;
    uint64_t gaps;
    struct archived_delta delta; /* in progress */
};

const char *replay_rsync_host(const struct input_plan *plan, const char *host)
{
    for (size_t i = plan->count - plan->archive.deltas; host != NULL && i < plan->count; i++) {
        const struct input_part *part = &plan->items[i];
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
    const int64_t time_s = event->time_s - stretch_cut_s(self->stretch, event->time_s);
    self->step = importer_end_delta(self->importer, time_s, &self->delta, err);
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

static void name_gap(struct replay *self, const struct input_event *event)
{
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
    const struct stretch *stretch = self->stretch;
    const int64_t cut_s = stretch_cut_s(stretch, stretch->end_s);
    if (cut_s > 0)
        buf_printf(self->notes, "the archive did not observe %s, which the replay skips\n",
                   quantity_format(QUANTITY_PERIOD, (double)cut_s).text);
    for (size_t i = 0; i < stretch->hosts.count; i++) {
        const char *host = stretch->hosts.items[i].name;
        const double share = stretch_lost_share(stretch, host);
        if (share > 0)
            buf_printf(self->notes, "%s lacks about %.0f%% of its deltas, so its totals are low\n",
                       host, 100 * share);
    }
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

static bool play(struct replay *self, struct error *err)
{
    const struct stretch *stretch = self->stretch;
    const struct input_part **parts = stretch->parts.items;
    const int64_t start_s = stretch->start_s;
    size_t at = 0;
    if (self->step == NULL && importer_start_over(self->importer, start_s, err) == NULL)
        return false;
    for (; at < stretch->parts.count && parts[at]->event.time_s <= start_s; at++) {
        if (!read_delta(self, parts[at], err))
            return false;
    }
    self->step = importer_start_over(self->importer, start_s, err);
    if (self->step == NULL)
        return false;
    for (; at < stretch->parts.count && parts[at]->event.time_s <= stretch->end_s; at++) {
        name_gap(self, &parts[at]->event);
        if (!read_delta(self, parts[at], err))
            return false;
    }
    sum_up_gaps(self);
    const int64_t end_s = stretch->end_s - stretch_cut_s(stretch, stretch->end_s);
    if (end_s > self->step->time_s)
        self->step = importer_end_delta(self->importer, end_s, NULL, err);
    return self->step != NULL;
}

/* Most CAs publish within a day, and only that shows what they held while the replay ran. */
static bool read_ahead(struct replay *self, int64_t until_s, struct error *err)
{
    const struct stretch *stretch = self->stretch;
    for (size_t i = 0; i < stretch->parts.count; i++) {
        const struct input_part *part = stretch->parts.items[i];
        const bool is_ahead = part->event.time_s > stretch->end_s && part->event.time_s <= until_s;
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
    if (start_s < archive->earliest_s - LEAST_SILENCE_S || start_s > archive->end_s) {
        error_set(err, "--now is outside the archive, which runs from %s to %s",
                  utc_iso(archive->start_s).text, utc_iso(archive->end_s).text);
        return NULL;
    }
    SCOPED(stretch_free)
    struct stretch stretch = stretch_of(plan, choice.host, start_s, choice.length_s);
    struct replay self = {.importer = importer,
                          .stretch = &stretch,
                          .notes = notes,
                          .progress = choice.progress,
                          .step = state};
    uint64_t early = 0;
    for (size_t i = 0; i < stretch.parts.count; i++)
        early += stretch.parts.items[i]->event.time_s <= start_s;
    if (early > 0 && choice.now_s == 0)
        buf_printf(
            notes,
            "the replay starts at %s (--now sets that); deltas that only lead up to it: %s\n",
            utc_iso(start_s).text, format_count(early).text);
    bool ok = play(&self, err);
    const struct step *last = self.step;
    if (ok && state == NULL)
        ok = read_ahead(&self, archive->start_s + DAY_S, err);
    return ok ? last : NULL;
}
