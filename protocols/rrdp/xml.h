/* RRDP's three files: a streaming parser, and a writer. */
#pragma once

#include "base/stream.h"
#include "protocols/rrdp/codec.h"

#define RRDP_NAMESPACE "http://www.ripe.net/rpki/rrdp"
#define RRDP_MEDIA_TYPE "application/xml"

enum rrdp_kind { RRDP_NOTIFICATION, RRDP_SNAPSHOT, RRDP_DELTA, RRDP_KIND_COUNT };

/* Also the name of the file's root element. */
const char *rrdp_kind_name(enum rrdp_kind kind);

/*
 * One state of a repository. RFC 8182 sets no bound on a serial, so past 1.1e19 the parser counts
 * from 1 again. Successive serials stay successive, which is all that deltas need.
 */
struct rrdp_position {
    char session[64];
    uint64_t serial;
};

struct rrdp_header {
    enum rrdp_kind kind;
    struct rrdp_position position;
    struct span serial_digits; /* from the parser, in full; good only during the handler's call */
    const struct rrdp_codec *codec; /* of a delta that may have patches; otherwise NULL */
    /* For the writer, so that a file is laid out as an archived one was. */
    uint32_t line_chars;   /* of base64; 0 for one line */
    int64_t padding_bytes; /* spaces to add; below 0, line ends to leave out */
};

/* --- Parsing --- */

enum rrdp_item_kind { RRDP_SNAPSHOT_LINK, RRDP_DELTA_LINK, RRDP_PUBLISH, RRDP_WITHDRAW };

/* A child of the root element; good only during the call that it is passed to. */
struct rrdp_item {
    enum rrdp_item_kind kind;
    const char *uri;
    bool is_patch; /* a publish element, whose content is a patch against what has the hash */
    bool has_hash;
    struct digest hash;
    uint64_t serial;     /* of a delta link */
    struct span content; /* of a publish element, decoded */
    uint64_t xml_bytes;
    uint32_t line_chars;       /* at which its base64 is first broken; 0 if it is not */
    struct span serial_digits; /* of a delta link, in full */
};

/* A handler stops the parse by failing. */
struct rrdp_handler {
    bool (*header)(void *context, const struct rrdp_header *header, struct error *err);
    bool (*item)(void *context, const struct rrdp_item *item, struct error *err);
    void *context;
};

struct rrdp_parser;

struct rrdp_parser *rrdp_parser_new(struct rrdp_handler handler);
/* Lets it read this codec's deltas too. */
void rrdp_parser_allow(struct rrdp_parser *parser, const struct rrdp_codec *codec);
/* Fits a `struct sink`, whose context is the parser. */
bool rrdp_parser_feed(void *context, struct span chunk, struct error *err);
bool rrdp_parser_finish(struct rrdp_parser *parser, struct error *err);
void rrdp_parser_free(struct rrdp_parser *parser);

/* Parses a file, gzipped or not. */
bool rrdp_parse_file(const char *path, struct rrdp_handler handler, struct error *err);
/* Whether the first bytes of a file could start XML. */
bool rrdp_looks_like_xml(struct span start);

/* --- Writing --- */

void rrdp_add_start(struct buf *out, const struct rrdp_header *header);
void rrdp_add_end(struct buf *out, enum rrdp_kind kind);
/* A notification's link to the snapshot or delta that `target` heads. */
void rrdp_add_link(struct buf *out, const struct rrdp_header *target, const char *url,
                   const struct digest *hash);

/* A publish, withdraw or patch element. */
void rrdp_add_change(struct buf *out, const struct file_change *change, struct span content);
/* Its length, without reading the object. */
uint64_t rrdp_change_bytes(const struct file_change *change, struct buf *scratch);
/*
 * The length of a delta of some or all of a step's changes. If they are all, and the step has an
 * archived delta, it lays the header out so that the file is as long as that.
 */
uint64_t rrdp_lay_out_delta(struct rrdp_header *header, const struct file_changes *changes,
                            const struct step *step);
/* The name of a snapshot or delta, within its repository's folder. */
void rrdp_add_file_name(struct buf *out, const struct rrdp_header *header);

/* A snapshot or delta of objects. It copies both arguments. */
struct stream *rrdp_stream(const struct rrdp_header *header, const struct file_changes *changes);
