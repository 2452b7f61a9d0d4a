#include "sim/input/input.h"

#include "base/fs.h"
#include "base/gzip.h"
#include "base/text.h"
#include "corpus/catalogue/uri.h"
#include "corpus/format/parse.h"
#include "sim/input/members.h"
#include "sim/input/routinator.h"
#include "sim/input/source.h"

/* A snapshot is a cache, a delta says what changed, and a notification is passed over. */
struct rrdp_reading {
    const struct input_sink *sink;
    enum rrdp_kind begun; /* RRDP_NOTIFICATION while nothing has */
    struct rrdp_position position;
};

static bool take_header(void *context, const struct rrdp_header *header, struct error *err)
{
    (void)err;
    struct rrdp_reading *self = context;
    const struct input_sink *sink = self->sink;
    if (header->kind == RRDP_DELTA && !sink->begin_delta(sink->context, &header->position))
        return true;
    if (header->kind == RRDP_SNAPSHOT)
        sink->begin_cache(sink->context);
    self->begun = header->kind;
    self->position = header->position;
    return true;
}

static bool take_item(void *context, const struct rrdp_item *item, struct error *err)
{
    const struct rrdp_reading *self = context;
    const struct input_sink *sink = self->sink;
    if (self->begun == RRDP_SNAPSHOT)
        return sink->take_cached(sink->context, object_type_of(item->uri), item->content, err);
    if (self->begun == RRDP_DELTA)
        return uri_check_file(span_of_text(item->uri), err) &&
               sink->take_change(sink->context, item, err);
    return true;
}

static void end_rrdp(const struct rrdp_reading *self)
{
    if (self->begun == RRDP_SNAPSHOT)
        self->sink->end_cache(self->sink->context, &self->position);
    if (self->begun == RRDP_DELTA)
        self->sink->end_delta(self->sink->context);
}

static bool read_rrdp(const struct input_sink *sink, const char *path, struct error *err)
{
    struct rrdp_reading self = {.sink = sink, .begun = RRDP_NOTIFICATION};
    const bool ok =
        rrdp_parse_file(path, (struct rrdp_handler){take_header, take_item, &self}, err);
    end_rrdp(&self);
    return ok;
}

static bool parse_rrdp(const struct input_sink *sink, struct span xml, struct error *err)
{
    struct rrdp_reading self = {.sink = sink, .begun = RRDP_NOTIFICATION};
    struct rrdp_parser *parser =
        rrdp_parser_new((struct rrdp_handler){take_header, take_item, &self});
    const bool ok = rrdp_parser_feed(parser, xml, err) && rrdp_parser_finish(parser, err);
    rrdp_parser_free(parser);
    end_rrdp(&self);
    return ok;
}

/* One folder or tar. */
struct input_walk {
    const struct input_sink *sink;
    bool is_spool;
    uint64_t used; /* members */
};

static bool read_form(const struct input_sink *sink, const char *path, enum source_form form,
                      struct error *err);

/* static/xx/yy/HASH, at any depth. */
static bool is_spooled_object(const char *name)
{
    enum { HASH_CHARACTERS = 43, FOLDER_CHARACTERS = sizeof "static/xx/yy/" - 1 };
    const char *hash = basename(name);
    return strlen(hash) == HASH_CHARACTERS && hash - name >= FOLDER_CHARACTERS &&
           span_starts_with(span_of_text(hash - FOLDER_CHARACTERS), SPAN("static/"));
}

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
    return read_form(walk->sink, member->path, form, err);
}

static bool read_member(void *context, const struct member *member, struct error *err)
{
    struct input_walk *walk = context;
    const enum object_type type = object_type_of(member->name);
    const bool is_spooled = is_spooled_object(member->name);
    struct span bytes;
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
    sink->begin_cache(sink->context);
    const bool ok = members_walk(path, form, (struct member_visitor){read_member, &walk}, err);
    sink->end_cache(sink->context, NULL);
    if (!ok)
        return fail_in(err, "%s", path);
    return walk.used > 0 || fail(err, "%s: it holds no manifests, ROAs, RRDP files or CCRs", path);
}

static bool refuse(const char *path, struct error *err)
{
    struct stat status;
    return fail(err, "%s: %s", path,
                stat(path, &status) == 0 && status.st_size == 0
                    ? "the file is empty"
                    : "not a cache, an RRDP snapshot or delta, a CCR or an rpkispool");
}

static bool read_form(const struct input_sink *sink, const char *path, enum source_form form,
                      struct error *err)
{
    if (form == SOURCE_XML)
        return read_rrdp(sink, path, err) || source_blame_damage(path, err);
    if (form == SOURCE_CCR)
        return read_ccr(sink, path, err);
    if (form == SOURCE_OTHER)
        return refuse(path, err);
    if (form == SOURCE_ARCHIVE && !source_check_whole(path, err))
        return false;
    return read_members(sink, path, form, err);
}

bool input_read(const struct input_sink *sink, const char *path, struct error *err)
{
    enum source_form form;
    return source_form_of(path, &form, err) && read_form(sink, path, form, err);
}
