/*
 * A web tree made of publishers, with what HTTP adds to them: statuses, headers, conditional GET
 * and content coding. The simulator and the real server both answer from here.
 */
#pragma once

#include "protocols/common/trace.h"
#include "protocols/http/body_cache.h"
#include "protocols/http/dictionary.h"
#include "protocols/http/fault_injection.h"
#include "protocols/http/real_dates.h"

enum { SITE_MAX_PUBLISHERS = 2, RESPONSE_MAX_HEADERS = 10 };
/* How long a cache may keep a resource that can change. The publication server BCP allows no more.
 */
enum { SITE_MUTABLE_MAX_AGE_S = 60 };

/* It owns its publishers, and borrows the rest. */
struct site {
    const struct corpus *corpus;
    struct body_cache *bodies;
    struct publisher *publishers[SITE_MAX_PUBLISHERS];
    size_t publisher_count;
    int64_t now_s;
    struct real_dates dates;
    /* Otherwise it announces and uses dictionaries, for any request that accepts zstd or dcz. */
    bool ignores_dictionaries;
    struct transfer_options way; /* to the client, which may leave some bodies as they are */
    struct fault_injector injector;
};

/* Takes the publisher over, even if the site has no room for it. */
bool site_add(struct site *site, struct publisher *publisher, struct error *err);
bool site_update(struct site *site, const struct listing *listing, int64_t now_s,
                 struct error *err);
/* As a publisher's `find` and `list`, over all of them and the trust anchors' certificates. */
bool site_find(struct site *site, const char *path, struct resource *resource, struct error *err);
bool site_list(struct site *site, struct path_visitor visitor, struct error *err);
void site_free(struct site *site);

/* A header that the request lacks is empty. */
struct site_request {
    const char *path;
    const char *if_none_match;
    const char *if_modified_since;
    const char *accept_encoding;
    struct dictionary_field available_dictionary;
    const char *host; /* may be NULL */
};

struct header {
    const char *name; /* in lower case */
    char value[320];  /* room for a path that ends in a host name */
};

struct response {
    int status;
    struct header headers[RESPONSE_MAX_HEADERS];
    size_t header_count;
    struct encoded_body body; /* its stream is NULL if there is none */
    /*
     * After FAULT_STALL nothing is sent. After FAULT_DROP the connection closes where the body
     * breaks off, or at once if there is none. After FAULT_CUT only this response ends there.
     */
    enum fault_kind fault;
};

/* The caller closes the body's stream. */
bool site_respond(struct site *site, const struct site_request *request, struct response *response,
                  struct error *err);
#define SITE_NOT_FOUND_PAGE "not found\n"
/* The head that a site gives with status 200, 304 or 404. It reads neither argument's stream. */
void site_describe(int64_t now_s, int status, const struct resource *resource,
                   const struct encoded_body *body, struct response *response);
/* A response with this status and no content. */
void site_refuse(const struct site *site, int status, struct response *response);
/* Empty if the response lacks it. */
const char *response_header(const struct response *response, const char *name);
