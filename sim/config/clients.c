#include "sim/config/clients.h"

#include <math.h>

#include "base/text.h"

static bool parse_mix(struct span text, struct clients *clients, struct error *err)
{
    struct mix mix;
    if (!mix_parse(text, "profiles", "routinator:70,rpki-client:30", &mix, err))
        return false;
    for (clients->count = 0; clients->count < mix.count;) {
        const struct span name = mix.names[clients->count];
        struct client_kind client = {.index = clients->count,
                                     .share = mix.shares[clients->count],
                                     .mix_poll_s = mix.polls_s[clients->count]};
        for (size_t i = 0; profile_client_name(i) != NULL; i++) {
            if (text_is_spelling_of(name, profile_client_name(i)))
                client.name = profile_client_name(i);
        }
        if (profile_is_path(name) &&
            !text_copy(clients->paths[clients->count], sizeof *clients->paths, name))
            return fail(err, "a path in a mix has at most %zu bytes", sizeof *clients->paths - 1);
        if (profile_is_path(name))
            client.name = clients->paths[clients->count];
        if (client.name == NULL)
            return fail(err, "there is no client profile '%.*s'; run --help lists them",
                        SPAN_ARGS(name));
        for (size_t i = 0; i < clients->count; i++) {
            if (strcmp(clients->items[i].name, client.name) == 0)
                return fail(err, "%s comes twice", client.name);
        }
        clients->items[clients->count++] = client;
    }
    return true;
}

bool cell_fault(const struct cell *cell, struct fault *fault, struct error *err)
{
    *fault = (struct fault){.seed = cell->seed};
    if (cell->has.fault && !fault_parse(span_of_text(cell->fault), fault, err))
        return fail_in(err, "'%s'", cell->fault);
    if (fault->kind == FAULT_NONE || fault->rate == 0)
        *fault = (struct fault){0};
    return true;
}

bool cell_cdn(const struct cell *cell, struct cdn_profile *cdn, struct error *err)
{
    *cdn = (struct cdn_profile){0};
    if (!cell->has.cdn || strcmp(cell->cdn, CDN_NONE) == 0)
        return true;
    if (cell->has.protocol && !protocol_is_http(cell->protocol))
        return true;
    struct profiles profiles = {0};
    if (!profile_load(&profiles, "cdn", cell->cdn, err) ||
        !profiles_override(&profiles, cell->set, err))
        return false;
    *cdn = profiles.cdn;
    return true;
}

/* `silence_s` is the protocol's own limit, or 0. Any other limit may run out sooner. */
static void find_hang(struct protocol_settings *settings, const struct client_profile *profile,
                      int64_t silence_s)
{
    const int64_t limits_s[] = {silence_s > 0 ? silence_s : profile->stall_timeout_s,
                                settings->timeout_s,
                                settings->min_rate_bps > 0 ? SLOW_TRANSFER_S : 0};
    for (size_t i = 0; i < COUNT_OF(limits_s); i++) {
        if (limits_s[i] > 0 && (settings->hang_s == 0 || limits_s[i] < settings->hang_s))
            settings->hang_s = limits_s[i];
    }
}

/* Where only the CDN compresses, a client gets no more than the CDN can make. */
static void limit_compression(struct protocol_settings *by_family, const struct cdn_profile *cdn)
{
    if (cdn->max_compressed_bytes == 0)
        return;
    enum compression *rrdp = &by_family[FAMILY_RRDP].transfer.compression;
    enum compression *erik = &by_family[FAMILY_ERIK].transfer.compression;
    *rrdp = MIN_OF(*rrdp, cdn->best_compression);
    *erik = cdn->compresses_erik ? MIN_OF(*erik, cdn->best_compression) : COMPRESSION_NONE;
}

static bool set_up(const struct cell *cell, struct client_kind *client, struct error *err)
{
    struct fault fault;
    struct cdn_profile cdn;
    struct profiles profiles = {0};
    if (!profile_load(&profiles, "client", client->name, err))
        return false;
    if (client->mix_poll_s > 0) {
        profiles.client.poll_s = client->mix_poll_s;
        profiles.client.rsync_poll_s = profiles.client.least_poll_s = profiles.client.most_poll_s =
            0;
    }
    if (!profiles_override(&profiles, cell->set, err) || !cell_fault(cell, &fault, err) ||
        !cell_cdn(cell, &cdn, err))
        return false;
    client->profile = profiles.client;
    const struct client_profile *profile = &client->profile;
    const bool stalls = fault.kind == FAULT_STALL;
    if (stalls && profile->stall_timeout_s == 0)
        return fail(err, "client.stall-timeout: with none, --fault stall would never end");
    const uint32_t stall_ms = stalls ? 1000 * (uint32_t)profile->stall_timeout_s : 0;
    const struct protocol_settings rrdp = {
        .transfer = {.compression = profile->compression,
                     .version = profile->http,
                     .concurrency = profile->concurrency,
                     .conditional = profile->conditional,
                     .hello_bytes = profile->hello_bytes,
                     .closes_connections = !profile->keeps_alive,
                     .passes_cdn = cdn.edges > 0,
                     .most_compressed_bytes = cdn.max_compressed_bytes,
                     .least_compressed_bytes = cdn.min_compressed_bytes,
                     /* Silence is below any minimum rate. */
                     .stall_timeout_ms = profile->min_rate_bps > 0
                                             ? MIN_OF(stall_ms, 1000U * SLOW_TRANSFER_S)
                                             : stall_ms},
        .poll_s = profile->poll_s,
        .limits = {profile->repositories, profile->repositories_per_anchor},
        .timeout_s = profile->timeout_s,
        .min_rate_bps = profile->min_rate_bps,
        .max_object_bytes = profile->max_object_bytes};
    struct protocol_settings *by_family = client->by_family;
    by_family[FAMILY_RRDP] = by_family[FAMILY_ERIK] = rrdp;
    by_family[FAMILY_RRDP].times_each_request = profile->times_each_request;
    by_family[FAMILY_RRDP].retries_only_transient = profile->retries_only_transient;
    if (profile->rrdp_large_object != LARGE_OBJECT_SKIPPED)
        by_family[FAMILY_RRDP].max_object_bytes = 0;
    if (profile->rrdp_large_object == LARGE_OBJECT_FAILS_FILE)
        client->profile.rules.most_object_bytes = profile->max_object_bytes;
    if (profile->max_rrdp_object_bytes > 0)
        client->profile.rules.most_object_bytes = profile->max_rrdp_object_bytes;
    client->least_object_cap_bytes = profile->max_object_bytes;
    if (cell->has.protocol && cell->protocol->has_sessions && profile->rules.most_object_bytes > 0)
        client->least_object_cap_bytes = profile->rules.most_object_bytes;
    if (!profile->is_erik_conditional)
        by_family[FAMILY_ERIK].transfer.conditional = CONDITIONAL_NONE;
    by_family[FAMILY_ERIK].transfer.concurrency = profile->erik_concurrency;
    /* One relay has every repository, so only its requests are limited. */
    by_family[FAMILY_ERIK].limits = (struct sync_limits){0};
    by_family[FAMILY_RSYNC] = (struct protocol_settings){
        .transfer = rrdp.transfer,
        .poll_s = profile->rsync_poll_s > 0 ? profile->rsync_poll_s : profile->poll_s,
        .limits = {profile->rsync_repositories, profile->repositories_per_anchor},
        .timeout_s = profile->rsync_timeout_s,
        .max_object_bytes = profile->max_object_bytes};
    by_family[FAMILY_RSYNC].transfer.stall_timeout_ms =
        stalls && profile->rsync_stall_timeout_s > 0
            ? 1000 * (uint32_t)profile->rsync_stall_timeout_s
            : stall_ms;
    by_family[FAMILY_RSYNC].transfer.compression =
        profile->compresses_rsync ? COMPRESSION_STANDARD : COMPRESSION_NONE;
    find_hang(&by_family[FAMILY_RRDP], profile, 0);
    find_hang(&by_family[FAMILY_RSYNC], profile, profile->rsync_stall_timeout_s);
    for (size_t i = 0; i < PROTOCOL_FAMILY_COUNT; i++) {
        by_family[i].transfer = cell_transfer_options(cell, by_family[i].transfer);
        if (cell->has.poll_s)
            by_family[i].poll_s = cell->poll_s;
    }
    limit_compression(by_family, &cdn);
    if (profile->most_poll_s > 0 && profile->least_poll_s > profile->most_poll_s)
        return fail(err, "client.min-poll: it is longer than client.max-poll");
    /* An interval that the user chose does not adapt. */
    if (cell->has.poll_s)
        client->profile.least_poll_s = client->profile.most_poll_s = 0;
    return by_family[FAMILY_RRDP].poll_s > 0 ||
           fail(err, "client.poll: it must be at least a second");
}

static void stretch(int64_t *limit_s, double speed)
{
    *limit_s = llround((double)*limit_s * speed);
}

/*
 * A load has whole clients, and one server to go to. Its transfers take real time whatever the
 * speed, so the limits on them do too. The model that is set beside it has the same clients.
 */
static void fit_to_load(const struct cell *cell, struct client_kind *client)
{
    const double clients = (double)cell->clients;
    const double speed = cell_speed(cell);
    client->share = fmax(round(clients * client->share), 1) / clients;
    client->profile.falls_back = false;
    client->profile.anchor_request = ANCHOR_NONE;
    client->profile.rsyncs_each_point = false;
    stretch(&client->profile.fetch_deadline_s, speed);
    stretch(&client->profile.slot_wait_s, speed);
    for (size_t i = 0; i < PROTOCOL_FAMILY_COUNT; i++) {
        stretch(&client->by_family[i].timeout_s, speed);
        stretch(&client->by_family[i].hang_s, speed);
    }
}

bool cell_clients(const struct cell *cell, struct clients *clients, struct error *err)
{
    /* Without a profile, an external client is held against the ideal one, which --set spares. */
    struct cell ideal;
    if (cell->is_external && !cell->has.client) {
        ideal = *cell;
        cell_set(&ideal, OPTION_CLIENT, value_text(CLIENT_IDEAL));
        cell_set(&ideal, OPTION_SET, (struct value){0});
        cell = &ideal;
    }
    clients->items[0] = (struct client_kind){.name = cell->client, .index = 0, .share = 1};
    clients->count = 1;
    if (cell->has.client_mix && !parse_mix(span_of_text(cell->client_mix), clients, err))
        return false;
    for (size_t i = 0; i < clients->count; i++) {
        if (!set_up(cell, &clients->items[i], err))
            return false;
        if (cell->settings->command == COMMAND_LOAD)
            fit_to_load(cell, &clients->items[i]);
    }
    return true;
}

bool client_ideal(struct client_kind *client, enum compression compression, struct error *err)
{
    *client = (struct client_kind){.name = CLIENT_IDEAL, .index = 0, .share = 1};
    const bool ok = set_up(&(struct cell){0}, client, err);
    for (size_t i = 0; i < PROTOCOL_FAMILY_COUNT; i++)
        client->by_family[i].transfer.compression = compression;
    return ok;
}

bool clients_use_dictionaries(const struct clients *clients, const struct protocol *protocol)
{
    for (size_t i = 0; i < clients->count; i++) {
        if (client_settings(&clients->items[i], protocol)->transfer.compression ==
            COMPRESSION_DICTIONARY)
            return true;
    }
    return false;
}

double client_verify_ms(const struct client_kind *client, const struct inventory *inventory)
{
    if (client->profile.verify_ms > 0)
        return client->profile.verify_ms * (double)inventory->signatures;
    return inventory->untimed > 0 ? NAN : inventory->verify_us / 1000;
}
