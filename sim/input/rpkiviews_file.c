#include "sim/input/rpkiviews_file.h"

#include "base/fs.h"
#include "base/text.h"
#include "corpus/catalogue/uri.h"
#include "corpus/format/parse.h"

struct delta_reading {
    const struct tree_file *file;
    struct delta_facts *facts;
    struct digester digester;
    struct rrdp_parser *parser; /* or NULL */
    struct parsed_object parsed;
};

static bool check_header(void *context, const struct rrdp_header *header, struct error *err)
{
    const struct delta_reading *self = context;
    if (header->kind != RRDP_DELTA || header->position.serial != self->file->serial)
        return fail(err, "it is the %s of serial %.*s", rrdp_kind_name(header->kind),
                    SPAN_ARGS(header->serial_digits));
    return true;
}

static bool take_host(void *context, const struct rrdp_item *item, struct error *err)
{
    const struct delta_reading *self = context;
    struct uri uri;
    if (uri_split(span_of_text(item->uri), &uri))
        text_copy(self->facts->host, sizeof self->facts->host, uri.host);
    return fail(err, "the first element is enough");
}

bool tree_file_peek(const struct tree_file *file, struct delta_facts *facts)
{
    struct delta_reading self = {.file = file, .facts = facts};
    struct error ignored;
    rrdp_parse_file(file->path, (struct rrdp_handler){check_header, take_host, &self}, &ignored);
    return *facts->host != '\0';
}

static bool take_date(void *context, const struct rrdp_item *item, struct error *err)
{
    struct delta_reading *self = context;
    struct error ignored;
    if (item->kind == RRDP_PUBLISH && parse_object(item->content, &self->parsed, &ignored))
        self->facts->newest_s = MAX_OF(self->facts->newest_s, self->parsed.time_s);
    return uri_check_file(span_of_text(item->uri), err);
}

static bool take_chunk(void *context, struct span chunk, struct error *err)
{
    struct delta_reading *self = context;
    digester_add(&self->digester, chunk);
    return self->parser == NULL || rrdp_parser_feed(self->parser, chunk, err);
}

bool tree_file_check(const struct tree_file *file, struct delta_facts *facts, struct error *err)
{
    struct delta_reading self = {.file = file, .facts = facts};
    if (facts != NULL)
        self.parser = rrdp_parser_new((struct rrdp_handler){check_header, take_date, &self});
    digester_start(&self.digester);
    bool ok = fs_read_plain(file->path, (struct sink){take_chunk, &self}, err);
    const struct digest hash = digester_finish(&self.digester);
    if (ok && !digest_equal(&hash, &file->hash))
        ok = fail(err, "%s: it is cut short, or lacks the hash in its name", file->path);
    if (ok && self.parser != NULL && !rrdp_parser_finish(self.parser, err))
        ok = fail_in(err, "%s", file->path);
    rrdp_parser_free(self.parser);
    parsed_object_free(&self.parsed);
    return ok;
}

struct link_search {
    const struct tree_file *delta;
    bool has_serial;
    bool has_hash;
};

static bool pass_header(void *context, const struct rrdp_header *header, struct error *err)
{
    (void)context, (void)header, (void)err;
    return true;
}

static bool take_link(void *context, const struct rrdp_item *item, struct error *err)
{
    (void)err;
    struct link_search *search = context;
    if (item->kind == RRDP_DELTA_LINK && item->serial == search->delta->serial) {
        search->has_serial = true;
        search->has_hash = digest_equal(&item->hash, &search->delta->hash);
    }
    return true;
}

bool tree_file_is_listed(const struct tree_session *session, const struct tree_file *delta)
{
    bool is_listed = false;
    for (size_t i = 0; i < session->notifications.count; i++) {
        const struct tree_file *notification = &session->notifications.items[i];
        struct link_search search = {.delta = delta};
        struct error ignored;
        if (notification->serial < delta->serial ||
            !rrdp_parse_file(notification->path,
                             (struct rrdp_handler){pass_header, take_link, &search}, &ignored))
            continue;
        if (!search.has_serial)
            break;
        is_listed = search.has_hash;
    }
    return is_listed;
}

static bool count_link(void *count, const struct rrdp_item *item, struct error *err)
{
    (void)err;
    *(uint64_t *)count += item->kind == RRDP_DELTA_LINK;
    return true;
}

bool tree_file_count_listed(const struct tree_file *notification, uint64_t *count,
                            struct error *err)
{
    *count = 0;
    return tree_file_check(notification, NULL, err) &&
           rrdp_parse_file(notification->path,
                           (struct rrdp_handler){pass_header, count_link, count}, err);
}
