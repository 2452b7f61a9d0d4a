#include "netem/io/hosting.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/fs.h"
#include "corpus/catalogue/tree.h"
#include "corpus/catalogue/uri.h"
#include "corpus/format/web.h"

/* A stalled daemon stays silent for as long as a sound one would wait for its client. */
enum { STALL_MS = 120 * 1000 };

static const char *path_of(struct hosting *hosting, const char *name)
{
    return arena_printf(&hosting->arena, "%s/%s", hosting->setup.folder, name);
}

static bool write_ca(struct hosting *hosting, struct error *err)
{
    const struct span pem = tls_root_pem(hosting->identity);
    const char *hashed = path_of(hosting, arena_printf(&hosting->arena, "ca/%08lx.0",
                                                       tls_root_name_hash(hosting->identity)));
    hosting->ca_file = path_of(hosting, "ca.pem");
    hosting->ca_folder = path_of(hosting, "ca");
    return fs_write(hosting->ca_file, pem, err) && fs_write(hashed, pem, err);
}

/* A validator that uses only rsync fetches its trust anchors that way too. */
static bool offer_trust_anchors(struct hosting *hosting, const char *tree, struct error *err)
{
    const struct corpus *corpus = hosting->setup.site->corpus;
    hosting->tal_folder = path_of(hosting, WEB_TALS);
    for (size_t i = 0; i < corpus->trust_anchors.count; i++) {
        const struct file *anchor = corpus->trust_anchors.items[i];
        const struct location module = {.prefix =
                                            arena_text(&hosting->arena, uri_folder(anchor->uri)),
                                        .name = WEB_TRUST_ANCHOR_MODULE};
        ARRAY_PUSH(&hosting->anchor_modules, module);
        if (!tree_write(tree, (struct file_set){&anchor, 1}, err))
            return false;
    }
    return web_write_tals(hosting->tal_folder, corpus, err);
}

/* NULL if the host has no trust anchor. */
static const struct location *anchor_module_on(const struct hosting *hosting,
                                               const struct location *host)
{
    for (size_t i = 0; i < hosting->anchor_modules.count; i++) {
        if (location_is_on(&hosting->anchor_modules.items[i], host))
            return &hosting->anchor_modules.items[i];
    }
    return NULL;
}

static int64_t real_clock_s(void)
{
    return clock_ns(CLOCK_REALTIME) / NS_PER_S;
}

bool hosting_open(struct hosting *hosting, const struct hosting_setup *setup, struct error *err)
{
    *hosting = (struct hosting){.setup = *setup, .tree = RSYNC_SERVED_TREE};
    const char *tree = path_of(hosting, hosting->tree);
    real_dates_start(&setup->site->dates, real_clock_s, setup->site->now_s);
    hosting->identity = tls_identity_new(setup->web_hosts, setup->web_host_count, err);
    if (hosting->identity == NULL || !write_ca(hosting, err))
        return false;
    if (setup->site->corpus->has_valid_anchor && !offer_trust_anchors(hosting, tree, err))
        return false;
    return tree_write(tree, setup->published, err);
}

void hosting_free(struct hosting *hosting)
{
    tls_identity_free(hosting->identity);
    ARRAY_FREE(&hosting->anchor_modules);
    ARRAY_FREE(&hosting->retired);
    arena_free(&hosting->arena);
}

bool hosting_listen(const struct hosting *hosting, const struct listening *listening,
                    struct server_group *servers, struct error *err)
{
    const struct corpus *corpus = hosting->setup.site->corpus;
    for (size_t i = 0; i < listening->https_listener_count; i++) {
        const struct http_server_setup setup = {.loop = listening->loop,
                                                .listener = listening->https_listeners[i],
                                                .identity = hosting->identity,
                                                .site = hosting->setup.site,
                                                .visits = listening->visits,
                                                .most_connections =
                                                    listening->most_https_connections};
        if (!server_group_add_http(servers, &setup, err))
            return false;
    }
    for (size_t i = 0; i < corpus->hosts.count; i++) {
        if (listening->lacks_rsync != NULL && listening->lacks_rsync[i])
            continue;
        const struct location *host = &corpus->hosts.items[i];
        struct rsync_server *server = rsync_server_new(
            &(struct rsync_server_setup){
                .loop = listening->loop,
                .corpus = corpus,
                .host = host,
                .folder = hosting->setup.folder,
                .tree = hosting->tree,
                .visits = listening->visits,
                .most_connections = listening->most_rsync_connections,
                .extra_module = anchor_module_on(hosting, host),
                .listener = i == 0 ? listening->first_rsync_listener : NULL,
                .fault = listening->rsync_fault,
                .point = {listening->sound_rsync_bytes,
                          listening->rsync_fault.kind == FAULT_STALL ? STALL_MS : 0}},
            &listening->rsync_endpoints[i], err);
        if (server == NULL)
            return false;
        ARRAY_PUSH(&servers->rsync, server);
    }
    return true;
}

/* A daemon reads its configuration just after it starts, so it may have any tree from then on. */
static bool remove_unread_trees(struct hosting *hosting, int64_t busy_since_ns, struct error *err)
{
    size_t kept = 0;
    for (size_t i = 0; i < hosting->retired.count; i++) {
        const struct retired_tree tree = hosting->retired.items[i];
        if (tree.retired_ns >= busy_since_ns)
            hosting->retired.items[kept++] = tree;
        else if (!fs_remove_tree(path_of(hosting, tree.name), err))
            return false;
    }
    hosting->retired.count = kept;
    return true;
}

bool hosting_publish(struct hosting *hosting, const struct step *step,
                     const struct server_group *servers, struct error *err)
{
    int64_t busy_since_ns = INT64_MAX;
    for (size_t i = 0; i < servers->rsync.count; i++)
        busy_since_ns = MIN_OF(busy_since_ns, rsync_server_busy_since_ns(servers->rsync.items[i]));
    if (!remove_unread_trees(hosting, busy_since_ns, err))
        return false;
    const char *old_path = path_of(hosting, hosting->tree);
    if (busy_since_ns == INT64_MAX)
        return tree_update(old_path, step->changes, step->change_count, err);

    const char *name =
        arena_printf(&hosting->arena, RSYNC_SERVED_TREE "-%" PRIu64, ++hosting->tree_count);
    const char *path = path_of(hosting, name);
    if (!tree_link(old_path, path, err) ||
        !tree_update(path, step->changes, step->change_count, err))
        return false;
    for (size_t i = 0; i < servers->rsync.count; i++) {
        if (!rsync_server_move(servers->rsync.items[i], name, err))
            return false;
    }
    ARRAY_PUSH(&hosting->retired,
               ((struct retired_tree){hosting->tree, clock_ns(CLOCK_MONOTONIC)}));
    hosting->tree = name;
    return true;
}
