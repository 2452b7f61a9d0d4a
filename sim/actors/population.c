#include "sim/actors/population.h"

#include <math.h>

#include "base/rng.h"
#include "base/utc.h"
#include "sim/actors/habits.h"

struct client_class {
    struct population *population;
    struct relying_party *rp;
    struct timer poll_timer; /* set while it is idle */
    /* Until the population starts: when it first holds anything, and when it polls after that. */
    int64_t synced_ns;
    int64_t next_poll_ns;
    bool is_cold;
    struct cost faultless;      /* the poll in hand without its fault */
    struct cost modelled_waste; /* under emulation, where real runs are too noisy to subtract */
    struct client_class *next_part, *previous_part; /* a ring of what one class has split into */
    LIST_ENTRY(client_class) all;
};

struct population {
    struct population_setup setup;
    int64_t poll_ns;
    int64_t spread_ns; /* that a thinned class stands for; otherwise 0 */
    int64_t lead_ns;
    int64_t rehearsed_ns; /* up to this time */
    int64_t last_synced_ns;
    LIST_HEAD(, client_class) classes;
    size_t class_count;
    size_t most_classes; /* past which none splits */
    double polls;        /* that members have begun */
    double cold_polls;
    double coverage;
    const char *lacks_emulation;
};

static struct engine *engine_of(const struct population *population)
{
    return population->setup.poll.servers->engine;
}

static const struct published *published_of(const struct population *population)
{
    return publishers_usual(population->setup.poll.publishers);
}

static bool start_poll(struct timer *timer, struct error *err);

/* Takes the relying party over. */
static struct client_class *add_class(struct population *population, struct relying_party *rp)
{
    struct client_class *group = xmalloc(sizeof *group);
    *group = (struct client_class){.population = population,
                                   .rp = rp,
                                   .poll_timer = {.rank = RANK_USUAL, .fire = start_poll},
                                   .next_part = group,
                                   .previous_part = group};
    rp->owner = group;
    LIST_INSERT_HEAD(&population->classes, group, all);
    population->class_count++;
    return group;
}

static void remove_class(struct client_class *group)
{
    group->previous_part->next_part = group->next_part;
    group->next_part->previous_part = group->previous_part;
    group->population->class_count--;
    LIST_REMOVE(group, all);
    timer_cancel(engine_of(group->population), &group->poll_timer);
    relying_party_free(group->rp);
    free(group);
}

static bool may_split(const struct population *population)
{
    return population->class_count < population->most_classes;
}

static struct client_class *split_class(struct client_class *group, double weight)
{
    struct client_class *part =
        add_class(group->population, relying_party_split(group->rp, weight));
    part->is_cold = group->is_cold;
    part->faultless = group->faultless;
    part->previous_part = group;
    part->next_part = group->next_part;
    group->next_part = part->next_part->previous_part = part;
    return part;
}

static void split_at_slots(struct relying_party *rp, double slots)
{
    struct client_class *group = rp->owner;
    if (may_split(group->population))
        split_class(group, rp->access.weight - slots);
}

/* Tries a class's poll out alone, with or without the fault, and leaves its caches as they are. */
static bool try_alone(const struct client_class *group, bool has_fault, struct poll_result *result,
                      struct error *err)
{
    const struct population *population = group->population;
    struct poll_setup setup = population->setup.poll;
    struct caches caches = caches_clone(&group->rp->caches);
    setup.backend = population->setup.model;
    setup.fault = has_fault ? setup.fault : (struct fault){0};
    const bool ok = poll_alone(&setup, engine_of(population)->now_ns, NULL, &caches, result, err);
    caches_free(&caches);
    return ok;
}

static bool begin(struct client_class *group, bool is_cold, struct error *err)
{
    struct population *population = group->population;
    const struct poll_setup *setup = &population->setup.poll;
    struct poll_result trial;
    group->is_cold = is_cold;
    if (is_cold) {
        population->cold_polls += group->rp->access.weight;
        caches_empty(&group->rp->caches);
    }
    if (setup->fault.kind != FAULT_NONE) {
        if (!try_alone(group, false, &trial, err))
            return false;
        group->faultless = poll_cost(&trial);
    }
    if (setup->backend.is_real && population->lacks_emulation == NULL) {
        if (!try_alone(group, true, &trial, err))
            return false;
        group->modelled_waste = poll_waste(&trial, group->faultless);
        population->lacks_emulation = poll_cannot_be_emulated(
            &trial, published_of(population)->setup.protocol, &setup->fault);
    }
    return population->lacks_emulation != NULL || relying_party_poll(group->rp, err);
}

/*
 * How many cold starts are owed. One poll in each run of 1 / share is cold, at a random place in
 * that run. So the count is exact, and the same members are not picked each time.
 */
static double cold_starts_owed(const struct population *population)
{
    const double expected = population->polls * population->setup.timeline->cell->cold_starts;
    struct rng rng = rng_for(published_of(population)->setup.corpus->seed, "cold starts",
                             population->setup.poll.client->index, (uint64_t)expected);
    return floor(expected) + (expected - floor(expected) > rng_fraction(&rng)) -
           population->cold_polls;
}

/* A closing poll counts for the part of an interval that the polls before the end left uncovered.
 */
static double surplus_share(const struct population *population)
{
    const double end_ns = (double)(population->setup.timeline->duration_s * NS_PER_S);
    return 1 - (1 - population->coverage) * end_ns / (double)population->poll_ns;
}

static bool start_poll(struct timer *timer, struct error *err)
{
    struct client_class *group = OWNER_OF(timer, struct client_class, poll_timer);
    struct population *population = group->population;
    const double weight = group->rp->access.weight;
    const double share = population->setup.timeline->cell->cold_starts;
    const int64_t end_ns = population->setup.timeline->duration_s * NS_PER_S;
    if (population->setup.has_closing_poll && engine_of(population)->now_ns >= end_ns)
        caches_make_due(&group->rp->caches);
    if (engine_of(population)->now_ns > end_ns)
        return relying_party_note_surplus(group->rp, &population->setup.model,
                                          surplus_share(population), err) &&
               begin(group, share >= 1, err);
    population->polls += weight;
    const double owed = share > 0 && share < 1 ? cold_starts_owed(population) : share * weight;
    if (round(owed) < 1 || round(owed) > weight - 0.5 || !may_split(population))
        return begin(group, 2 * owed >= weight, err);
    struct client_class *cold = split_class(group, round(owed));
    /* Neither part may always be first at a server's last slots. */
    struct rng rng = rng_for(published_of(population)->setup.corpus->seed, "cold first",
                             population->setup.poll.client->index, (uint64_t)population->polls);
    const bool is_cold_first = rng_fraction(&rng) * weight < owed;
    if (is_cold_first)
        return begin(cold, true, err) && begin(group, false, err);
    return begin(group, false, err) && begin(cold, true, err);
}

/* An idle part of the same class that will poll at the same time, from the same caches; or NULL. */
static struct client_class *find_alike(const struct client_class *group)
{
    for (struct client_class *part = group->next_part; part != group; part = part->next_part) {
        if (part->poll_timer.node.place > 0 &&
            part->poll_timer.node.key == group->poll_timer.node.key &&
            caches_equal(&part->rp->caches, &group->rp->caches))
            return part;
    }
    return NULL;
}

/*
 * Where the time of a poll depends on the last one's, the parts of a class would drift apart and
 * never join again. So one that is near an idle part meets it, at their members' mean time.
 */
static int64_t meet_idle_part(struct client_class *group, int64_t next_ns)
{
    const struct population *population = group->population;
    const struct poll_setup *setup = &population->setup.poll;
    struct engine *engine = engine_of(population);
    if (!setup->client->profile.polls_from_end && habits_least_gap_ns(setup) == population->poll_ns)
        return next_ns;
    for (struct client_class *part = group->next_part; part != group; part = part->next_part) {
        const int64_t theirs_ns = part->poll_timer.node.key;
        if (part->poll_timer.node.place == 0 ||
            llabs(theirs_ns - next_ns) > population->poll_ns / 2)
            continue;
        const double share =
            group->rp->access.weight / (group->rp->access.weight + part->rp->access.weight);
        const int64_t mean_ns = theirs_ns + llround(share * (double)(next_ns - theirs_ns));
        timer_set(engine, &part->poll_timer, (double)(mean_ns - engine->now_ns));
        caches_align(share < 0.5 ? &group->rp->caches : &part->rp->caches,
                     share < 0.5 ? &part->rp->caches : &group->rp->caches);
        return mean_ns;
    }
    return next_ns;
}

static bool polls_again(const struct client_class *group, int64_t next_ns)
{
    const struct population_setup *setup = &group->population->setup;
    const int64_t end_ns = setup->timeline->duration_s * NS_PER_S;
    return next_ns <= end_ns || (setup->has_closing_poll && group->rp->poll_start_ns < end_ns);
}

static void end_poll(struct relying_party *rp)
{
    struct client_class *group = rp->owner;
    const struct population *population = group->population;
    const struct population_setup *setup = &population->setup;
    struct engine *engine = engine_of(population);
    rp->result.waste = setup->poll.backend.is_real ? group->modelled_waste
                                                   : poll_waste(&rp->result, group->faultless);
    const struct ended_poll poll = {.client = setup->poll.client,
                                    .result = &rp->result,
                                    .start_ns = rp->poll_start_ns,
                                    .spread_ns = population->spread_ns,
                                    .weight = rp->access.weight,
                                    .is_cold = group->is_cold};
    setup->observer.on_poll(setup->observer.context, &poll);
    const int64_t next_ns = habits_next_poll_ns(rp, engine->now_ns);
    if (!polls_again(group, next_ns))
        return;
    timer_set(engine, &group->poll_timer,
              (double)(meet_idle_part(group, next_ns) - engine->now_ns));
    struct client_class *alike = find_alike(group);
    if (alike != NULL) {
        alike->rp->access.weight += rp->access.weight;
        remove_class(group);
    }
}

/*
 * How much longer a step waits for a member that polls `offset_ns` after its class, for which it
 * waited `waited_ns`. One that is on the other side of the step gets it at another poll.
 */
static int64_t further_wait_ns(const struct population *population, int64_t waited_ns,
                               int64_t offset_ns)
{
    if (population->spread_ns == 0 || waited_ns > population->poll_ns + population->spread_ns)
        return offset_ns;
    if (waited_ns + offset_ns < 0)
        return offset_ns + population->poll_ns;
    if (waited_ns + offset_ns >= population->poll_ns)
        return offset_ns - population->poll_ns;
    return offset_ns;
}

static void note_delays(struct relying_party *rp, size_t source, uint32_t old_depth,
                        uint32_t new_depth, int64_t asked_ns, int64_t arrived_ns)
{
    enum { SPREAD_PARTS = 8 };
    const struct population *population = ((struct client_class *)rp->owner)->population;
    const struct population_observer *observer = &population->setup.observer;
    const struct published *published = published_of(population);
    const struct journal *journal = &published->journals.items[source];
    const double arrived_s = (double)population->setup.start_date_s + (double)arrived_ns / NS_PER_S;
    const size_t host = published_host(published, source);
    const int64_t parts = population->spread_ns > 0 ? SPREAD_PARTS : 1;
    for (size_t i = journal->marks.count; i > 0 && journal->marks.items[i - 1].depth > old_depth;
         i--) {
        const struct journal_mark *mark = &journal->marks.items[i - 1];
        if (mark->depth > new_depth || mark->count == 0)
            continue;
        const int64_t step_s = mark->time_s - population->setup.start_date_s;
        const int64_t waited_ns =
            asked_ns - (mark->shown_s - population->setup.start_date_s) * NS_PER_S;
        for (int64_t part = 0; part < parts; part++) {
            const int64_t offset_ns = population->spread_ns * (2 * part + 1 - parts) / (2 * parts);
            const int64_t further_ns = further_wait_ns(population, waited_ns, offset_ns);
            observer->on_delay(observer->context, host, step_s,
                               arrived_s - (double)mark->time_s + (double)further_ns / NS_PER_S,
                               rp->access.weight * mark->count / (double)parts);
        }
    }
}

static bool has_limit(const struct server_conditions *server)
{
    return isfinite(server->rate_bps) || isfinite(server->rsync_slots);
}

/* Whether every member polls on the dot, and fares just as its neighbours do. */
static bool is_uneventful(const struct population_setup *setup)
{
    const struct poll_setup *poll = &setup->poll;
    const struct client_profile *profile = &poll->client->profile;
    for (size_t i = 0; i < poll->servers->count; i++) {
        const struct server_conditions *server = &poll->conditions[i];
        if (has_limit(server) || server->events.count > 0)
            return false;
    }
    const bool has_habits = profile->polls_from_end || profile->most_poll_s > 0 ||
                            profile->snapshot_every_s > 0 || profile->snapshot_within_s > 0;
    return !has_habits && setup->kind_count == 1 && !cell_has_real_history(setup->timeline->cell) &&
           poll->cdn == NULL && poll->fault.kind == FAULT_NONE &&
           setup->timeline->events.count == 0 && setup->timeline->cell->cold_starts == 0;
}

static bool is_prime(uint64_t number)
{
    for (uint64_t divisor = 2; divisor * divisor <= number; divisor++) {
        if (number % divisor == 0)
            return false;
    }
    return number >= 2;
}

/*
 * A long interval needs its many classes only to load the minutes evenly. If nothing tells members
 * apart, a few do as well once each one's load is spread over the time that it stands for. Their
 * number is a prime, so that they meet the hosts' publishing cycles at every phase.
 */
static uint64_t thin_classes(struct population *population, uint64_t count, uint64_t members)
{
    enum { LONG_POLL_S = 600, FEWEST_POLLS = 150 };
    const struct population_setup *setup = &population->setup;
    const double poll_s = (double)population->poll_ns / NS_PER_S;
    if (poll_s <= LONG_POLL_S || members <= count || !is_uneventful(setup))
        return count;
    const double half_of_usual = (double)count * LONG_POLL_S / poll_s / 2;
    /* The end of the timeline takes or leaves a whole class, which must not matter. */
    const double for_duration = FEWEST_POLLS * poll_s / (double)setup->timeline->duration_s;
    uint64_t few = (uint64_t)ceil(fmax(half_of_usual, for_duration));
    while (!is_prime(few))
        few++;
    if (few >= count)
        return count;
    population->spread_ns = population->poll_ns / (int64_t)few;
    return few;
}

/*
 * Members of a class start together, where real ones would be spread out. That is harmless while a
 * whole class is small beside what its servers can take, so a limit calls for more classes. Every
 * class's syncs cost running time, which is why the syncs in a simulated second are bounded.
 */
static uint64_t count_classes(struct population *population, uint64_t members)
{
    enum {
        USUAL_SYNCS_PER_S = 10,
        MOST_SYNCS_PER_S = 100,
        FEWEST_CLASSES = 30,
        MOST_CLASSES = 20000
    };
    enum { CLASSES_IN_SLOTS = 40, CLASSES_IN_RATE = 4 };
    const struct timeline_settings *timeline = population->setup.timeline;
    const struct poll_setup *poll = &population->setup.poll;
    const int64_t poll_s = population->poll_ns / NS_PER_S;
    const double sources = (double)MAX_OF(published_of(population)->known_count, 1);
    /* Classes a round time apart fall evenly into the minutes of the servers' load. */
    const double usual_gap_s = fmin(fmax(round(sources / USUAL_SYNCS_PER_S), 0.5), 10);
    const double usual = fmax((double)poll_s / usual_gap_s * poll->client->share, FEWEST_CLASSES);
    const double most =
        fmax(fmin((double)poll_s * MOST_SYNCS_PER_S / sources, MOST_CLASSES) * poll->client->share,
             usual);
    double heaviest = INFINITY;
    for (size_t i = 0; i < poll->servers->count; i++) {
        const struct server_conditions *server = &poll->conditions[i];
        heaviest = fmin(heaviest, server->rsync_slots / CLASSES_IN_SLOTS);
        heaviest =
            fmin(heaviest, server->rate_bps / (double)poll->link->rate_bps / CLASSES_IN_RATE);
    }
    uint64_t count =
        (uint64_t)ceil(fmin(fmax(usual, (double)members / fmax(floor(heaviest), 1)), most));
    if (poll->backend.is_real)
        return MIN_OF(timeline_emulated_classes(timeline, poll_s), members);
    if (timeline->cell->client_classes > 0)
        count = timeline->cell->client_classes;
    else
        count = thin_classes(population, count, members);
    population->most_classes = 2 * MAX_OF((size_t)most, count);
    return MIN_OF(count, members);
}

/*
 * A class would put all its members' load on one side of a minute's end, and so raise the peak.
 * Spreading averages the load, which keeps it within a steady limit. A spread of over a minute
 * would not, since the first minute takes in all that falls before it. Thinned classes meet no
 * limit.
 */
static void spread_load(const struct population *population, uint64_t count, uint64_t members)
{
    const struct poll_setup *poll = &population->setup.poll;
    if (poll->backend.is_real || count == members)
        return;
    /* Members are a whole step apart, so a few are less scattered than an even stream. */
    const double class_ns = (double)population->poll_ns / (double)count;
    const double step_ns = (double)population->poll_ns / (double)members;
    const double scatter_ns =
        fmin(sqrt(class_ns * class_ns - step_ns * step_ns), (double)MINUTE_S * NS_PER_S);
    const int64_t spread_ns =
        population->spread_ns > 0 ? population->spread_ns : llround(scatter_ns);
    bool has_events = false;
    for (size_t i = 0; i < poll->servers->count; i++)
        has_events |= poll->conditions[i].events.count > 0;
    servers_spread_load(poll->servers, spread_ns);
    /* The series must show no load while a server is down. */
    if (!has_events)
        poll->servers->load.spread_ns = poll->servers->spread_ns;
}

/* Classes that are thinned must be of one size, or the load would ripple. They never split. */
static double members_before(const struct population *population, uint64_t index, uint64_t count,
                             uint64_t members)
{
    const double share = (double)(members * index) / (double)count;
    return population->spread_ns > 0 ? share : floor(share);
}

struct population *population_new(const struct population_setup *setup)
{
    struct population *population = xmalloc(sizeof *population);
    const struct client_kind *client = setup->poll.client;
    *population = (struct population){.setup = *setup};
    population->setup.poll.observer = (struct poll_observer){
        .on_end = end_poll, .on_fresh = note_delays, .on_few_slots = split_at_slots};
    population->setup.poll.polls_repeatedly = true;
    population->poll_ns =
        client_settings(client, published_of(population)->setup.protocol)->poll_s * NS_PER_S;
    /* A mix may give a kind parts of a client. */
    const double clients = (double)setup->timeline->cell->clients * client->share;
    const uint64_t members = (uint64_t)fmax(round(clients), 1);
    const uint64_t count = count_classes(population, members);
    spread_load(population, count, members);
    const struct poll_setup *poll = &population->setup.poll;
    const int64_t past_ns = setup->past_s * NS_PER_S;
    const int64_t gap_ns = past_ns > 0 ? habits_most_gap_ns(poll) : population->poll_ns;
    /* One poll puts a class in sync. Further ones fill a CDN's edges, and adapt its intervals. */
    const int64_t rounds = 1 + MAX_OF(habits_settling_polls(poll), poll->cdn != NULL ? 1 : 0);
    population->lead_ns = MIN_OF(rounds * gap_ns, past_ns);
    population->rehearsed_ns = INT64_MIN;
    /*
     * The kinds of a mix must not all poll in the same instants. Polls that drift get half a
     * place's start, or the last one would always miss the end.
     */
    const double shift = ((double)setup->kind_index + (client->profile.polls_from_end ? 0.5 : 0)) /
                         (double)setup->kind_count;
    const int64_t end_ns = setup->timeline->duration_s * NS_PER_S;
    /* A poll that drifts has slipped past an end on which it would fall. */
    const int64_t last_ns = client->profile.polls_from_end ? end_ns - 1 : end_ns;
    double due_polls = 0;
    for (uint64_t i = 0; i < count; i++) {
        const double first = members_before(population, i, count, members);
        const double end = members_before(population, i + 1, count, members);
        const int64_t phase_ns =
            llround(((first + 1 + end) / 2 - shift) * (double)gap_ns / (double)members);
        const double weight =
            (end - first) *
            (fabs(clients - (double)members) < 1e-6 ? 1 : clients / (double)members);
        struct client_class *group =
            add_class(population, relying_party_new(poll, &(struct caches){0}, weight));
        group->rp->number = i;
        group->rp->class_size = (uint64_t)(end - first);
        group->synced_ns = MAX_OF(phase_ns - rounds * gap_ns, -past_ns);
        group->next_poll_ns = phase_ns - (phase_ns - group->synced_ns - 1) / gap_ns * gap_ns;
        const int64_t own_polls = (last_ns - phase_ns + gap_ns) / gap_ns;
        due_polls += (double)own_polls * (end - first);
    }
    population->coverage = due_polls * (double)gap_ns / ((double)members * (double)end_ns);
    return population;
}

double population_coverage(const struct population *population)
{
    return population->setup.has_closing_poll ? 1 : population->coverage;
}

int64_t population_lead_s(const struct population *population)
{
    return population->lead_ns / NS_PER_S;
}

static void put_in_sync(struct relying_party *rp, const struct caches *in_sync, int64_t time_ns)
{
    caches_free(&rp->caches);
    rp->caches = caches_clone(in_sync);
    caches_date(&rp->caches, time_ns);
}

/* Edges keep for a day what cold starts have asked for, so one poll stands for a day of those. */
static bool rehearse_cold_starts(struct population *population, struct error *err)
{
    const struct population_setup *setup = &population->setup;
    const struct cell *cell = setup->timeline->cell;
    const double count = round((double)cell->clients * setup->poll.client->share *
                               cell->cold_starts * DAY_S * NS_PER_S / (double)population->poll_ns);
    if (setup->poll.cdn == NULL || setup->past_s == 0 || count < 1)
        return true;
    struct relying_party *rp = relying_party_new(&setup->poll, &(struct caches){0}, count);
    rp->class_size = (uint64_t)fmin(count, (double)cell->clients);
    const bool ok = relying_party_rehearse(rp, &setup->model, -population->lead_ns, err);
    relying_party_free(rp);
    return ok;
}

bool population_rehearse(struct population *population, const struct caches *in_sync,
                         int64_t until_ns, struct error *err)
{
    if (until_ns <= -population->lead_ns)
        return true;
    if (population->rehearsed_ns == INT64_MIN && !rehearse_cold_starts(population, err))
        return false;
    struct client_class *group;
    LIST_FOREACH(group, &population->classes, all)
    {
        struct relying_party *rp = group->rp;
        if (group->synced_ns >= population->rehearsed_ns && group->synced_ns < until_ns) {
            put_in_sync(rp, in_sync, group->synced_ns);
            population->last_synced_ns = group->synced_ns;
        }
        while (group->next_poll_ns < until_ns) {
            if (!relying_party_rehearse(rp, &population->setup.model, group->next_poll_ns, err))
                return false;
            population->last_synced_ns = group->next_poll_ns;
            /* A limit is first met at time 0. */
            if (rp->result.failed || rp->result.fell_back)
                put_in_sync(rp, in_sync, group->next_poll_ns);
            group->next_poll_ns = habits_next_poll_ns(rp, group->next_poll_ns);
        }
    }
    population->rehearsed_ns = until_ns;
    return true;
}

int64_t population_last_synced_ns(const struct population *population)
{
    return population->last_synced_ns;
}

void population_start(struct population *population)
{
    for (struct client_class *group = LIST_FIRST(&population->classes), *next; group != NULL;
         group = next) {
        next = LIST_NEXT(group, all);
        if (!polls_again(group, group->next_poll_ns)) {
            remove_class(group);
            continue;
        }
        habits_start(group->rp);
        timer_set(engine_of(population), &group->poll_timer, (double)group->next_poll_ns);
    }
}

void population_free(struct population *population)
{
    if (population == NULL)
        return;
    for (struct client_class *group = LIST_FIRST(&population->classes), *next; group != NULL;
         group = next) {
        next = LIST_NEXT(group, all);
        remove_class(group);
    }
    free(population);
}

const char *population_lacks_emulation(const struct population *population)
{
    return population->lacks_emulation;
}
