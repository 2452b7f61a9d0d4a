#include "sim/config/workload.h"

#include "base/utc.h"
#include "sim/config/forecast.h"
#include "sim/config/shape_file.h"
#include "sim/config/workload_file.h"

static const char *workload_name(const struct cell *cell)
{
    return cell->has.workload ? cell->workload : WORKLOAD_UNIFORM;
}

static bool chooses_retention(const struct cell *cell)
{
    const size_t start = offsetof(struct profiles, publisher.retention);
    for (struct span rest = span_of_text(cell->set != NULL ? cell->set : ""); rest.len > 0;) {
        struct span pair = span_take_until(&rest, ' ');
        const size_t offset = profile_field_find(span_take_until(&pair, '=')).offset;
        if (offset >= start && offset < start + sizeof(struct retention))
            return true;
    }
    return cell->has.publisher;
}

/* Each outranks the last: --publisher, a shape's keys for the host (or NULL), --set and --reissue.
 */
static bool apply_options(const struct cell *cell, const struct host_setup *host,
                          struct profiles *profiles, struct error *err)
{
    struct publisher_profile *publisher = &profiles->publisher;
    if (cell->has.publisher && !profile_load(profiles, "publisher", cell->publisher, err))
        return settings_blame(cell->settings, OPTION_PUBLISHER, err);
    if (host != NULL)
        profiles_change(profiles, &host->workload);
    /* The spread keeps its proportion to the timer, unless --set gives one. */
    if (cell->has.reissue_s)
        publisher->reissue_spread_s *= (double)cell->reissue_s / MAX_OF(publisher->reissue_s, 1);
    if (!profiles_override(profiles, cell->set, err))
        return settings_blame(cell->settings, OPTION_SET, err);
    publisher->retention.old_file_s = publisher->old_file_retention_s;
    publisher->retention.follows_archive = !chooses_retention(cell);
    if (cell->has.roa_rate)
        profiles->activity.renewal_rate = cell->roa_rate;
    if (cell->has.reissue_s) {
        publisher->other_timers.count = 0;
        publisher->reissue_s = (double)cell->reissue_s;
    }
    return true;
}

static bool read_file(const struct cell *cell, struct workload_file *file, struct error *err)
{
    return workload_file_read(workload_name(cell), file, err) ||
           settings_blame(cell->settings, OPTION_WORKLOAD, err);
}

bool workload_check(const struct cell *cell, struct error *err)
{
    struct workload_file file;
    const bool ok = read_file(cell, &file, err) &&
                    apply_options(cell, NULL, &file.entries.items[0].profiles, err);
    workload_file_free(&file);
    return ok;
}

/* How many files of the baseline sort before a text, or start with it too. */
static size_t files_up_to(const struct step *baseline, const char *prefix, bool counts_those_under)
{
    size_t low = 0;
    for (size_t high = baseline->change_count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (strncmp(file_change_uri(&baseline->changes[middle]), prefix, strlen(prefix)) <
            counts_those_under)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static size_t files_on(const struct corpus *corpus, size_t host)
{
    const char *prefix = corpus->hosts.items[host].prefix;
    return files_up_to(corpus->baseline, prefix, true) -
           files_up_to(corpus->baseline, prefix, false);
}

/* A shape's hosts go by the sizes that it states, so that --host changes no rank. */
static size_t rank_of(const struct cell *cell, const struct corpus *corpus, size_t host)
{
    const struct shape *shape = cell->has.shape ? cell->shape : NULL;
    const struct host_model *own = shape != NULL && shape->only_host == NULL
                                       ? shape_host(shape, corpus->hosts.items[host].name)
                                       : NULL;
    size_t rank = 0;
    if (own == NULL) {
        const size_t own_files = files_on(corpus, host);
        for (size_t i = 0; i < corpus->hosts.count; i++)
            rank += files_on(corpus, i) + (i < host) > own_files;
        return rank;
    }
    bool is_earlier = true;
    for (size_t i = 0; i < shape->host_count; i++) {
        is_earlier &= shape->hosts[i] != own;
        rank += host_model_objects(shape->hosts[i]) + is_earlier > host_model_objects(own);
    }
    return rank;
}

/* The entry for a host under any of its names. The measured workload pairs real and generated ones.
 */
static const struct workload_entry *named_entry(const struct workload_file *file,
                                                const struct workload_file *measured,
                                                const char *host)
{
    const struct workload_entry *entry = workload_file_find(file, span_of_text(host));
    const struct workload_entry *aliases = workload_file_find(measured, span_of_text(host));
    for (size_t i = 0; entry == NULL && aliases != NULL && i < aliases->hosts.count; i++)
        entry = workload_file_find(file, span_of_text(aliases->hosts.items[i]));
    return entry;
}

/* A host that the file does not cover takes the entry of its own rank by size, or else the last. */
static const struct workload_entry *entry_for(const struct workload_file *file,
                                              const struct workload_file *measured,
                                              const struct cell *cell, const struct corpus *corpus,
                                              size_t host)
{
    const struct workload_entry *entry =
        named_entry(file, measured, corpus->hosts.items[host].name);
    entry = entry != NULL ? entry : workload_file_find(file, SPAN("*"));
    if (entry != NULL)
        return entry;
    const size_t rank = rank_of(cell, corpus, host);
    return &file->entries.items[MIN_OF(rank, file->entries.count - 1)];
}

static double longest_timer_s(const struct publisher_profile *publisher)
{
    double longest_s = publisher->reissue_s;
    for (size_t i = 0; i < publisher->other_timers.count; i++)
        longest_s = MAX_OF(longest_s, publisher->other_timers.items[i].reissue_s);
    return longest_s;
}

/* How long a publisher takes until its list of deltas, and its CAs' timers, are as they will stay.
 */
static int64_t settling_s(const struct publisher_profile *publisher)
{
    const struct retention *retention = &publisher->retention;
    /* Without a limit on age, deltas go once they outweigh the snapshot, which takes about a day.
     */
    int64_t listed_s = DAY_S;
    /* The baseline's manifests all expire within a day, so a longer timer starts only after that.
     */
    const int64_t unsteady_s = longest_timer_s(publisher) > DAY_S ? DAY_S : 0;
    if (retention->age_s.is_set) {
        listed_s = MAX_OF((int64_t)retention->age_s.most, retention->least_age_s);
    } else if (retention->count.is_set) {
        /* A list that is limited by its count is as long whichever deltas have filled it. */
        const int64_t filling_s = (int64_t)retention->count.most * publisher->delta_interval_s;
        listed_s = MAX_OF(filling_s, DAY_S) - unsteady_s;
    }
    listed_s = MAX_OF(listed_s, retention->old_file_s - unsteady_s);
    listed_s = MIN_OF(MAX_OF(listed_s, HOUR_S), 7 * (int64_t)DAY_S);
    return unsteady_s + (listed_s + HOUR_S - 1) / HOUR_S * HOUR_S;
}

/*
 * CAs have a past of the same length whatever the knobs are, so that all cells measure the same
 * stretch of history. It is what the measured workload needs: APNIC's 500 deltas, and the day in
 * which the baseline's manifests are replaced. Lists that need more get a prelude before it.
 */
static void settle_warm_up(struct workload *workload, const struct cell *cell)
{
    enum { USUAL_PAST_S = 34 * HOUR_S };
    /* A real history has nothing before its first state, and so warms up only when told to. */
    if (cell->has.warm_up_s || !cell->has.workload || cell_has_real_history(cell))
        workload->listed_s = cell->warm_up_s;
    workload->warm_up_s = workload->listed_s;
    if (workload->listed_s == 0 || cell_has_real_history(cell))
        return;
    workload->prelude_s =
        (MAX_OF(workload->listed_s - USUAL_PAST_S, 0) + DAY_S - 1) / DAY_S * DAY_S;
    workload->warm_up_s = workload->prelude_s + USUAL_PAST_S;
}

bool workload_open(struct workload *workload, const struct cell *cell, const struct corpus *corpus,
                   struct error *err)
{
    *workload = (struct workload){
        .scale = cell->has.shape && cell->has.scale ? cell_in_its_year(cell).scale : 1};
    struct workload_file file;
    struct workload_file measured = {0};
    bool ok = read_file(cell, &file, err) &&
              (!cell->has.workload || workload_file_read(WORKLOAD_MEASURED, &measured, err));
    for (size_t i = 0; ok && i < corpus->hosts.count; i++) {
        struct profiles profiles = entry_for(&file, &measured, cell, corpus, i)->profiles;
        const struct host_setup *setup =
            shape_host_setup(cell->has.shape ? cell->shape : NULL, corpus->hosts.items[i].name);
        ok = apply_options(cell, setup, &profiles, err);
        ARRAY_PUSH(&workload->hosts,
                   ((struct host_workload){profiles.publisher, profiles.activity}));
        ARRAY_PUSH(&workload->retentions, profiles.publisher.retention);
        workload->listed_s = MAX_OF(workload->listed_s, settling_s(&profiles.publisher));
    }
    settle_warm_up(workload, cell);
    workload_file_free(&measured);
    workload_file_free(&file);
    return ok;
}

void workload_warn(const struct cell *cell, const struct corpus *corpus, struct warner warner)
{
    struct workload_file file = {0};
    struct workload_file measured = {0};
    struct error warning;
    /* Without an entry for all others, hosts go by rank, and no name is expected to match. */
    const bool goes_by_name = warner.warn != NULL &&
                              profile_is_path(span_of_text(workload_name(cell))) &&
                              workload_file_read(workload_name(cell), &file, &warning) &&
                              workload_file_read(WORKLOAD_MEASURED, &measured, &warning) &&
                              workload_file_find(&file, SPAN("*")) != NULL;
    for (size_t i = 0; goes_by_name && i < file.entries.count; i++) {
        const struct workload_entry *entry = &file.entries.items[i];
        bool is_known = workload_file_find(&measured, span_of_text(entry->hosts.items[0])) != NULL;
        for (size_t host = 0; !is_known && host < corpus->hosts.count; host++)
            is_known = entry_for(&file, &measured, cell, corpus, host) == entry;
        error_set(&warning, "%s: the entry for %s has no effect: no repository here has that host",
                  workload_name(cell), entry->hosts.items[0]);
        if (!is_known)
            warner.warn(warner.context, warning.message);
    }
    workload_file_free(&measured);
    workload_file_free(&file);
}

void workload_free(struct workload *workload)
{
    ARRAY_FREE(&workload->hosts);
    ARRAY_FREE(&workload->retentions);
}

int64_t workload_interval_s(const struct workload *workload, size_t host, enum transport transport)
{
    const struct publisher_profile *publisher = &workload->hosts.items[host].publisher;
    return MAX_OF(
        transport == TRANSPORT_HTTP ? publisher->delta_interval_s : publisher->rsync_interval_s, 1);
}

static int64_t common_divisor(int64_t a, int64_t b)
{
    while (b != 0) {
        const int64_t remainder = a % b;
        a = b;
        b = remainder;
    }
    return a;
}

int64_t workload_common_interval_s(const struct workload *workload, enum transport transport)
{
    int64_t common_s = 0;
    for (size_t i = 0; i < workload->hosts.count; i++)
        common_s = common_divisor(workload_interval_s(workload, i, transport), common_s);
    return common_s > 0 ? common_s : MINUTE_S;
}

int64_t workload_tick_s(const struct workload *workload)
{
    return common_divisor(MINUTE_S,
                          common_divisor(workload_common_interval_s(workload, TRANSPORT_HTTP),
                                         workload_common_interval_s(workload, TRANSPORT_RSYNC)));
}

int64_t workload_relay_poll_s(const struct workload *workload)
{
    int64_t longest_s = workload_tick_s(workload);
    for (size_t i = 0; i < workload->hosts.count; i++) {
        const int64_t own_s = common_divisor(workload_interval_s(workload, i, TRANSPORT_HTTP),
                                             workload_interval_s(workload, i, TRANSPORT_RSYNC));
        longest_s = MAX_OF(longest_s, common_divisor(MINUTE_S, own_s));
    }
    return longest_s;
}
