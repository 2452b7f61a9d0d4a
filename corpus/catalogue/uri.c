#include "corpus/catalogue/uri.h"

#include <inttypes.h>

#include "base/array.h"
#include "base/encoding.h"
#include "base/text.h"

static bool is_made_of(struct span text, const char *allowed)
{
    for (size_t i = 0; i < text.len; i++) {
        const uint8_t byte = text.data[i];
        if (!text_is_letter(byte) && !text_is_digit(byte) &&
            (byte == 0 || strchr(allowed, byte) == NULL))
            return false;
    }
    return text.len > 0;
}

static bool split_authority(struct uri *uri)
{
    struct span rest = uri->authority;
    if (span_starts_with(rest, SPAN("["))) {
        const struct span address = span_take_until(&rest, ']');
        uri->host = span_of(address.data, address.len + 1);
        if (address.len == uri->authority.len ||
            !is_made_of(span_of(address.data + 1, address.len - 1), ":."))
            return false;
    } else {
        uri->host = span_take_until(&rest, ':');
        if (!is_made_of(uri->host, "-._") || uri->host.data[0] == '.')
            return false;
    }
    rest = uri->authority;
    span_take(&rest, uri->host.len);
    uint64_t port = 0;
    return rest.len == 0 || (span_equal(span_take(&rest, 1), SPAN(":")) &&
                             (rest.len == 0 || (text_to_uint(rest, &port) && port <= UINT16_MAX)));
}

bool uri_split(struct span text, struct uri *uri)
{
    struct span rest = text;
    *uri = (struct uri){.scheme = span_take_until(&rest, ':')};
    if (!is_made_of(uri->scheme, "") || !span_equal(span_take(&rest, 2), SPAN("//")))
        return false;
    uri->authority = span_take_until(&rest, '/');
    uri->path = text;
    uri->origin = span_take(&uri->path, uri->scheme.len + 3 + uri->authority.len);
    return split_authority(uri);
}

bool uri_is_segment(struct span name)
{
    return name.len > 0 && name.len <= URI_MAX_SEGMENT_BYTES && !span_equal(name, SPAN(".")) &&
           !span_equal(name, SPAN("..")) && memchr(name.data, '/', name.len) == NULL &&
           text_is_printable(name);
}

bool uri_check_file(struct span text, struct error *err)
{
    struct uri uri;
    if (text.len > URI_MAX_BYTES)
        return fail(err, "a URI is longer than the limit of %d bytes", URI_MAX_BYTES);
    if (!text_is_printable(text))
        return fail(err, "a URI holds a control character or is not UTF-8");
    bool ok = span_starts_with(text, SPAN(RSYNC_SCHEME)) && uri_split(text, &uri) &&
              uri.authority.len <= URI_MAX_SEGMENT_BYTES && text.data[text.len - 1] != '/';
    size_t segments = 0;
    if (ok)
        span_take(&uri.path, 1);
    for (; ok && uri.path.len > 0; segments++) {
        const struct span segment = span_take_until(&uri.path, '/');
        if (segment.len > URI_MAX_SEGMENT_BYTES)
            return fail(err, "a name in a URI is longer than the limit of %d B: %.*s",
                        URI_MAX_SEGMENT_BYTES, SPAN_ARGS(text));
        ok = uri_is_segment(segment);
    }
    return (ok && segments >= 2) ||
           fail(err, "'%.*s' is not a URI of the form rsync://HOST/MODULE/FILE", SPAN_ARGS(text));
}

bool uri_has_host(struct span text, struct span host)
{
    struct uri uri;
    return uri_split(text, &uri) && text_equal_fold(uri.host, host);
}

/* 0 if the scheme has none. */
static uint64_t default_port(struct span scheme)
{
    if (text_equal_fold(scheme, SPAN("https")))
        return 443;
    if (text_equal_fold(scheme, SPAN("http")))
        return 80;
    return text_equal_fold(scheme, SPAN("rsync")) ? 873 : 0;
}

static uint64_t port_of(const struct uri *uri)
{
    struct span digits = uri->authority;
    uint64_t port = 0;
    span_take(&digits, uri->host.len + 1);
    return text_to_uint(digits, &port) ? port : default_port(uri->scheme);
}

static void add_lower_case(struct buf *out, struct span text)
{
    for (size_t i = 0; i < text.len; i++)
        buf_add_byte(out, text.data[i] >= 'A' && text.data[i] <= 'Z' ? text.data[i] | 0x20
                                                                     : text.data[i]);
}

static void add_normal_encoding(struct buf *out, struct span text)
{
    while (text.len > 0) {
        const uint8_t *percent = memchr(text.data, '%', text.len);
        buf_add(out, span_take(&text, percent != NULL ? (size_t)(percent - text.data) : text.len));
        uint8_t byte = 0;
        const bool is_encoded = text.len >= 3 && hex_decode(span_of(text.data + 1, 2), &byte, 1);
        const struct span taken = span_take(&text, is_encoded ? 3 : 1);
        if (!is_encoded)
            buf_add(out, taken);
        else if (is_made_of(span_of(&byte, 1), "-._~"))
            buf_add_byte(out, byte);
        else
            buf_printf(out, "%%%02X", byte);
    }
}

/* `path` is empty, or starts with a slash. */
static void add_normal_path(struct buf *out, struct span path)
{
    size_t depth = 0;
    for (bool has_more = span_take(&path, 1).len > 0; has_more;) {
        has_more = path.len > 0 && memchr(path.data, '/', path.len) != NULL;
        const size_t start = out->len;
        buf_add_byte(out, '/');
        add_normal_encoding(out, span_take_until(&path, '/'));
        const struct span segment = span_of(out->data + start, out->len - start);
        const bool climbs = span_equal(segment, SPAN("/.."));
        if (!span_equal(segment, SPAN("/.")) && !(climbs && depth > 1)) {
            depth = climbs ? 0 : depth + 1;
            continue;
        }
        out->len = start;
        depth -= climbs;
        while (climbs && out->data[--out->len] != '/')
            continue;
        buf_add_text(out, has_more ? "" : "/");
    }
}

void uri_add_normal(struct buf *out, struct span text)
{
    struct uri uri;
    if (!uri_split(text, &uri)) {
        buf_add(out, text);
        return;
    }
    add_lower_case(out, uri.scheme);
    buf_add_text(out, "://");
    add_lower_case(out, uri.host);
    if (port_of(&uri) != default_port(uri.scheme))
        buf_printf(out, ":%" PRIu64, port_of(&uri));
    const uint8_t *query = uri.path.len > 0 ? memchr(uri.path.data, '?', uri.path.len) : NULL;
    add_normal_path(
        out, span_take(&uri.path, query != NULL ? (size_t)(query - uri.path.data) : uri.path.len));
    add_normal_encoding(out, uri.path);
}

bool uri_same_origin(const char *a, const char *b)
{
    struct uri uri_a;
    struct uri uri_b;
    return uri_split(span_of_text(a), &uri_a) && uri_split(span_of_text(b), &uri_b) &&
           text_equal_fold(uri_a.scheme, uri_b.scheme) && text_equal_fold(uri_a.host, uri_b.host) &&
           port_of(&uri_a) == port_of(&uri_b);
}

struct span uri_web_folder(struct span url)
{
    span_take_until(&url, '/');
    span_take_until(&url, '/');
    const uint8_t *slash = url.len > 0 ? memrchr(url.data, '/', url.len) : NULL;
    return slash != NULL ? span_of(url.data, (size_t)(slash - url.data)) : url;
}

struct span uri_folder(const char *uri)
{
    return span_of(uri, (size_t)(uri_name(uri) - uri));
}

struct span uri_stem(const char *uri)
{
    return span_of(uri, uri_folder(uri).len + strcspn(uri_name(uri), "."));
}

const char *uri_name(const char *uri)
{
    return strrchr(uri, '/') + 1;
}

const char *uri_cache_path(const char *uri)
{
    return uri + strlen(RSYNC_SCHEME);
}

bool name_has_rpki_extension(struct span name)
{
    static const char extensions[][5] = {".asa", ".cer", ".crl", ".gbr", ".mft",
                                         ".roa", ".sig", ".spl", ".tak"};
    span_take(&name, name.len > 4 ? name.len - 4 : 0);
    bool is_known = false;
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        is_known |= span_equal(name, span_of_text(extensions[i]));
    return is_known;
}
