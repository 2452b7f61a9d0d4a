#include "protocols/http/site.h"

#include <stdio.h>

#include "base/encoding.h"
#include "base/text.h"
#include "base/units.h"
#include "base/utc.h"
#include "corpus/catalogue/uri.h"
#include "corpus/format/web.h"

bool site_add(struct site *site, struct publisher *publisher, struct error *err)
{
    if (site->publisher_count == SITE_MAX_PUBLISHERS) {
        publisher->free(publisher);
        return fail(err, "a site has at most %d publishers", SITE_MAX_PUBLISHERS);
    }
    site->publishers[site->publisher_count++] = publisher;
    return true;
}

bool site_update(struct site *site, const struct listing *listing, int64_t now_s, struct error *err)
{
    site->now_s = now_s;
    real_dates_note(&site->dates, now_s);
    for (size_t i = 0; i < site->publisher_count; i++) {
        if (!site->publishers[i]->update(site->publishers[i], listing, now_s, err))
            return false;
    }
    return injector_remember(site, err);
}

static const struct file *anchor_at(const struct corpus *corpus, const char *path)
{
    for (size_t i = 0; i < corpus->trust_anchors.count; i++) {
        SCOPED(buf_free) struct buf own = {0};
        web_add_anchor_path(&own, corpus, i);
        if (strcmp(buf_text(&own), path) == 0)
            return corpus->trust_anchors.items[i];
    }
    return NULL;
}

bool site_find(struct site *site, const char *path, struct resource *resource, struct error *err)
{
    *resource = (struct resource){0};
    if (text_ends_with(path, "/" WEB_TRUST_ANCHOR))
        *resource = resource_of_file(anchor_at(site->corpus, path), "application/pkix-cert");
    for (size_t i = 0; i < site->publisher_count && resource->body == NULL; i++) {
        if (!site->publishers[i]->find(site->publishers[i], path, resource, err))
            return false;
    }
    return true;
}

bool site_list(struct site *site, struct path_visitor visitor, struct error *err)
{
    SCOPED(buf_free) struct buf path = {0};
    for (size_t i = 0; i < site->corpus->trust_anchors.count; i++) {
        web_add_anchor_path(&path, site->corpus, i);
        if (!path_visit(visitor, &path, err))
            return false;
    }
    for (size_t i = 0; i < site->publisher_count; i++) {
        if (!site->publishers[i]->list(site->publishers[i], visitor, err))
            return false;
    }
    return true;
}

void site_free(struct site *site)
{
    injector_free(&site->injector);
    real_dates_free(&site->dates);
    for (; site->publisher_count > 0; site->publisher_count--) {
        struct publisher *publisher = site->publishers[site->publisher_count - 1];
        publisher->free(publisher);
    }
}

static void add_header(struct response *response, const char *name, const char *value)
{
    struct header *header = &response->headers[response->header_count++];
    header->name = name;
    text_copy(header->value, sizeof header->value, span_of_text(value));
}

const char *response_header(const struct response *response, const char *name)
{
    for (size_t i = 0; i < response->header_count; i++) {
        if (response->headers[i].name[0] == name[0] && strcmp(response->headers[i].name, name) == 0)
            return response->headers[i].value;
    }
    return "";
}

static void add_length(struct response *response)
{
    add_header(response, "content-length", text_of_uint(response->body.length).text);
}

static void start_response(int64_t now_s, int status, struct response *response)
{
    /* The headers' room is large, and is left as it is. */
    response->status = status;
    response->header_count = 0;
    response->body = (struct encoded_body){0};
    response->fault = FAULT_NONE;
    add_header(response, "server", "rpkisim");
    add_header(response, "date", utc_http(now_s).text);
}

void site_refuse(const struct site *site, int status, struct response *response)
{
    start_response(real_dates_now(&site->dates, site->now_s), status, response);
    add_length(response);
    if (status == 405)
        add_header(response, "allow", "GET, HEAD");
}

/*
 * RFC 9110, section 13.2.2: an entity tag, compared weakly, outranks a date. A date beyond the
 * site's clock is from the client's own, and says nothing of what it holds.
 */
static bool is_unmodified(const struct site_request *request, const char *quoted_tag,
                          int64_t modified_s, int64_t now_s)
{
    int64_t since_s = 0;
    if (*request->if_none_match != '\0')
        return strstr(request->if_none_match, quoted_tag) != NULL ||
               strcmp(request->if_none_match, "*") == 0;
    return utc_parse_http(span_of_text(request->if_modified_since), &since_s) &&
           modified_s <= since_s && since_s <= now_s;
}

/* Turns `encoding` to dcz, if the request names a dictionary that a publisher recalls. */
static bool recall_dictionary(struct site *site, const struct site_request *request,
                              struct encoding *encoding, struct error *err)
{
    struct digest hash;
    struct resource dictionary = {0};
    if (!dictionary_field_parse(span_of_text(request->available_dictionary.text), &hash))
        return true;
    for (size_t i = 0; i < site->publisher_count && dictionary.body == NULL; i++) {
        struct publisher *publisher = site->publishers[i];
        if (publisher->recall != NULL &&
            !publisher->recall(publisher, request->path, &hash, &dictionary, err))
            return false;
    }
    if (dictionary.body != NULL && dictionary.size <= DICTIONARY_MAX_BYTES)
        *encoding = (struct encoding){CODING_DCZ, dictionary};
    else
        stream_close(dictionary.body);
    return true;
}

static void announce_dictionary(struct response *response, const struct resource *resource)
{
    char value[sizeof response->headers->value];
    const int len = snprintf(value, sizeof value, "match=\"%s\"", resource->dictionary_match);
    if (len > 0 && (size_t)len < sizeof value && resource->size <= DICTIONARY_MAX_BYTES)
        add_header(response, "use-as-dictionary", value);
}

/* A weak tag, as nginx gives for gzip: it stands for the content under every coding. */
static struct short_text tag_of(const struct resource *resource)
{
    enum { ID_AT = 3, ID_BYTES = 8 };
    struct short_text tag = {"W/\"0123456789abcdef\""};
    hex_put((uint8_t *)tag.text + ID_AT, span_of(resource->id.bytes, ID_BYTES));
    return tag;
}

/* It announces dictionaries if the resource has a pattern for them. */
void site_describe(int64_t now_s, int status, const struct resource *resource,
                   const struct encoded_body *body, struct response *response)
{
    start_response(now_s, status, response);
    if (status != 304) {
        response->body = *body;
        add_header(response, "content-type", status == 404 ? "text/plain" : resource->media_type);
        if (body->has_length)
            add_length(response);
        if (status == 404)
            return;
        if (body->coding != CODING_IDENTITY)
            add_header(response, "content-encoding", coding_name(body->coding));
        if (resource->dictionary_match != NULL)
            announce_dictionary(response, resource);
    }
    add_header(response, "last-modified", utc_http(resource->modified_s).text);
    add_header(response, "etag", tag_of(resource).text);
    add_header(response, "cache-control",
               resource->is_immutable ? "max-age=86400, immutable" : "max-age=60");
    add_header(response, "vary",
               resource->dictionary_match != NULL ? "accept-encoding, available-dictionary"
                                                  : "accept-encoding");
}

static bool encode_resource(struct site *site, const struct site_request *request,
                            const struct accepted_codings *accepted, struct resource *resource,
                            struct encoded_body *body, struct error *err)
{
    const bool compresses = transfer_may_compress(&site->way, resource->size);
    struct encoding encoding = {.coding = compresses ? accepted->preferred : CODING_IDENTITY};
    if (compresses && resource->dictionary_match != NULL && accepted->has[CODING_DCZ] &&
        !recall_dictionary(site, request, &encoding, err)) {
        stream_close(resource->body);
        return false;
    }
    return body_cache_encode(site->bodies, resource, &encoding, body, err);
}

/* The base URL may have a path of its own, and a proxy may or may not have taken that off. */
static bool find_asked(struct site *site, const char *path, struct resource *resource,
                       struct error *err)
{
    struct uri base;
    if (!site_find(site, path, resource, err))
        return false;
    if (resource->body != NULL || site->corpus->base_url == NULL ||
        !uri_split(span_of_text(site->corpus->base_url), &base) ||
        !span_starts_with(span_of_text(path), base.path))
        return true;
    return site_find(site, path + base.path.len, resource, err);
}

bool site_respond(struct site *site, const struct site_request *request, struct response *response,
                  struct error *err)
{
    struct resource resource;
    struct encoded_body body = {0};
    int status = 200;
    response->body.stream = NULL;
    const enum fault_kind fault = injector_draw(site, request);
    if (!find_asked(site, request->path, &resource, err))
        return false;
    injector_swap(site, fault, request->path, &resource);
    const int64_t now_s = real_dates_now(&site->dates, site->now_s);
    const struct real_date date =
        real_dates_of(&site->dates, resource.modified_s,
                      injector_least_date_s(&site->injector, request->path), now_s);
    resource.modified_s = date.shown_s;
    const bool is_held = resource.body != NULL &&
                         is_unmodified(request, tag_of(&resource).text + 2, date.settled_s, now_s);
    /*
     * nginx and Apache make their tags from the mtime, so a touch defeats both kinds of condition.
     */
    site->injector.strikes += is_held && fault == FAULT_TOUCH;
    /* A client that has no dictionary yet may not name dcz, so zstd is the only sign of it. */
    const struct accepted_codings accepted = codings_accepted(request->accept_encoding);
    if (site->ignores_dictionaries || !(accepted.has[CODING_ZSTD] || accepted.has[CODING_DCZ]))
        resource.dictionary_match = NULL;

    if (resource.body == NULL) {
        /* Real servers send a page. Without it libcurl resets the stream, at Erik's cost. */
        const struct span page = SPAN(SITE_NOT_FOUND_PAGE);
        status = 404;
        body = (struct encoded_body){.stream = stream_borrowing(page),
                                     .coding = CODING_IDENTITY,
                                     .has_length = true,
                                     .length = page.len};
    } else if (is_held && fault != FAULT_TOUCH) {
        status = 304;
        stream_close(resource.body);
    } else if (!encode_resource(site, request, &accepted, &resource, &body, err)) {
        return false;
    }
    site_describe(now_s, status, &resource, &body, response);
    injector_spoil(site, fault, resource.size, response);
    return true;
}
