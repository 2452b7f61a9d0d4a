#include "sim/sync/rsync_by_point.h"

#include "base/text.h"
#include "corpus/catalogue/uri.h"
#include "protocols/rsync/rsync.h"

static bool is_nested(const struct map *points, struct span folder)
{
    while (--folder.len > 0) {
        if (folder.data[folder.len - 1] == '/' && map_get(points, folder) != NULL)
            return true;
    }
    return false;
}

/* The folders of the baseline that hold a manifest, and lie in no other such folder. */
static uint64_t count_points(const struct corpus *corpus, const struct location *module)
{
    SCOPED(listing_free) struct listing listing = {.prefix = module->prefix};
    SCOPED(map_free) struct map points = {0};
    SCOPED_MEMORY ARRAY(struct span) folders = {0};
    listing_seek(&listing, corpus->baseline);
    for (size_t i = 0; i < listing.files.count; i++) {
        const struct file *file = listing.files.items[i];
        const struct span folder = uri_folder(file->uri);
        if (object_type_of(file->uri) != OBJECT_MANIFEST || map_get(&points, folder) != NULL)
            continue;
        map_put(&points, folder, file);
        ARRAY_PUSH(&folders, folder);
    }
    uint64_t count = 0;
    for (size_t i = 0; i < folders.count; i++)
        count += !is_nested(&points, folders.items[i]);
    return MAX_OF(count, 1);
}

static bool takes_whole(const struct client_profile *profile, const char *host)
{
    for (struct span rest = span_of_text(profile->rsync_whole_hosts.text); rest.len > 0;) {
        if (text_equal_fold(span_take_until(&rest, ' '), span_of_text(host)))
            return true;
    }
    return false;
}

void split_rsync_by_point(const struct published *published, const struct client_kind *client,
                          uint64_t *point_count, struct sync *sync)
{
    const struct client_profile *profile = &client->profile;
    const struct corpus *corpus = published->setup.corpus;
    const size_t source = sync->scopes[0].from.index;
    if (!profile->rsyncs_each_point || sync->trace.rsync_connections.count != 1 ||
        sync->result.outcome.gave_up ||
        takes_whole(profile, corpus->hosts.items[published_host(published, source)].name))
        return;
    const struct rsync_setup idle = {.module = &corpus->modules.items[source],
                                     .compresses =
                                         sync->trace.options.compression != COMPRESSION_NONE,
                                     .filters = sync->rules.rsync_filters};
    if (*point_count == 0)
        *point_count = count_points(corpus, idle.module);
    if (*point_count == 1)
        return;
    struct ledger further = {0};
    rsync_charge_envelope(&idle, &(struct rsync_totals){0}, &further);
    struct ledger *ledger = &sync->result.ledger;
    const uint64_t later_rounds =
        profile->rsync_points_at_once > 0 ? (*point_count - 1) / profile->rsync_points_at_once : 0;
    const uint64_t round_trips = ledger->round_trips + later_rounds * further.round_trips;
    ledger_add(ledger, &further, (double)(*point_count - 1));
    ledger->round_trips = round_trips;
    sync->result.detours.has_many_rsyncs = true;
    sync->trace.rsync_connections.items[0].later_rounds = later_rounds;
    /* Its timeout is for each connection, and so is not applied to the whole. */
    sync->trace.lists_objects = false;
}
