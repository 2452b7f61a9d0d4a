#include "sim/tools/export.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "base/fs.h"
#include "corpus/history/expected_ccr.h"
#include "corpus/catalogue/tree.h"
#include "sim/sync/origin.h"

#define STAGING ".rpkisim-unfinished"

struct export
{
    const char *folder;
    struct origin origin;
    struct arena paths;
    struct buf path;
};

bool export_prepare(const char *folder, bool force, struct error *err)
{
    if (!fs_make_folders(folder, err))
        return false;
    if (access(folder, W_OK | X_OK) != 0)
        return fail_errno(err, "cannot write to %s", folder);
    return force || fs_is_vacant(folder) ||
           fail(err,
                "%s is not empty; choose another folder, or add --force to replace its cache, "
                "www, " WEB_TAL " and " EXPORT_CCR,
                folder);
}

static bool write_resource(void *context, const char *web_path, struct error *err)
{
    struct export *export = context;
    struct resource resource;
    buf_clear(&export->path);
    buf_printf(&export->path, "%s/" STAGING "/www%s", export->folder, web_path);
    const char *path = buf_text(&export->path);
    if (!buf_check(&export->path, err) ||
        !site_find(&export->origin.site, web_path, &resource, err))
        return false;
    const bool ok = (resource.body != NULL || fail(err, "nothing is published at %s", web_path)) &&
                    fs_write_stream(path, resource.body, err) &&
                    fs_set_mtime(path, resource.modified_s, err);
    stream_close(resource.body);
    return ok;
}

/* NULL when memory runs out. */
static const char *path_in(struct export *export, const char *subfolder, const char *name)
{
    return arena_printf(&export->paths, "%s/%s%s", export->folder, subfolder, name);
}

static bool write_ccr(struct export *export, struct error *err)
{
    const char *path = path_in(export, STAGING "/", EXPORT_CCR);
    struct ccr ccr = {0};
    struct buf bytes = {0};
    const bool ok =
        (path != NULL || fail_memory(err)) && expected_ccr(&export->origin.listing, &ccr, err);
    ccr_encode(&bytes, &ccr);
    const bool is_written = ok && buf_check(&bytes, err) && fs_write(path, buf_span(&bytes), err);
    buf_free(&bytes);
    ccr_free(&ccr);
    return is_written;
}

static bool write_staged(struct export *export, struct error *err)
{
    const struct corpus *corpus = export->origin.corpus;
    const char *cache = path_in(export, STAGING "/", "cache");
    const char *www = path_in(export, STAGING "/", "www");
    const char *tal_path = path_in(export, STAGING "/", WEB_TAL);
    struct buf tal = {0};
    const bool ok =
        ((cache != NULL && www != NULL && tal_path != NULL) || fail_memory(err)) &&
        tree_write(cache, listing_files(&export->origin.listing), err) &&
        site_list(&export->origin.site, (struct path_visitor){write_resource, export}, err) &&
        tree_stamp_folders(www, err) && write_ccr(export, err) &&
        (corpus->trust_anchor == NULL ||
         (web_add_tal(&tal, corpus, err) && fs_write(tal_path, buf_span(&tal), err)));
    buf_free(&tal);
    return ok;
}

struct move {
    const char *from;
    const char *to;
    bool is_done;
};

/*
 * All old parts leave before a new one comes, so that the two never mix. The cache leaves first and
 * comes last, so a folder that has one is whole. A failure puts the old parts back.
 */
static bool move_into_place(struct export *export, struct error *err)
{
    static const char *const parts[] = {"cache", "www", WEB_TAL, EXPORT_CCR};
    struct move moves[2 * COUNT_OF(parts)];
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const char *staged = path_in(export, STAGING "/", parts[i]);
        const char *old = path_in(export, STAGING "/old-", parts[i]);
        const char *place = path_in(export, "", parts[i]);
        if (staged == NULL || old == NULL || place == NULL)
            return fail_memory(err);
        moves[i] = (struct move){.from = place, .to = old};
        moves[COUNT_OF(moves) - 1 - i] = (struct move){.from = staged, .to = place};
    }
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(moves); i++) {
        moves[i].is_done = rename(moves[i].from, moves[i].to) == 0;
        /* A part may be absent: there was no earlier export, or this one has no trust anchor. */
        ok = moves[i].is_done || errno == ENOENT ||
             fail_errno(err, "cannot move %s to %s", moves[i].from, moves[i].to);
    }
    for (size_t i = COUNT_OF(moves); !ok && i-- > 0;) {
        if (moves[i].is_done && rename(moves[i].to, moves[i].from) != 0)
            break;
    }
    return ok;
}

bool export_write(const char *folder, struct corpus *corpus, const struct step *last,
                  const struct erik_parameters *erik, struct error *err)
{
    struct export export = {.folder = folder};
    const char *staging = path_in(&export, "", STAGING);
    if (staging == NULL)
        return fail_memory(err);
    bool ok =
        fs_remove_tree(staging, err) && origin_open(&export.origin, corpus, NULL, erik, NULL, err);
    for (uint32_t depth = 1; ok && depth <= last->depth; depth++)
        ok = origin_advance(&export.origin, step_at_depth(last, depth), err);
    ok = ok && write_staged(&export, err) && move_into_place(&export, err);

    struct error ignored;
    ok = fs_remove_tree(staging, ok ? err : &ignored) && ok;
    origin_free(&export.origin);
    buf_free(&export.path);
    arena_free(&export.paths);
    return ok;
}
