/* rsync and HTTP URIs, split into spans that borrow from the text. */
#pragma once

#include "base/buf.h"

#define RSYNC_SCHEME "rsync://"

enum { URI_MAX_BYTES = 2048, URI_MAX_SEGMENT_BYTES = 255 };

struct uri {
    struct span scheme;
    struct span origin;    /* scheme://host:port */
    struct span authority; /* host:port */
    struct span host;
    struct span path; /* empty, or from its first slash on */
};

/* False unless the text is scheme://host[:port][/path] with a plain host name or address. */
bool uri_split(struct span text, struct uri *uri);

/*
 * Appends the normal form of RFC 3986, section 6.2: a scheme and host in lower case, no default
 * port, no needless percent-encoding, and no "." or ".." segment. A ".." that would leave the first
 * segment, which is an rsync module, stays for uri_check_file to refuse. What is not a URI stays as
 * it is.
 */
void uri_add_normal(struct buf *out, struct span text);

/*
 * Checks that the text names a file, rsync://HOST/MODULE/..., and is safe to use as a path below
 * a cache folder: printable, and with no empty, "." or ".." segment.
 */
bool uri_check_file(struct span text, struct error *err);
/* Whether the text can be one segment of such a path. */
bool uri_is_segment(struct span name);
/* Whether the URI's host is exactly this one, whatever the letter case and port. */
bool uri_has_host(struct span text, struct span host);
/* Whether two URLs have one scheme, host and port, whether or not a default port is written. */
bool uri_same_origin(const char *a, const char *b);

/* HOST/PATH of a URL, without the scheme, the file's name and the slash before that. */
struct span uri_web_folder(struct span url);

/* Whether a name ends as one of IANA's RPKI Repository Name Schemes. */
bool name_has_rpki_extension(struct span name);

/* These three take a URI that passed uri_check_file. */
struct span uri_folder(const char *uri);     /* up to and with the last slash */
struct span uri_stem(const char *uri);       /* up to the first dot of the name */
const char *uri_name(const char *uri);       /* after the last slash */
const char *uri_cache_path(const char *uri); /* HOST/MODULE/... */
