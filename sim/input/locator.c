#include "sim/input/locator.h"

#include "base/text.h"
#include "corpus/catalogue/uri.h"

struct mirror_root {
    struct span uri;
    struct span rival; /* another URI that a manifest claims for the folder; often empty */
};

/* Without the slash before it, which stays in `path`. A slash after it is included. */
static struct span last_segment(struct span path)
{
    size_t start = path.len - (path.len > 0);
    while (start > 0 && path.data[start - 1] != '/')
        start--;
    return span_of(path.data + start, path.len - start);
}

/* What follows the next slash; NULL if there is none. */
static const char *next_segment(const char *name)
{
    const char *slash = strchr(name, '/');
    return slash != NULL ? slash + 1 : NULL;
}

/* The first two folders of a name; empty if it has fewer. */
static struct span module_of(const char *name)
{
    const char *module = next_segment(name);
    const char *rest = module != NULL ? next_segment(module) : NULL;
    return span_of(name, rest != NULL ? (size_t)(rest - name) : 0);
}

static void add_mirror(struct locator *locator, struct span folder, struct span uri)
{
    struct mirror_root *root = map_get(&locator->mirrors, folder);
    if (root == NULL)
        map_put(&locator->mirrors, folder,
                arena_copy(&locator->arena, &(struct mirror_root){.uri = uri}, 1, sizeof *root));
    else if (!span_equal(root->uri, uri))
        root->rival = uri;
}

/* A folder may spell a host in any case, and with rsync's own port. Both names end in a slash. */
static bool is_same_host(struct span folder, struct span normal)
{
    const struct span start = span_take(&folder, normal.len - 1);
    return text_equal_fold(start, span_of(normal.data, normal.len - 1)) &&
           (span_equal(folder, SPAN("/")) || span_equal(folder, SPAN(":873/")));
}

void locator_learn(struct locator *locator, const char *name, const char *uri)
{
    struct error ignored;
    if (!uri_check_file(span_of_text(uri), &ignored))
        return;
    struct span folder = span_of_text(name);
    struct span stated = span_of_text(uri_cache_path(uri));
    while (folder.len > 0 && stated.len > 0) {
        const struct span ours = last_segment(folder);
        const struct span theirs = last_segment(stated);
        const bool is_host = theirs.len == stated.len;
        if (!(is_host ? is_same_host(ours, theirs) : span_equal(ours, theirs)))
            break;
        folder.len -= ours.len;
        stated.len -= theirs.len;
    }
    if (stated.len == 0) {
        map_put(&locator->trees, folder, name);
        map_put(&locator->modules, module_of(name + folder.len), name);
        return;
    }
    /* A manifest under another name says nothing of its folder. */
    if (name[folder.len] != '\0')
        add_mirror(locator, folder, span_of(uri, strlen(RSYNC_SCHEME) + stated.len));
}

/* The part of a name from its host on; NULL if it is in no tree. */
static const char *find_host(const struct locator *locator, const char *name)
{
    const char *in_tree = locator->trees.count == 0 ? name : NULL;
    const char *at_module = NULL;
    bool is_download = false;
    for (const char *at = name; at != NULL; at = next_segment(at)) {
        if (map_get(&locator->trees, span_of(name, (size_t)(at - name))) != NULL)
            in_tree = at;
        if (!is_download && map_get(&locator->modules, module_of(at)) != NULL)
            at_module = at;
        /* FORT and Routinator keep the trust anchors that came over HTTPS under this name. */
        is_download = strncmp(at, "https/", 6) == 0;
    }
    /* A tree without a manifest, as rpki-client leaves under .rrdp, shows by its module. */
    if (at_module != NULL &&
        (in_tree == NULL || map_get(&locator->modules, module_of(in_tree)) == NULL))
        return at_module;
    /* rpki-client keeps trust anchors in ta/, which is no host. */
    return in_tree != NULL && strncmp(in_tree, "ta/", 3) != 0 ? in_tree : NULL;
}

/* The outermost mirror counts, so that a misplaced manifest within it moves nothing. */
static bool find_in_mirror(const struct locator *locator, const char *name, struct buf *uri,
                           struct error *err)
{
    for (const char *at = name; at != NULL; at = next_segment(at)) {
        const struct span folder = span_of(name, (size_t)(at - name));
        const struct mirror_root *root = map_get(&locator->mirrors, folder);
        if (root == NULL)
            continue;
        if (root->rival.len > 0)
            return fail(err,
                        "by its manifests, ./%.*s is both %.*s and %.*s; lay the files out as "
                        "HOST/MODULE/",
                        SPAN_ARGS(folder), SPAN_ARGS(root->uri), SPAN_ARGS(root->rival));
        buf_printf(uri, "%.*s%s", SPAN_ARGS(root->uri), at);
        break;
    }
    return true;
}

bool locator_find(const struct locator *locator, const char *name, struct buf *uri,
                  struct error *err)
{
    SCOPED(buf_free) struct buf as_found = {0};
    buf_clear(uri);
    if (locator->trees.count > 0 || locator->mirrors.count == 0) {
        const char *host = find_host(locator, name);
        if (host != NULL)
            buf_printf(&as_found, RSYNC_SCHEME "%s", host);
    } else if (!find_in_mirror(locator, name, &as_found, err)) {
        return false;
    }
    uri_add_normal(uri, buf_span(&as_found));
    struct error ignored;
    if (!uri_check_file(buf_span(uri), &ignored))
        buf_clear(uri);
    return true;
}

void locator_free(struct locator *locator)
{
    map_free(&locator->trees);
    map_free(&locator->modules);
    map_free(&locator->mirrors);
    arena_free(&locator->arena);
}
