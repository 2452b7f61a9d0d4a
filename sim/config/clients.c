#include "sim/config/clients.h"

#include "base/text.h"

/* Reads NAME:WEIGHT,... into names and shares. */
static bool parse_mix(struct span text, struct clients *clients, struct error *err)
{
    double total = 0;
    for (clients->count = 0; text.len > 0;) {
        struct span weight = span_take_until(&text, ',');
        const struct span name = text_trim(span_take_until(&weight, ':'));
        struct client client = {.index = clients->count};
        for (size_t i = 0; profile_client_name(i) != NULL; i++) {
            if (text_is_spelling_of(name, profile_client_name(i)))
                client.name = profile_client_name(i);
        }
        weight = text_trim(weight);
        weight.len -= weight.len > 0 && weight.data[weight.len - 1] == '%';
        if (client.name == NULL)
            return fail(err, "there is no client profile '%.*s'; run --help lists them",
                        SPAN_ARGS(name));
        if (!quantity_parse(QUANTITY_FACTOR, weight, &client.share, err) || client.share <= 0 ||
            client.share > 1e9)
            return fail(
                err,
                "expected profiles with positive weights, such as routinator:70,rpki-client:30");
        for (size_t i = 0; i < clients->count; i++) {
            if (clients->items[i].name == client.name)
                return fail(err, "%s comes twice", client.name);
        }
        if (clients->count == MOST_CLIENT_KINDS)
            return fail(err, "a mix has at most %d profiles", MOST_CLIENT_KINDS);
        total += client.share;
        clients->items[clients->count++] = client;
    }
    for (size_t i = 0; i < clients->count; i++)
        clients->items[i].share /= total;
    return true;
}

static bool load_profile(const struct cell *cell, const char *client, struct profile *profile,
                         struct error *err)
{
    const struct value *axes = cell->of;
    if (!profile_load(profile, client,
                      axes[OPTION_PUBLISHER].kind == VALUE_TEXT ? axes[OPTION_PUBLISHER].text
                                                                : PUBLISHER_BCP,
                      axes[OPTION_SET].kind == VALUE_TEXT ? axes[OPTION_SET].text : NULL, err))
        return false;
    double *of = profile->of;
    if (axes[OPTION_REISSUE].kind != VALUE_NULL) {
        of[PUBLISHER_REISSUE_SPREAD_S] *=
            value_number(axes[OPTION_REISSUE]) / MAX_OF(of[PUBLISHER_REISSUE_S], 1);
        of[PUBLISHER_REISSUE_S] = value_number(axes[OPTION_REISSUE]);
    }
    return true;
}

bool cell_publisher(const struct cell *cell, struct profile *profile, struct error *err)
{
    return load_profile(cell, CLIENT_IDEAL, profile, err);
}

bool cell_fault(const struct cell *cell, struct fault *fault, struct error *err)
{
    const struct value text = cell->of[OPTION_FAULT];
    *fault = (struct fault){.seed = cell->of[OPTION_SEED].integer};
    if (text.kind != VALUE_NULL && !fault_parse(span_of_text(text.text), fault, err))
        return fail_in(err, "'%s'", text.text);
    fault->rate = fault->kind != FAULT_NONE ? fault->rate : 0;
    return true;
}

static bool set_up(const struct cell *cell, struct client *client, struct error *err)
{
    struct fault fault;
    if (!load_profile(cell, client->name, &client->profile, err) || !cell_fault(cell, &fault, err))
        return false;
    const double *of = client->profile.of;
    const struct value protocol = cell->of[OPTION_PROTOCOL];
    const bool polls_rsync = value_is(protocol, "rsync") && of[CLIENT_RSYNC_POLL_S] > 0;
    const bool is_erik =
        protocol.kind == VALUE_TEXT && (protocol_find(protocol.text)->covers == COVERS_ALL_HOSTS);
    client->poll_s = (int64_t)(cell->of[OPTION_POLL].kind != VALUE_NULL
                                   ? value_number(cell->of[OPTION_POLL])
                                   : of[polls_rsync ? CLIENT_RSYNC_POLL_S : CLIENT_POLL_S]);
    struct transfer_options usual = {
        .compression = (enum compression)of[CLIENT_COMPRESSION],
        .version = (enum http_version)of[CLIENT_HTTP],
        .concurrency = (uint32_t)of[is_erik ? CLIENT_ERIK_CONCURRENCY : CLIENT_CONCURRENCY],
        .conditional = (enum conditional)of[CLIENT_CONDITIONAL],
        .closes_connections = of[CLIENT_KEEP_ALIVE] == 0,
        .stall_timeout_ms =
            fault.kind == FAULT_STALL ? 1000 * (uint32_t)MAX_OF(of[CLIENT_STALL_TIMEOUT_S], 1) : 0};
    client->http = cell_transfer_options(cell, usual);
    usual.compression = of[CLIENT_RSYNC_COMPRESSION] > 0 ? COMPRESSION_STANDARD : COMPRESSION_NONE;
    client->rsync = cell_transfer_options(cell, usual);
    client->rules =
        (struct client_rules){.most_deltas = (uint64_t)of[CLIENT_MAX_DELTAS],
                              .most_listed_deltas = (uint64_t)of[CLIENT_MAX_LISTED_DELTAS],
                              .ignored_serial_drop = (uint64_t)of[CLIENT_IGNORED_SERIAL_DROP],
                              .most_file_bytes = (uint64_t)of[CLIENT_MAX_RRDP_FILE_BYTES],
                              .rsync_filters = (uint64_t)of[CLIENT_RSYNC_FILTERS],
                              .recreates_folders = of[CLIENT_RSYNC_COMPARE_DEST] > 0};
    return client->poll_s > 0 || fail(err, "client.poll: it must be at least a second");
}

bool cell_clients(const struct cell *cell, struct clients *clients, struct error *err)
{
    const struct value mix = cell->of[OPTION_CLIENT_MIX];
    clients->count = 1;
    clients->items[0] =
        (struct client){.name = mix.kind == VALUE_NULL ? cell->of[OPTION_CLIENT].text : NULL,
                        .index = 0,
                        .share = 1};
    bool ok = mix.kind == VALUE_NULL || parse_mix(span_of_text(mix.text), clients, err);
    for (size_t i = 0; ok && i < clients->count; i++)
        ok = set_up(cell, &clients->items[i], err);
    return ok;
}

bool client_ideal(struct client *client, enum compression compression, struct error *err)
{
    *client = (struct client){.name = CLIENT_IDEAL, .index = 0, .share = 1};
    const bool ok = set_up(&(struct cell){0}, client, err);
    client->http.compression = client->rsync.compression = compression;
    return ok;
}
