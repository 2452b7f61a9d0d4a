#include "protocols/rrdp/xml.h"

#include <expat.h>

#include "base/encoding.h"
#include "base/fs.h"
#include "base/text.h"
#include "corpus/catalogue/uri.h"

/* expat 2.9 has these three in place of the ones without a 64. */
#if XML_MAJOR_VERSION == 2 && XML_MINOR_VERSION < 9
#define XML_GetCurrentByteIndex64 XML_GetCurrentByteIndex
#define XML_GetCurrentByteCount64 XML_GetCurrentByteCount
#define XML_GetCurrentLineNumber64 XML_GetCurrentLineNumber
#endif

/* Room for the largest object in base64, with white space. */
enum { MAX_TEXT_BYTES = OBJECT_MAX_BYTES / 2 * 3, NAMESPACE_SEPARATOR = ' ' };

/* expat holds a tag or a comment in memory until it ends, and scans it anew with every piece. */
enum { MAX_MARKUP_MIB = 1, PIECE_BYTES = 1 << 16, LEAST_BYPASS_BYTES = 256 };
/* Far from every round number, binary or decimal, where a publisher's serials might cross it. */
#define SERIAL_MODULUS UINT64_C(11400714819323198485)

struct rrdp_parser {
    XML_Parser expat;
    struct rrdp_handler handler;
    const struct rrdp_codec *allowed_codec;
    struct rrdp_header header;
    unsigned depth;
    struct rrdp_item item;
    uint64_t item_offset;
    int64_t fed_bytes;
    int64_t parsed_bytes;
    int64_t content_start; /* in what expat was fed, of the open <publish> in a one-byte encoding */
    uint64_t bypassed_bytes; /* of that element */
    bool is_wide;            /* UTF-16 */
    struct buf serial_digits;
    struct buf uri;
    struct buf text;
    struct buf content;
    bool stopped;
    struct error error;
};

static void stop_unless(struct rrdp_parser *parser, bool ok)
{
    if (!ok) {
        parser->stopped = true;
        XML_StopParser(parser->expat, XML_FALSE);
    }
}

/* Empty if the element is in another namespace. */
static const char *local_name(const char *name)
{
    static const char prefix[] = RRDP_NAMESPACE " ";
    return strncmp(name, prefix, sizeof prefix - 1) == 0 ? name + sizeof prefix - 1 : "";
}

/* Its `data` is NULL if the attribute is absent. */
static struct span attribute(const char **attributes, const char *name)
{
    for (; attributes[0] != NULL; attributes += 2) {
        if (strcmp(attributes[0], name) == 0)
            return text_trim(span_of_text(attributes[1]));
    }
    return (struct span){0};
}

/* `digits` lasts until the next serial is read. */
static bool read_serial(struct rrdp_parser *parser, const char **attributes, uint64_t *serial,
                        struct span *digits, struct error *err)
{
    struct span text = attribute(attributes, "serial");
    span_take(&text, span_starts_with(text, SPAN("+")));
    while (span_starts_with(text, SPAN("0")))
        span_take(&text, 1);
    bool is_number = text.len > 0;
    uint64_t remainder = 0;
    for (size_t i = 0; is_number && i < text.len; i++) {
        const unsigned digit = (unsigned)text.data[i] - '0';
        is_number = digit <= 9;
        remainder = (uint64_t)(((__uint128_t)remainder * 10 + digit) % SERIAL_MODULUS);
    }
    *serial = remainder > 0 ? remainder : SERIAL_MODULUS;
    buf_clear(&parser->serial_digits);
    buf_add(&parser->serial_digits, text);
    *digits = buf_span(&parser->serial_digits);
    return is_number || fail(err, "the serial is not a positive whole number");
}

static bool read_root(struct rrdp_parser *parser, const char *name, const char **attributes,
                      struct error *err)
{
    struct rrdp_header *header = &parser->header;
    while (header->kind < RRDP_KIND_COUNT && strcmp(name, rrdp_kind_name(header->kind)) != 0)
        header->kind++;
    if (header->kind == RRDP_KIND_COUNT)
        return fail(err, "not an RRDP notification, snapshot or delta");
    const struct span version = attribute(attributes, "version");
    const struct rrdp_codec *codec = parser->allowed_codec;
    if (header->kind == RRDP_DELTA && codec != NULL &&
        span_equal(version, span_of_text(codec->version)))
        header->codec = codec;
    else if (!span_equal(version, SPAN("1")))
        return fail(err, "the RRDP version is not 1");
    char *session = header->position.session;
    text_copy(session, sizeof header->position.session, attribute(attributes, "session_id"));
    if (*session == '\0' || session[strspn(session, "-0123456789abcdefABCDEF")] != '\0')
        return fail(err, "the session_id is not a UUID");
    for (; *session != '\0'; session++)
        *session |= 0x20; /* lower case; digits and hyphens have this bit already */
    if (!read_serial(parser, attributes, &header->position.serial, &header->serial_digits, err))
        return false;
    return parser->handler.header(parser->handler.context, header, err);
}

static bool read_item(struct rrdp_parser *parser, const char *name, const char **attributes,
                      struct error *err)
{
    static const struct {
        enum rrdp_kind within;
        enum rrdp_item_kind kind;
        const char *name;
    } allowed[] = {
        {RRDP_NOTIFICATION, RRDP_SNAPSHOT_LINK, "snapshot"},
        {RRDP_NOTIFICATION, RRDP_DELTA_LINK, "delta"},
        {RRDP_SNAPSHOT, RRDP_PUBLISH, "publish"},
        {RRDP_DELTA, RRDP_PUBLISH, "publish"},
        {RRDP_DELTA, RRDP_WITHDRAW, "withdraw"},
    };
    const struct rrdp_codec *codec = parser->header.codec;
    const bool is_patch = codec != NULL && strcmp(name, codec->element) == 0;
    const char *role = is_patch ? "publish" : name;
    size_t at = 0;
    while (at < COUNT_OF(allowed) &&
           (allowed[at].within != parser->header.kind || strcmp(allowed[at].name, role) != 0))
        at++;
    if (parser->depth != 1)
        return fail(err, "elements nest deeper than RRDP's limit of 2 levels");
    if (at == COUNT_OF(allowed))
        return fail(err, "an element that has no place in an RRDP %s",
                    rrdp_kind_name(parser->header.kind));

    struct rrdp_item *item = &parser->item;
    const struct span uri = attribute(attributes, "uri");
    const struct span hash = attribute(attributes, "hash");
    *item = (struct rrdp_item){
        .kind = allowed[at].kind, .is_patch = is_patch, .has_hash = hash.data != NULL};
    if (uri.len > URI_MAX_BYTES)
        return fail(err, "a URI is longer than the limit of %d bytes", URI_MAX_BYTES);
    if (uri.len == 0 || !text_is_printable(uri))
        return fail(err, "<%s> has no usable uri", name);
    if ((item->has_hash || is_patch || item->kind != RRDP_PUBLISH) &&
        !hex_decode(hash, item->hash.bytes, DIGEST_BYTES))
        return fail(err, "<%s> has no SHA-256 hash", name);
    buf_clear(&parser->uri);
    uri_add_normal(&parser->uri, uri);
    buf_clear(&parser->text);
    parser->item_offset = (uint64_t)XML_GetCurrentByteIndex64(parser->expat);
    parser->bypassed_bytes = 0;
    parser->content_start =
        item->kind == RRDP_PUBLISH && !parser->is_wide
            ? (int64_t)parser->item_offset + (int64_t)XML_GetCurrentByteCount64(parser->expat)
            : -1;
    if (item->kind == RRDP_DELTA_LINK)
        return read_serial(parser, attributes, &item->serial, &item->serial_digits, err);
    return true;
}

static void XMLCALL on_start(void *context, const char *name, const char **attributes)
{
    struct rrdp_parser *parser = context;
    if (parser->stopped)
        return;
    stop_unless(parser, (parser->depth == 0 ? read_root : read_item)(parser, local_name(name),
                                                                     attributes, &parser->error));
    parser->depth++;
}

static uint32_t first_line_chars(struct span text)
{
    text = text_trim(text);
    const size_t whole = text.len;
    const size_t first = text_trim(span_take_until(&text, '\n')).len;
    return first < whole ? (uint32_t)first : 0;
}

static bool deliver_item(struct rrdp_parser *parser, struct error *err)
{
    struct rrdp_item *item = &parser->item;
    item->uri = buf_text(&parser->uri);
    item->xml_bytes = (uint64_t)XML_GetCurrentByteIndex64(parser->expat) +
                      (uint64_t)XML_GetCurrentByteCount64(parser->expat) - parser->item_offset +
                      parser->bypassed_bytes;
    item->line_chars = first_line_chars(buf_span(&parser->text));
    buf_clear(&parser->content);
    if (!base64_decode(&parser->content, buf_span(&parser->text)))
        return fail(err, "%s is not in base64", item->uri);
    if (parser->content.len > OBJECT_MAX_BYTES)
        return fail(err, "%s is larger than the limit of %d MiB for one object", item->uri,
                    OBJECT_MAX_BYTES >> 20);
    item->content = buf_span(&parser->content);
    return parser->handler.item(parser->handler.context, item, err);
}

static void XMLCALL on_end(void *context, const char *name)
{
    (void)name;
    struct rrdp_parser *parser = context;
    if (!parser->stopped && --parser->depth == 1)
        stop_unless(parser, deliver_item(parser, &parser->error));
}

static bool take_text(struct rrdp_parser *parser, struct span text, struct error *err)
{
    if (parser->depth != 2 || parser->item.kind != RRDP_PUBLISH)
        return text_trim(text).len == 0 || fail(err, "text outside a <publish> element");
    if (parser->text.len + text.len > MAX_TEXT_BYTES)
        return fail(err, "%s is larger than the limit of %d MiB for one object",
                    buf_text(&parser->uri), OBJECT_MAX_BYTES >> 20);
    buf_add(&parser->text, text);
    return true;
}

static void XMLCALL on_text(void *context, const char *text, int len)
{
    struct rrdp_parser *parser = context;
    if (!parser->stopped)
        stop_unless(parser, take_text(parser, span_of(text, (size_t)len), &parser->error));
}

/* RRDP has no use for entities, and they are how XML is made to explode. */
static void XMLCALL on_doctype(void *context, const char *name, const char *system_id,
                               const char *public_id, int has_subset)
{
    (void)name, (void)system_id, (void)public_id, (void)has_subset;
    struct rrdp_parser *parser = context;
    stop_unless(parser, fail(&parser->error, "a DOCTYPE is not allowed in RRDP"));
}

/* RRDP is ASCII, which reads the same under any other name that a writer gives a one-byte encoding.
 */
static int XMLCALL on_unknown_encoding(void *context, const char *name, XML_Encoding *encoding)
{
    (void)context, (void)name;
    for (int byte = 0; byte <= UINT8_MAX; byte++)
        encoding->map[byte] = byte <= INT8_MAX ? byte : -1;
    return XML_STATUS_OK;
}

struct rrdp_parser *rrdp_parser_new(struct rrdp_handler handler)
{
    struct rrdp_parser *parser = xcalloc(1, sizeof *parser);
    parser->expat = allocated(XML_ParserCreateNS(NULL, NAMESPACE_SEPARATOR));
    parser->handler = handler;
    XML_SetUserData(parser->expat, parser);
    XML_SetElementHandler(parser->expat, on_start, on_end);
    XML_SetCharacterDataHandler(parser->expat, on_text);
    XML_SetUnknownEncodingHandler(parser->expat, on_unknown_encoding, NULL);
    XML_SetStartDoctypeDeclHandler(parser->expat, on_doctype);
    return parser;
}

void rrdp_parser_allow(struct rrdp_parser *parser, const struct rrdp_codec *codec)
{
    parser->allowed_codec = codec;
}

static bool parse(struct rrdp_parser *parser, struct span chunk, bool is_last, struct error *err)
{
    const bool is_parsed = XML_Parse(parser->expat, (const char *)chunk.data, (int)chunk.len,
                                     is_last) == XML_STATUS_OK;
    const int64_t position = (int64_t)XML_GetCurrentByteIndex64(parser->expat);
    parser->fed_bytes += (int64_t)chunk.len;
    parser->parsed_bytes = MAX_OF(parser->parsed_bytes, position);
    if (is_parsed && parser->fed_bytes - parser->parsed_bytes <= MAX_MARKUP_MIB << 20)
        return true;
    if (is_parsed)
        error_set(err, "a tag or comment is longer than the limit of %d MiB", MAX_MARKUP_MIB);
    else if (parser->stopped)
        *err = parser->error;
    else if (is_last)
        error_set(err, "the XML is cut short");
    else
        error_set(err, "bad XML (%s)", XML_ErrorString(XML_GetErrorCode(parser->expat)));
    return fail_in(err, "line %lu", (unsigned long)XML_GetCurrentLineNumber64(parser->expat));
}

/*
 * Digits that follow a <publish> tag are text and nothing else, and are nearly all of a file. They
 * go past expat, which would look at each one twice. Gives how many it took.
 */
static size_t bypass_digits(struct rrdp_parser *parser, struct span chunk)
{
    if (parser->depth != 2 || parser->content_start != parser->fed_bytes)
        return 0;
    const size_t count = MIN_OF(base64_count_digits(chunk), MAX_TEXT_BYTES - parser->text.len);
    buf_add(&parser->text, span_of(chunk.data, count));
    parser->bypassed_bytes += count;
    return count;
}

/* Up to the first '>' that a digit follows, which is likely the end of a <publish> tag. */
static size_t piece_length(struct span chunk)
{
    const size_t most = MIN_OF(chunk.len, (size_t)PIECE_BYTES);
    for (const uint8_t *at = chunk.data;
         (at = memchr(at, '>', most - (size_t)(at - chunk.data))) != NULL;) {
        const size_t len = (size_t)(++at - chunk.data);
        if (base64_count_digits(span_of(at, MIN_OF(chunk.len - len, (size_t)LEAST_BYPASS_BYTES))) ==
            LEAST_BYPASS_BYTES)
            return len;
    }
    return most;
}

bool rrdp_parser_feed(void *context, struct span chunk, struct error *err)
{
    struct rrdp_parser *parser = context;
    /* In UTF-16, one of the first four bytes is zero. */
    for (size_t i = 0; parser->fed_bytes + (int64_t)i < 4 && i < chunk.len; i++)
        parser->is_wide |= chunk.data[i] == 0;
    for (;;) {
        span_take(&chunk, bypass_digits(parser, chunk));
        if (chunk.len == 0)
            return true;
        if (!parse(parser, span_take(&chunk, piece_length(chunk)), false, err))
            return false;
    }
}

bool rrdp_parser_finish(struct rrdp_parser *parser, struct error *err)
{
    return parse(parser, SPAN(""), true, err);
}

void rrdp_parser_free(struct rrdp_parser *parser)
{
    if (parser == NULL)
        return;
    XML_ParserFree(parser->expat);
    buf_free(&parser->serial_digits);
    buf_free(&parser->uri);
    buf_free(&parser->text);
    buf_free(&parser->content);
    free(parser);
}

bool rrdp_parse_file(const char *path, struct rrdp_handler handler, struct error *err)
{
    struct rrdp_parser *parser = rrdp_parser_new(handler);
    bool ok = fs_read_plain(path, (struct sink){rrdp_parser_feed, parser}, err);
    if (ok && !rrdp_parser_finish(parser, err))
        ok = fail_in(err, "%s", path);
    rrdp_parser_free(parser);
    return ok;
}

bool rrdp_looks_like_xml(struct span start)
{
    if (span_starts_with(start, SPAN("\xff\xfe")) || span_starts_with(start, SPAN("\xfe\xff")))
        return true; /* UTF-16, which expat reads too */
    start = text_skip_bom(start);
    return span_starts_with(text_trim(start), SPAN("<"));
}
