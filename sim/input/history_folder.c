#include "sim/input/history_folder.h"

#include "base/fs.h"
#include "base/text.h"
#include "protocols/rrdp/xml.h"

struct rrdp_file {
    const char *path;
    struct rrdp_header header;
    struct arena *arena; /* keeps the header's digits */
};

struct rrdp_search {
    struct arena *arena;
    bool is_cache;
    const char *unreadable; /* the first file that is only named as XML */
    ARRAY(struct rrdp_file) files;
};

static bool take_header(void *context, const struct rrdp_header *header, struct error *err)
{
    struct rrdp_file *file = context;
    file->header = *header;
    file->header.serial_digits.data =
        (const uint8_t *)arena_text(file->arena, header->serial_digits);
    return fail(err, "the header is enough");
}

static bool visit(void *context, const struct fs_entry *entry, struct error *err)
{
    enum { PEEK_BYTES = 1024 };
    (void)err;
    struct rrdp_search *search = context;
    const enum object_type type = object_type_of(entry->path);
    const char *slash = strrchr(entry->path, '/');
    if (!S_ISREG(entry->status->st_mode) || (slash != NULL && slash[1] == '.'))
        return true;
    search->is_cache = type == OBJECT_MANIFEST;
    if (type != OBJECT_OTHER)
        return !search->is_cache;
    SCOPED(buf_free) struct buf start = {0};
    struct error ignored;
    struct rrdp_file file = {.header.kind = RRDP_KIND_COUNT, .arena = search->arena};
    if (fs_peek_plain(entry->path, PEEK_BYTES, &start, &ignored) &&
        rrdp_looks_like_xml(buf_span(&start)))
        rrdp_parse_file(entry->path, (struct rrdp_handler){take_header, NULL, &file}, &ignored);
    if (file.header.kind == RRDP_KIND_COUNT && search->unreadable == NULL &&
        (text_ends_with(entry->path, ".xml") || text_ends_with(entry->path, ".xml.gz")))
        search->unreadable = arena_text(search->arena, span_of_text(entry->path));
    if (file.header.kind == RRDP_SNAPSHOT || file.header.kind == RRDP_DELTA) {
        file.path = arena_text(search->arena, span_of_text(entry->path));
        ARRAY_PUSH(&search->files, file);
    }
    return true;
}

static int compare_serials(const struct rrdp_file *a, const struct rrdp_file *b)
{
    return text_compare_numbers(a->header.serial_digits, b->header.serial_digits);
}

/* By serial, and a delta before the snapshot that it leads to. */
static int compare_files(const void *left, const void *right)
{
    const struct rrdp_file *a = left;
    const struct rrdp_file *b = right;
    if (compare_serials(a, b) != 0)
        return compare_serials(a, b);
    return a->header.kind != b->header.kind ? ORDER_OF(b->header.kind, a->header.kind)
                                            : strcmp(a->path, b->path);
}

static bool add_states(const struct rrdp_search *search, struct input_plan *plan, struct error *err)
{
    if (search->unreadable != NULL)
        return fail(err, "%s does not start as an RRDP file; mend or remove it",
                    search->unreadable);
    const struct rrdp_file *files = search->files.items;
    const struct rrdp_file *last = NULL;
    const struct rrdp_file *stranded = NULL;
    uint64_t early_deltas = 0;
    bool has_snapshot = false;
    for (size_t i = 0; i < search->files.count; i++)
        has_snapshot |= files[i].header.kind == RRDP_SNAPSHOT;
    for (size_t i = 0; i < search->files.count; i++) {
        const struct rrdp_position *position = &files[i].header.position;
        const bool is_delta = files[i].header.kind == RRDP_DELTA;
        if (strcmp(position->session, files[0].header.position.session) != 0)
            return fail(
                err, "%s and %s are of two RRDP sessions; give --from a folder for each, in order",
                files[0].path, files[i].path);
        if (is_delta && last == NULL && has_snapshot) {
            early_deltas++;
        } else if (is_delta && last != NULL &&
                   position->serial - last->header.position.serial > 1) {
            stranded = stranded != NULL ? stranded : &files[i];
        } else if (last == NULL || compare_serials(&files[i], last) > 0) {
            last = &files[i];
            stranded = NULL;
            const struct input_event event = {.kind = is_delta ? INPUT_DELTA : INPUT_STATE,
                                              .path = last->path,
                                              .position = *position};
            ARRAY_PUSH(plan, ((struct input_part){.event = event, .read = input_read_rrdp}));
        }
    }
    if (stranded != NULL)
        return fail(err, "the serial after %.*s is missing, so %s cannot be applied",
                    SPAN_ARGS(last->header.serial_digits), stranded->path);
    if (early_deltas > 0)
        ARRAY_PUSH(&plan->warnings, "deltas up to the serial of the first snapshot are left out");
    return true;
}

bool history_folder_list(const char *path, struct input_plan *plan, struct error *err)
{
    struct rrdp_search search = {.arena = &plan->arena};
    struct stat status;
    if (plan->needs_no_order || stat(path, &status) != 0)
        return true;
    bool ok = fs_walk(path, visit, &search, err) || search.is_cache;
    ARRAY_SORT(&search.files, compare_files);
    if (ok && !search.is_cache && search.files.count > 0 &&
        (S_ISDIR(status.st_mode) || search.files.items[0].header.kind == RRDP_DELTA))
        ok = add_states(&search, plan, err) || fail_in(err, "%s", path);
    ARRAY_FREE(&search.files);
    return ok;
}
