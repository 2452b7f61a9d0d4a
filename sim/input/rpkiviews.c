#include "sim/input/rpkiviews.h"

#include "base/text.h"
#include "base/units.h"
#include "base/utc.h"
#include "sim/input/rpkiviews_session.h"

struct placed_delta {
    struct dated_delta dated;
    const struct tree_session *session;
    const char *host;
    size_t rank;             /* in the order of sessions and serials */
    int64_t session_start_s; /* which orders the sessions of one instant */
    struct input_gap gap;
};

struct tree_listing {
    const struct tree_index *index;
    struct tree_dating dating;
    ARRAY(struct placed_delta) deltas;
    /* The span in which the logs name serials that the tree holds; 0 without any. */
    int64_t first_logged_s;
    int64_t last_logged_s;
    const char *other_host; /* one that was not chosen */
};

static void tree_listing_free(struct tree_listing *self)
{
    ARRAY_FREE(&self->deltas);
}

static bool is_on(const char *repository, const char *rsync_host, const char *host)
{
    struct span folder = span_of_text(repository);
    return text_equal_fold(span_of_text(rsync_host), span_of_text(host)) ||
           text_equal_fold(span_take_until(&folder, '/'), span_of_text(host));
}

bool rpkiviews_part_is_on(const struct input_part *part, const char *host)
{
    const struct rpkiviews_delta *delta = part->detail;
    return is_on(part->event.repository, delta->host, host);
}

static void note_logged_span(struct tree_listing *self, const struct tree_session *session)
{
    const struct tree_file *files = session->deltas.items;
    for (size_t i = 0; i < session->sightings.count && session->deltas.count > 0; i++) {
        const struct sighting *sighting = &session->sightings.items[i];
        const int64_t time_s = sighting->time_s - self->dating.zone_s;
        if (sighting->serial + 1 < files[0].serial ||
            sighting->serial > files[session->deltas.count - 1].serial)
            continue;
        if (self->first_logged_s == 0 || time_s < self->first_logged_s)
            self->first_logged_s = time_s;
        self->last_logged_s = MAX_OF(self->last_logged_s, time_s);
    }
}

/* Of the time between two deltas, the later one accounts for its own share. */
static struct input_gap gap_of(uint64_t serials, int64_t spacing_s)
{
    return (struct input_gap){serials,
                              spacing_s - (int64_t)((double)spacing_s / ((double)serials + 1))};
}

static void add_session(struct tree_listing *self, const struct tree_session *session,
                        const struct input_choice *choice)
{
    struct delta_facts facts = {0};
    for (size_t i = 0; i < session->deltas.count && *facts.host == '\0'; i++)
        tree_file_peek(&session->deltas.items[i], &facts);
    const char *host = arena_text(self->index->arena, span_of_text(facts.host));
    bool is_chosen = choice->hosts.count == 0;
    for (size_t i = 0; i < choice->hosts.count; i++)
        is_chosen |= is_on(session->repository, host, choice->hosts.items[i]);
    if (!is_chosen) {
        if (*host != '\0' && (self->other_host == NULL || strstr(host, choice->hosts.items[0])))
            self->other_host = host;
        return;
    }
    SCOPED_MEMORY struct dated_deltas dated = {0};
    tree_session_date(session, &self->dating, &dated);
    for (size_t i = 0; i < dated.count; i++) {
        const struct dated_delta *delta = &dated.items[i];
        struct placed_delta placed = {
            *delta, session, host, self->deltas.count, dated.items[0].time_s, {0}};
        if (i > 0)
            placed.gap = gap_of(delta->file->serial - delta[-1].file->serial - 1,
                                delta->time_s - delta[-1].time_s);
        if (delta->time_s > 0)
            ARRAY_PUSH(&self->deltas, placed);
        else
            input_warn(self->dating.plan, "%s: no log or object dates it; it is left out",
                       delta->file->path);
    }
}

static int compare_times(const void *left, const void *right)
{
    const struct placed_delta *a = left;
    const struct placed_delta *b = right;
    if (a->dated.time_s != b->dated.time_s)
        return ORDER_OF(a->dated.time_s, b->dated.time_s);
    if (a->session_start_s != b->session_start_s)
        return ORDER_OF(a->session_start_s, b->session_start_s);
    return ORDER_OF(a->rank, b->rank);
}

/* Nothing tells how the old session ended, so a day without a delta is taken for unobserved. */
static struct input_gap gap_between_sessions(const struct placed_delta *old,
                                             const struct placed_delta *first)
{
    enum { FIRST_DELTA_SERIAL = 2 };
    const int64_t spacing_s = first->dated.time_s - old->dated.time_s;
    const uint64_t serial = MAX_OF(first->dated.file->serial, FIRST_DELTA_SERIAL);
    struct input_gap gap = gap_of(serial - FIRST_DELTA_SERIAL, spacing_s);
    if (spacing_s > DAY_S)
        gap.length_s = spacing_s;
    return gap;
}

static void note_ends(const struct placed_delta *placed, int64_t zone_s,
                      struct rpkiviews_delta *delta)
{
    const struct tree_session *session = placed->session;
    if (session->sightings.count == 0)
        return;
    const uint64_t serial = placed->dated.file->serial;
    const int64_t logged_s = placed->dated.time_s + zone_s;
    const struct sighting *first = session->sightings.items;
    const struct sighting *last = first + session->sightings.count - 1;
    if (serial == session->deltas.items[0].serial && first->serial < serial)
        delta->lead = gap_of(serial - first->serial - 1, logged_s - first->time_s);
    if (serial == session->deltas.items[session->deltas.count - 1].serial && last->serial > serial)
        delta->tail = (struct input_gap){last->serial - serial, last->time_s - logged_s};
}

static void add_parts(const struct tree_listing *self, struct input_plan *plan)
{
    SCOPED(map_free) struct map latest = {0}; /* by repository */
    SCOPED(map_free) struct map by_hash = {0};
    for (size_t i = 0; i < self->deltas.count; i++) {
        const struct placed_delta *placed = &self->deltas.items[i];
        const struct tree_session *session = placed->session;
        const struct tree_file *file = placed->dated.file;
        const struct placed_delta *before = map_get(&latest, span_of_text(session->repository));
        map_put(&latest, span_of_text(session->repository), placed);
        /* One repository may have been collected under two URLs. */
        if (map_get(&by_hash, digest_span(&file->hash)) != NULL)
            continue;
        map_put(&by_hash, digest_span(&file->hash), file);
        struct rpkiviews_delta delta = {.host = placed->host,
                                        .bytes = file->bytes,
                                        .listed = placed->dated.listed,
                                        .starts_session =
                                            before != NULL && before->session != session};
        note_ends(placed, self->dating.zone_s, &delta);
        struct input_event event = {.kind = INPUT_DELTA,
                                    .path = file->path,
                                    .repository = session->repository,
                                    .position = session->position,
                                    .time_s = placed->dated.time_s,
                                    .gap = placed->gap};
        event.position.serial = file->serial;
        plan->archive.has_notifications |= delta.listed.is_set;
        if (delta.starts_session && event.time_s == placed->session_start_s)
            event.gap = gap_between_sessions(before, placed);
        ARRAY_PUSH(plan, ((struct input_part){event, input_read_rrdp,
                                              arena_copy(&plan->arena, &delta, 1, sizeof delta)}));
    }
}

/*
 * A month's folder also holds what was still listed when it began, which reaches back further for
 * some repositories than for others. That is no time observed.
 */
static void find_span(const struct tree_listing *self, struct input_archive *archive)
{
    const struct placed_delta *deltas = self->deltas.items;
    const int64_t first_s = deltas[0].dated.time_s;
    const int64_t last_s = deltas[self->deltas.count - 1].dated.time_s;
    const int64_t month_s = self->index->first_month_s < last_s ? self->index->first_month_s : 0;
    int64_t spacing_s = HOUR_S;
    for (size_t i = 1; i < self->deltas.count; i++)
        spacing_s = MAX_OF(spacing_s, deltas[i].dated.time_s - deltas[i - 1].dated.time_s);
    archive->end_s = MAX_OF(last_s, self->last_logged_s);
    archive->start_s = MAX_OF(first_s - 1, month_s);
    archive->earliest_s = MAX_OF(first_s - MIN_OF(spacing_s, DAY_S), month_s - HOUR_S);
    if (self->first_logged_s == 0 || self->first_logged_s >= last_s)
        return;
    /* The deltas go back to the month's start, and so it is logs that are missing. */
    if (archive->earliest_s <= month_s && self->first_logged_s > archive->start_s + DAY_S / 2)
        return;
    if (self->first_logged_s < first_s)
        archive->earliest_s = archive->start_s = self->first_logged_s;
    else if (self->first_logged_s > first_s + LEAST_SILENCE_S)
        archive->start_s = self->first_logged_s;
}

static void warn_of_strays(const struct tree_index *index, struct input_plan *plan)
{
    enum { MOST_NAMED = 10 };
    for (size_t i = 0; i < MIN_OF(index->strays.count, MOST_NAMED); i++)
        input_warn(plan, "%s is no delta, notification or log of the archive; it is left out",
                   index->strays.items[i]);
    if (index->strays.count > MOST_NAMED)
        input_warn(plan, "%s more such files are left out",
                   format_count(index->strays.count - MOST_NAMED).text);
}

static bool refuse(const struct tree_listing *self, const struct input_choice *choice,
                   const struct input_plan *plan, struct error *err)
{
    if (plan->warnings.count > 0)
        return fail(err, "no delta can be used: %s", plan->warnings.items[0]);
    if (self->other_host != NULL && choice->first_now_s == 0)
        return fail(err, "no delta is of the host '%.200s'; one is of %s", choice->hosts.items[0],
                    self->other_host);
    return fail(err,
                "no delta is of the host and time that were asked for; the logs run from %s to %s",
                utc_iso(self->first_logged_s).text, utc_iso(self->last_logged_s).text);
}

/* A state needs every delta since. Without one, a day shows most CAs: that before the start, or the
 * tree's first. */
static void narrow(struct tree_listing *self, const struct input_choice *choice, bool has_state)
{
    int64_t last_start_s = choice->last_now_s;
    if (last_start_s == 0 && !has_state)
        last_start_s = self->first_logged_s;
    if (last_start_s > 0 && choice->length_s > 0)
        self->dating.until_s = last_start_s + choice->length_s;
    if (!has_state)
        self->dating.until_s = MAX_OF(self->dating.until_s, self->first_logged_s + DAY_S);
    if (choice->first_now_s > 0 && !has_state)
        self->dating.from_s = choice->first_now_s - DAY_S;
}

static size_t count_steps(const struct input_plan *plan, int64_t now_s)
{
    int64_t start_s = plan->archive.start_s;
    if (now_s > 0)
        start_s = now_s;
    else if (plan->count > plan->archive.deltas)
        start_s = plan->archive.earliest_s;
    size_t steps = 1;
    while (steps < plan->archive.deltas &&
           plan->items[plan->count - steps - 1].event.time_s > start_s)
        steps++;
    return steps;
}

bool rpkiviews_list_index(const struct tree_index *index, const struct input_choice *choice,
                          struct input_plan *plan, struct error *err)
{
    SCOPED(tree_listing_free) struct tree_listing self = {.index = index};
    SCOPED(input_progress_end)
    struct input_progress progress = {.show = plan->show_progress, .parts = index->sessions.count};
    self.dating = (struct tree_dating){.zone_s = tree_log_zone_s(index),
                                       .until_s = INT64_MAX,
                                       .plan = plan,
                                       .progress = &progress};
    for (size_t i = 0; i < index->sessions.count; i++)
        note_logged_span(&self, index->sessions.items[i]);
    narrow(&self, choice, plan->count > 0);
    for (; progress.part < progress.parts; progress.part++)
        add_session(&self, index->sessions.items[progress.part], choice);
    if (self.deltas.count == 0)
        return refuse(&self, choice, plan, err);
    warn_of_strays(index, plan);
    ARRAY_SORT(&self.deltas, compare_times);
    const size_t states = plan->count;
    add_parts(&self, plan);
    plan->archive.deltas = plan->count - states;
    find_span(&self, &plan->archive);
    plan->archive.steps = count_steps(plan, choice->first_now_s);
    return true;
}

bool rpkiviews_list(const struct input_choice *choice, struct input_plan *plan, struct error *err)
{
    const struct input_names *paths = &plan->trees;
    SCOPED(tree_index_free) struct tree_index index = {.arena = &plan->arena};
    for (size_t i = 0; i < paths->count; i++) {
        if (!tree_index_add(&index, paths->items[i], err))
            return false;
    }
    return rpkiviews_list_index(&index, choice, plan, err) || fail_in(err, "%s", paths->items[0]);
}
