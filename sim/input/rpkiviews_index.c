#include "sim/input/rpkiviews_index.h"

#include <fnmatch.h>
#include <stdio.h>

#include "base/encoding.h"
#include "base/fs.h"
#include "base/text.h"
#include "base/utc.h"
#include "corpus/catalogue/uri.h"
#include "sim/input/rpkiviews.h"

#define MONTH_FOLDER "/[12][0-9][0-9][0-9]/[01][0-9]/"
#define SESSION_FOLDER "*-*-*-*-*"

struct tree_walk {
    struct tree_index *index;
    const char *real_root; /* so that "." still shows its month and host */
    struct buf place;
};

/* SERIAL, the separator, and SHA256.xml. */
static bool parse_name(struct span name, char separator, struct tree_file *file)
{
    return text_to_uint(span_take_until(&name, separator), &file->serial) &&
           hex_decode(span_take_until(&name, '.'), file->hash.bytes, DIGEST_BYTES) &&
           span_equal(name, SPAN("xml"));
}

static bool parse_notification_name(struct span name, struct tree_file *file)
{
    return span_equal(span_take_until(&name, '.'), SPAN("notification")) &&
           parse_name(name, '.', file);
}

struct tree_session *tree_index_session(struct tree_index *index, struct span repository,
                                        struct span name)
{
    SCOPED(buf_free) struct buf folder = {0};
    buf_printf(&folder, "%.*s/%.*s", SPAN_ARGS(repository), SPAN_ARGS(name));
    struct tree_session *session = map_get(&index->by_folder, buf_span(&folder));
    if (session != NULL)
        return session;
    session = arena_alloc(index->arena, 1, sizeof *session);
    *session = (struct tree_session){.repository = arena_text(index->arena, repository)};
    text_copy(session->position.session, sizeof session->position.session, name);
    map_put(&index->by_folder, span_of_text(arena_text(index->arena, buf_span(&folder))), session);
    ARRAY_PUSH(&index->sessions, session);
    return session;
}

/* What follows the last YYYY/MM/ of a path, or else all of it. It notes that month. */
static char *skip_month(struct tree_index *index, char *path)
{
    enum { MONTH_CHARACTERS = sizeof "/YYYY/MM/" - 1 };
    char *month = NULL;
    for (char *at = path; at != NULL; at = strchr(at + 1, '/')) {
        if (fnmatch(MONTH_FOLDER "*", at, 0) == 0)
            month = at;
    }
    if (month == NULL)
        return path;
    char date[sizeof "YYYY-MM-DD"];
    int64_t start_s = 0;
    (void)snprintf(date, sizeof date, "%.4s-%.2s-01", month + 1, month + strlen("/YYYY/"));
    if (utc_parse_iso(span_of_text(date), &start_s) &&
        (index->first_month_s == 0 || start_s < index->first_month_s))
        index->first_month_s = start_s;
    return month + MONTH_CHARACTERS;
}

/* NULL if the file is in no session's folder. */
static struct tree_session *session_of(struct tree_walk *walk, const struct fs_entry *entry)
{
    buf_clear(&walk->place);
    buf_printf(&walk->place, "%s/%s", walk->real_root, entry->relative);
    buf_text(&walk->place);
    char *folder = skip_month(walk->index, (char *)walk->place.data);
    char *slash = strrchr(folder, '/');
    if (slash == NULL)
        return NULL;
    *slash = '\0';
    const char *name = basename(folder);
    if (name == folder || fnmatch(SESSION_FOLDER, name, 0) != 0)
        return NULL;
    return tree_index_session(walk->index, span_of(folder, (size_t)(name - 1 - folder)),
                              span_of_text(name));
}

/* DATE TIME,MILLISECONDS INFO rrdp_tools.snapshot_rrdp URL serial=N session_id=UUID */
static bool take_log_line(struct tree_index *index, struct span line)
{
    struct sighting sighting;
    line = text_trim(line);
    if (!utc_parse_iso(span_take_until(&line, ','), &sighting.time_s))
        return false;
    span_take_until(&line, ' ');
    span_take_until(&line, ' ');
    if (!span_equal(span_take_until(&line, ' '), SPAN("rrdp_tools.snapshot_rrdp")))
        return false;
    const struct span url = span_take_until(&line, ' ');
    if (!span_equal(span_take_until(&line, '='), SPAN("serial")) ||
        !text_to_uint(span_take_until(&line, ' '), &sighting.serial) ||
        !span_equal(span_take_until(&line, '='), SPAN("session_id")))
        return false;
    struct tree_session *session = tree_index_session(index, uri_web_folder(url), line);
    ARRAY_PUSH(&session->sightings, sighting);
    return true;
}

static bool read_log(struct tree_index *index, const char *path, struct error *err)
{
    SCOPED(buf_free) struct buf text = {0};
    if (!fs_read(path, sink_into(&text), err))
        return false;
    bool is_log = false;
    for (struct span rest = buf_span(&text); rest.len > 0;) {
        for (struct span line = span_take_until(&rest, '\n'); line.len > 0;)
            is_log |= take_log_line(index, span_take_until(&line, '\r'));
    }
    if (!is_log)
        ARRAY_PUSH(&index->strays, arena_text(index->arena, span_of_text(path)));
    return true;
}

static bool add_file(void *context, const struct fs_entry *entry, struct error *err)
{
    struct tree_walk *walk = context;
    struct tree_index *index = walk->index;
    const char *name = basename(entry->path);
    if (S_ISDIR(entry->status->st_mode))
        return true;
    const bool is_regular = S_ISREG(entry->status->st_mode);
    if (is_regular && fnmatch("[12]???????.log", name, 0) == 0)
        return read_log(index, entry->path, err);
    struct tree_file file = {.path = arena_text(index->arena, span_of_text(entry->path)),
                             .bytes = (uint64_t)entry->status->st_size};
    struct tree_session *session = is_regular ? session_of(walk, entry) : NULL;
    if (session != NULL && parse_name(span_of_text(name), '-', &file))
        ARRAY_PUSH(&session->deltas, file);
    else if (session != NULL && parse_notification_name(span_of_text(name), &file))
        ARRAY_PUSH(&session->notifications, file);
    else
        ARRAY_PUSH(&index->strays, file.path);
    return true;
}

static int compare_files(const void *left, const void *right)
{
    const struct tree_file *a = left;
    const struct tree_file *b = right;
    return a->serial != b->serial ? ORDER_OF(a->serial, b->serial) : strcmp(a->path, b->path);
}

static int compare_sightings(const void *left, const void *right)
{
    const struct sighting *a = left;
    const struct sighting *b = right;
    return a->serial != b->serial ? ORDER_OF(a->serial, b->serial) : ORDER_OF(a->time_s, b->time_s);
}

bool tree_index_add(struct tree_index *index, const char *path, struct error *err)
{
    SCOPED_MEMORY char *real_root = realpath(path, NULL);
    if (real_root == NULL)
        return fail_errno(err, "%s", path);
    struct tree_walk walk = {.index = index, .real_root = real_root};
    const bool ok = fs_walk(path, add_file, &walk, err);
    buf_free(&walk.place);
    for (size_t i = 0; i < index->sessions.count; i++) {
        struct tree_session *session = index->sessions.items[i];
        ARRAY_SORT(&session->deltas, compare_files);
        ARRAY_SORT(&session->notifications, compare_files);
        ARRAY_SORT(&session->sightings, compare_sightings);
    }
    return ok;
}

static bool seek_delta(void *is_found, const struct fs_entry *entry, struct error *err)
{
    (void)err;
    const char *name = basename(entry->path);
    *(bool *)is_found =
        *entry->relative != '\0' && parse_name(span_of_text(name), '-', &(struct tree_file){0});
    /* A cache need not be searched to its end. */
    return !*(bool *)is_found && object_type_of(name) != OBJECT_MANIFEST;
}

bool rpkiviews_note(const char *path, struct input_plan *plan, struct error *err)
{
    (void)err;
    bool is_found = false;
    struct error ignored;
    if (!plan->needs_no_order)
        fs_walk(path, seek_delta, &is_found, &ignored);
    if (is_found)
        ARRAY_PUSH(&plan->trees, path);
    return true;
}

void tree_index_free(struct tree_index *index)
{
    for (size_t i = 0; i < index->sessions.count; i++) {
        ARRAY_FREE(&index->sessions.items[i]->deltas);
        ARRAY_FREE(&index->sessions.items[i]->notifications);
        ARRAY_FREE(&index->sessions.items[i]->sightings);
    }
    ARRAY_FREE(&index->sessions);
    ARRAY_FREE(&index->strays);
    map_free(&index->by_folder);
}
