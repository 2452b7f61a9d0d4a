#include "sim/tools/export.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "base/fs.h"
#include "corpus/catalogue/tree.h"
#include "corpus/history/expected_ccr.h"
#include "sim/sync/origin.h"
#include "sim/tools/export_archive.h"

#define STAGING ".rpkisim-unfinished"

struct export_job {
    const char *folder;
    struct origin origin;
    struct arena paths;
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
                "www, " EXPORT_ARCHIVE ", " WEB_TALS ", " WEB_TAL " and " EXPORT_CCR,
                folder);
}

static bool write_resource(void *context, const char *web_path, struct error *err)
{
    struct export_job *export = context;
    struct resource resource;
    SCOPED(buf_free) struct buf text = {0};
    buf_printf(&text, "%s/" STAGING "/www%s", export->folder, web_path);
    const char *path = buf_text(&text);
    if (!site_find(&export->origin.site, web_path, &resource, err))
        return false;
    if (resource.body == NULL)
        return fail(err, "nothing is published at %s", web_path);
    const bool ok =
        fs_write_stream(path, resource.body, err) && fs_set_mtime(path, resource.modified_s, err);
    stream_close(resource.body);
    return ok;
}

static const char *path_in(struct export_job *export, const char *subfolder, const char *name)
{
    return arena_printf(&export->paths, "%s/%s%s", export->folder, subfolder, name);
}

static bool write_ccr(struct export_job *export, struct error *err)
{
    SCOPED(ccr_free) struct ccr ccr = {0};
    SCOPED(buf_free) struct buf bytes = {0};
    if (!expected_ccr(&export->origin.listing, &ccr, err))
        return false;
    ccr_encode(&bytes, &ccr);
    return fs_write(path_in(export, STAGING "/", EXPORT_CCR), buf_span(&bytes), err);
}

static bool write_tal(struct export_job *export, struct error *err)
{
    const struct corpus *corpus = export->origin.corpus;
    if (corpus->trust_anchors.count == 0)
        return true;
    if (!web_write_tals(path_in(export, STAGING "/", WEB_TALS), corpus, err))
        return false;
    SCOPED(buf_free) struct buf tal = {0};
    return web_add_tal(&tal, corpus, 0, err) &&
           fs_write(path_in(export, STAGING "/", WEB_TAL), buf_span(&tal), err);
}

static bool write_staged(struct export_job *export, struct error *err)
{
    struct origin *origin = &export->origin;
    if (!tree_write(path_in(export, STAGING "/", "cache"), listing_files(&origin->listing), err))
        return false;
    if (!site_list(&origin->site, (struct path_visitor){write_resource, export}, err))
        return false;
    if (!tree_stamp_folders(path_in(export, STAGING "/", "www"), err))
        return false;
    return write_ccr(export, err) && write_tal(export, err);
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
static bool move_into_place(struct export_job *export, struct error *err)
{
    static const char *const parts[] = {"cache", "www",    EXPORT_ARCHIVE,
                                        WEB_TAL, WEB_TALS, EXPORT_CCR};
    struct move moves[2 * COUNT_OF(parts)];
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const char *staged = path_in(export, STAGING "/", parts[i]);
        const char *old = path_in(export, STAGING "/old-", parts[i]);
        const char *place = path_in(export, "", parts[i]);

        moves[i] = (struct move){.from = place, .to = old};
        moves[COUNT_OF(moves) - 1 - i] = (struct move){.from = staged, .to = place};
    }
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(moves); i++) {
        moves[i].is_done = rename(moves[i].from, moves[i].to) == 0;
        /* A part may be absent: there was no earlier export, or this one has no such part. */
        ok = moves[i].is_done || errno == ENOENT ||
             fail_errno(err, "cannot move %s to %s", moves[i].from, moves[i].to);
    }
    for (size_t i = COUNT_OF(moves); !ok && i-- > 0;) {
        if (moves[i].is_done && rename(moves[i].to, moves[i].from) != 0)
            break;
    }
    return ok;
}

static bool start(struct export_job *export, struct error *err)
{
    return fs_remove_tree(path_in(export, "", STAGING), err);
}

static bool finish(struct export_job *export, bool is_staged, struct error *err)
{
    struct error ignored;
    bool ok = is_staged && move_into_place(export, err);
    ok = fs_remove_tree(path_in(export, "", STAGING), ok ? err : &ignored) && ok;
    origin_free(&export->origin);
    arena_free(&export->paths);
    return ok;
}

bool export_write(const char *folder, struct corpus *corpus, const struct step *last,
                  const struct parameters *parameters, struct error *err)
{
    struct export_job export = {.folder = folder};
    bool ok =
        start(&export, err) && origin_open(&export.origin, corpus, NULL, parameters, NULL, err);
    for (uint32_t depth = 1; ok && depth <= last->depth; depth++)
        ok = origin_advance(&export.origin, step_at_depth(last, depth), err);
    return finish(&export, ok && write_staged(&export, err), err);
}

bool export_write_timeline(const char *folder, const struct corpus *corpus, const struct step *last,
                           const struct workload *workload, struct error *err)
{
    struct export_job export = {.folder = folder};
    SCOPED(listing_free) struct listing first = {0};
    listing_seek(&first, corpus->baseline);
    const bool is_staged =
        start(&export, err) &&
        tree_write(path_in(&export, STAGING "/", "cache"), listing_files(&first), err) &&
        export_archive(path_in(&export, STAGING "/", EXPORT_ARCHIVE), corpus, last, workload, err);
    return finish(&export, is_staged, err);
}
