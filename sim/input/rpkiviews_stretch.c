#include "sim/input/rpkiviews_stretch.h"

#include "base/text.h"

static const double NEGLIGIBLE_SHARE = 0.02;

/* Whether most repositories lack deltas just before their first one from `at` on. */
static bool is_gap_general(const struct stretch *self, size_t at)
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

static void find_cuts(struct stretch *self)
{
    int64_t reached_s = self->start_s;
    for (size_t i = 0; i < self->parts.count && reached_s < self->end_s; i++) {
        const struct input_event *event = &self->parts.items[i]->event;
        const int64_t from_s = MAX_OF(event->time_s - event->gap.length_s, reached_s);
        if (event->time_s - from_s >= LEAST_SILENCE_S && from_s < self->end_s &&
            is_gap_general(self, i))
            ARRAY_PUSH(&self->cuts,
                       ((struct stretch_cut){from_s, MIN_OF(event->time_s, self->end_s)}));
        reached_s = MAX_OF(reached_s, event->time_s);
    }
}

int64_t stretch_cut_s(const struct stretch *stretch, int64_t until_s)
{
    int64_t cut_s = 0;
    for (size_t i = 0; i < stretch->cuts.count; i++) {
        const struct stretch_cut *cut = &stretch->cuts.items[i];
        cut_s += MAX_OF(MIN_OF(cut->until_s, until_s) - cut->from_s, 0);
    }
    return cut_s;
}

/* How much of the replay has gone by at a time of the archive's. */
static int64_t elapsed_s(const struct stretch *self, int64_t time_s)
{
    time_s = MIN_OF(MAX_OF(time_s, self->start_s), self->end_s);
    return time_s - self->start_s - stretch_cut_s(self, time_s);
}

/* A gap's serials are taken to be spread evenly over it. */
static double lost_in(const struct stretch *self, struct input_gap gap, int64_t until_s)
{
    const int64_t length_s = MAX_OF(gap.length_s, 1);
    const int64_t replayed_s = elapsed_s(self, until_s) - elapsed_s(self, until_s - length_s);
    return (double)gap.serials * (double)replayed_s / (double)length_s;
}

static struct stretch_host *host_named(struct stretch *self, const char *name)
{
    for (size_t i = 0; i < self->hosts.count; i++) {
        if (strcmp(self->hosts.items[i].name, name) == 0)
            return &self->hosts.items[i];
    }
    ARRAY_PUSH(&self->hosts, ((struct stretch_host){.name = name}));
    return &self->hosts.items[self->hosts.count - 1];
}

static void count_delta(struct stretch *self, const struct input_part *part)
{
    const struct rpkiviews_delta *delta = part->detail;
    const int64_t time_s = part->event.time_s;
    struct stretch_host *host = host_named(self, delta->host);
    host->deltas++;
    host->bytes += delta->bytes;
    host->replayed += time_s > self->start_s && time_s <= self->end_s;
    host->lost += lost_in(self, part->event.gap, time_s) + lost_in(self, delta->lead, time_s) +
                  lost_in(self, delta->tail, time_s + delta->tail.length_s);
}

struct stretch stretch_of(const struct input_plan *plan, const char *host, int64_t start_s,
                          int64_t length_s)
{
    struct stretch self = {.start_s = start_s, .end_s = plan->archive.end_s};
    if (length_s > 0)
        self.end_s = MIN_OF(self.end_s, start_s + length_s);
    for (size_t i = plan->count - plan->archive.deltas; i < plan->count; i++) {
        if (host == NULL || rpkiviews_part_is_on(&plan->items[i], host))
            ARRAY_PUSH(&self.parts, &plan->items[i]);
    }
    find_cuts(&self);
    for (size_t i = 0; i < self.parts.count; i++)
        count_delta(&self, self.parts.items[i]);
    return self;
}

void stretch_free(struct stretch *stretch)
{
    ARRAY_FREE(&stretch->parts);
    ARRAY_FREE(&stretch->cuts);
    ARRAY_FREE(&stretch->hosts);
}

double stretch_lost_share(const struct stretch *stretch, const char *host)
{
    double lost_bytes = 0;
    double all_bytes = 0;
    for (size_t i = 0; i < stretch->hosts.count; i++) {
        const struct stretch_host *own = &stretch->hosts.items[i];
        if (host != NULL && !text_equal_fold(span_of_text(host), span_of_text(own->name)))
            continue;
        const double mean_bytes = (double)own->bytes / (double)own->deltas;
        lost_bytes += own->lost * mean_bytes;
        all_bytes += (own->lost + (double)own->replayed) * mean_bytes;
    }
    return lost_bytes > NEGLIGIBLE_SHARE * all_bytes ? lost_bytes / all_bytes : 0;
}
