#include "sim/input/rpkispool.h"

#include <fnmatch.h>

#include "base/encoding.h"
#include "corpus/catalogue/uri.h"

bool rpkispool_is_object(const char *name)
{
    enum { HASH_CHARACTERS = 43, FOLDER_CHARACTERS = sizeof "static/xx/yy/" - 1 };
    const char *hash = basename(name);
    return strlen(hash) == HASH_CHARACTERS && hash - name >= FOLDER_CHARACTERS &&
           span_starts_with(span_of_text(hash - FOLDER_CHARACTERS), SPAN("static/"));
}

struct spool_reading {
    const struct input_sink *sink;
};

/* The other members are the validators' CCRs, logs and metrics. */
static bool take_member(void *context, const struct member *member, struct error *err)
{
    const struct input_sink *sink = ((struct spool_reading *)context)->sink;
    struct span bytes;
    struct digest named;
    input_count_file(sink);
    if (!rpkispool_is_object(member->name) || member->same_as != NULL)
        return true;
    if (!member_read(member, &bytes, err))
        return false;
    const struct digest hash = digest_of(bytes);
    if (!base64url_decode(span_of_text(basename(member->name)), named.bytes, DIGEST_BYTES) ||
        !digest_equal(&hash, &named))
        return fail(err, "%s is damaged: it does not have the hash in its name", member->name);
    return sink->take_spooled(sink->context, bytes, err);
}

static bool read_rpkispool(const struct input_part *part, const struct input_sink *sink,
                           struct error *err)
{
    const struct input_event *event = &part->event;
    struct spool_reading self = {sink};
    enum source_form form;
    if (!source_form_of(event->path, &form, err))
        return false;
    if (form == SOURCE_ARCHIVE && !source_check_whole(event->path, err))
        return false;
    const bool ok =
        sink->begin(sink->context, event, err) &&
        members_walk(event->path, form, (struct member_visitor){take_member, &self}, err) &&
        sink->end(sink->context, event, err);
    return ok || fail_in(err, "%s", event->path);
}

struct spool_search {
    bool is_spool;
    ARRAY(const char *) archives;
    struct arena *arena;
};

/* Fails, to end the walk, at the first object or RRDP file. */
static bool look_at(void *context, const struct member *member, struct error *err)
{
    struct spool_search *search = context;
    const char *name = basename(member->name);
    if (member->path != NULL && (fnmatch("[!.]*-initstate.tar.zst", name, 0) == 0 ||
                                 fnmatch("[!.]*-rpkispool.tar.zst", name, 0) == 0))
        ARRAY_PUSH(&search->archives, arena_text(search->arena, span_of_text(member->path)));
    search->is_spool = rpkispool_is_object(member->name);
    if (search->is_spool || name_has_rpki_extension(span_of_text(name)) ||
        strstr(name, ".xml") != NULL)
        return fail(err, "that is enough to tell");
    return true;
}

/* By date, and an initstate before its rpkispool. */
static int compare_archives(const void *left, const void *right)
{
    return strcmp(basename(*(const char *const *)left), basename(*(const char *const *)right));
}

bool rpkispool_list(const char *path, struct input_plan *plan, struct error *err)
{
    struct spool_search search = {.arena = &plan->arena};
    struct error ignored; /* reading will tell of any damage */
    enum source_form form;
    if (plan->needs_no_order || !source_form_of(path, &form, &ignored) || form == SOURCE_XML ||
        form == SOURCE_CCR || form == SOURCE_OTHER)
        return true;
    if (!members_walk(path, form, (struct member_visitor){look_at, &search}, &ignored))
        search.archives.count = 0;
    plan->has_rpkispool |= search.is_spool;
    if (search.is_spool)
        ARRAY_PUSH(plan, ((struct input_part){.event = {.kind = INPUT_SPOOL, .path = path},
                                              .read = read_rpkispool}));
    ARRAY_SORT(&search.archives, compare_archives);
    bool ok = true;
    for (size_t i = 0; ok && i < search.archives.count; i++)
        ok = input_list(search.archives.items[i], plan, err);
    ARRAY_FREE(&search.archives);
    return ok;
}
