#include "sim/input/input.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/fs.h"
#include "base/gzip.h"
#include "base/text.h"
#include "corpus/format/parse.h"
#include "sim/input/concurrent.h"
#include "sim/input/history_folder.h"
#include "sim/input/moments.h"
#include "sim/input/routinator.h"
#include "sim/input/rpkispool.h"
#include "sim/input/validator_cache.h"

enum { FILES_PER_REPORT = 5000 };

void input_count_file(const struct input_sink *sink)
{
    struct input_progress *progress = sink->progress;
    if (progress != NULL && progress->show != NULL && ++progress->files % FILES_PER_REPORT == 0)
        progress->show(progress);
}

void input_progress_end(struct input_progress *progress)
{
    if (progress->show != NULL && progress->files >= FILES_PER_REPORT)
        progress->show(NULL);
}

struct rrdp_reading {
    const struct input_sink *sink;
    struct input_event event;
    bool has_begun; /* which a notification never does */
};

static bool take_header(void *context, const struct rrdp_header *header, struct error *err)
{
    struct rrdp_reading *self = context;
    const struct input_sink *sink = self->sink;
    if (header->kind == RRDP_NOTIFICATION)
        return sink->take_cached != NULL ||
               fail(err,
                    "this is an RRDP notification, and only a snapshot holds a whole repository");
    self->has_begun = true;
    self->event.kind = header->kind == RRDP_DELTA ? INPUT_DELTA : INPUT_STATE;
    self->event.position = header->position;
    return sink->begin(sink->context, &self->event, err);
}

static bool take_item(void *context, const struct rrdp_item *item, struct error *err)
{
    const struct rrdp_reading *self = context;
    input_count_file(self->sink);
    return !self->has_begun || self->sink->take(self->sink->context, item, NULL, err);
}

static bool end_rrdp(const struct rrdp_reading *self, struct error *err)
{
    return !self->has_begun || self->sink->end(self->sink->context, &self->event, err);
}

bool input_read_rrdp(const struct input_part *part, const struct input_sink *sink,
                     struct error *err)
{
    const char *path = part->event.path;
    struct rrdp_reading self = {.sink = sink, .event = part->event};
    if (!rrdp_parse_file(path, (struct rrdp_handler){take_header, take_item, &self}, err))
        return source_blame_damage(path, err);
    return end_rrdp(&self, err) || fail_in(err, "%s", path);
}

static bool parse_rrdp(const struct input_sink *sink, struct span xml, struct error *err)
{
    struct rrdp_reading self = {.sink = sink};
    struct rrdp_parser *parser =
        rrdp_parser_new((struct rrdp_handler){take_header, take_item, &self});
    const bool ok = rrdp_parser_feed(parser, xml, err) && rrdp_parser_finish(parser, err);
    rrdp_parser_free(parser);
    return ok && end_rrdp(&self, err);
}

/* One folder or tar. */
struct input_walk {
    const struct input_sink *sink;
    bool is_spool;
    uint64_t used; /* members */
};

static bool read_path(const struct input_part *part, const struct input_sink *sink,
                      struct error *err);

/* Any other file may be a stray, but to pass over one of these would hide damage. */
static bool is_named_as_input(const char *name)
{
    static const char *const endings[] = {".xml", ".xml.gz", ".ccr", ".ccr.gz", ".zst"};
    bool is_named = false;
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        is_named |= text_ends_with(name, endings[i]);
    return is_named;
}

static bool read_ccr(const struct input_sink *sink, const char *path, struct error *err)
{
    SCOPED(ccr_free) struct ccr ccr = {0};
    if (!ccr_read(path, &ccr, err))
        return false;
    sink->take_ccr(sink->context, &ccr);
    return true;
}

bool input_parse(const struct input_sink *sink, struct span bytes, struct error *err)
{
    if (!ccr_has_magic(bytes) && !gzip_has_magic(bytes))
        return parse_rrdp(sink, bytes, err);
    SCOPED(ccr_free) struct ccr ccr = {0};
    if (!ccr_parse(bytes, &ccr, err))
        return false;
    sink->take_ccr(sink->context, &ccr);
    return true;
}

/* A member of a tar cannot be opened by its path, so it is read whole. */
static bool read_packed_input(struct input_walk *walk, const struct member *member,
                              struct error *err)
{
    struct span bytes;
    if (!member_read(member, &bytes, err))
        return false;
    walk->used++;
    return input_parse(walk->sink, bytes, err) || fail_in(err, "%s", member->name);
}

static bool read_other_member(struct input_walk *walk, const struct member *member,
                              struct error *err)
{
    const bool is_named = is_named_as_input(member->name);
    /* An rpkispool's CCRs are nearly all of its bytes, and add nothing to its manifests. */
    if (walk->is_spool && text_ends_with(member->name, ".ccr"))
        return true;
    if (member->path == NULL)
        return !is_named || read_packed_input(walk, member, err);
    enum source_form form;
    if (!source_form_of(member->path, &form, err))
        return false;
    if ((form == SOURCE_OTHER || text_ends_with(member->name, ".html")) && !is_named)
        return true;
    walk->used++;
    const struct input_part part = {.event.path = member->path};
    return read_path(&part, walk->sink, err);
}

static bool read_member(void *context, const struct member *member, struct error *err)
{
    struct input_walk *walk = context;
    const enum object_type type = object_type_of(member->name);
    const bool is_spooled = rpkispool_is_object(member->name);
    struct span bytes;
    input_count_file(walk->sink);
    /* A hard link repeats another member, and hidden files are left by unfinished transfers. */
    if (*member->name == '\0' || member->same_as != NULL || *basename(member->name) == '.' ||
        type == OBJECT_CRL || type == OBJECT_CERTIFICATE)
        return true;
    if (type == OBJECT_OTHER && !is_spooled)
        return read_other_member(walk, member, err);
    walk->used++;
    walk->is_spool |= is_spooled;
    if (!member_read(member, &bytes, err))
        return false;
    if (type == OBJECT_MANIFEST && sniff_object_type(bytes) != type &&
        !routinator_refuse_store(member->path != NULL ? member->path : member->name, err))
        return false;
    if (is_spooled)
        return walk->sink->take_spooled(walk->sink->context, bytes, err);
    return walk->sink->take_cached(walk->sink->context, type, bytes, err);
}

static bool read_members(const struct input_sink *sink, const char *path, enum source_form form,
                         struct error *err)
{
    struct input_walk walk = {.sink = sink};
    if (!members_walk(path, form, (struct member_visitor){read_member, &walk}, err))
        return false;
    return walk.used > 0 || fail(err, "it holds no manifests, ROAs, RRDP files or CCRs");
}

static bool read_cache(const struct input_sink *sink, struct input_event event,
                       enum source_form form, struct error *err)
{
    if (!sink->begin(sink->context, &event, err))
        return false;
    const bool ok = sink->take_cached != NULL
                        ? read_members(sink, event.path, form, err)
                        : validator_cache_read(sink, event.path, form, &event.omissions, err);
    return ok && sink->end(sink->context, &event, err);
}

static bool refuse(const struct input_sink *sink, const char *path, struct error *err)
{
    struct stat status;
    if (sink->take_cached == NULL)
        return fail(err, "%s: not a cache folder, a tar of one, or an RRDP snapshot", path);
    if (stat(path, &status) == 0 && status.st_size == 0)
        return fail(err, "%s: the file is empty", path);
    return fail(err,
                "%s: not a cache, an RRDP snapshot or delta, a CCR or an rpkispool, nor a log in "
                "the combined format (with the User-Agent), CloudFront's or rsyncd's",
                path);
}

static bool read_path(const struct input_part *part, const struct input_sink *sink,
                      struct error *err)
{
    const char *path = part->event.path;
    enum source_form form;
    if (!source_form_of(path, &form, err))
        return false;
    if (form == SOURCE_XML)
        return input_read_rrdp(part, sink, err);
    if (form == SOURCE_CCR && sink->take_ccr != NULL)
        return read_ccr(sink, path, err);
    if (form == SOURCE_CCR || form == SOURCE_OTHER)
        return refuse(sink, path, err);
    if (form == SOURCE_ARCHIVE && !source_check_whole(path, err))
        return false;
    return read_cache(sink, part->event, form, err) || fail_in(err, "%s", path);
}

static bool list_whole(const char *path, struct input_plan *plan, struct error *err)
{
    (void)err;
    ARRAY_PUSH(plan, ((struct input_part){.event.path = path, .read = read_path}));
    return true;
}

/* Each adds a path's parts, or its tree, unless it is of another kind. The path outlasts them. */
static bool (*const READERS[])(const char *path, struct input_plan *plan, struct error *err) = {
    rpkiviews_note,
    rpkispool_list,
    history_folder_list,
    list_whole,
};

bool input_list(const char *path, struct input_plan *plan, struct error *err)
{
    const size_t before = plan->count + plan->trees.count;
    path = arena_text(&plan->arena, span_of_text(path));
    for (size_t i = 0; i < COUNT_OF(READERS) && plan->count + plan->trees.count == before; i++) {
        if (!READERS[i](path, plan, err))
            return false;
    }
    return true;
}

bool input_finish(struct input_plan *plan, const struct input_choice *choice, struct error *err)
{
    moments_join(plan);
    if (plan->trees.count > 0)
        return rpkiviews_list(choice, plan, err);
    return concurrent_merge(choice, plan, err);
}

void input_warn(struct input_plan *plan, const char *format, ...)
{
    struct error warning;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(warning.message, sizeof warning.message, format, arguments);
    va_end(arguments);
    ARRAY_PUSH(&plan->warnings, arena_text(&plan->arena, span_of_text(warning.message)));
}

void input_plan_free(struct input_plan *plan)
{
    ARRAY_FREE(plan);
    ARRAY_FREE(&plan->trees);
    ARRAY_FREE(&plan->warnings);
    arena_free(&plan->arena);
}
