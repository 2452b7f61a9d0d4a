/* Erik's three messages, to and from DER. */
#pragma once

#include "base/der.h"
#include "corpus/catalogue/corpus.h"

/* A branch, in a tree of depth 2, has the syntax of an index. */
enum erik_kind { ERIK_INDEX, ERIK_PARTITION, ERIK_SEGMENT_INDEX, ERIK_KIND_COUNT };

/* An entry of any message's list. Each kind uses only its own fields. */
struct erik_entry {
    struct digest hash; /* of a partition, a manifest, or a segment's last index */
    uint64_t size;      /* of a partition or manifest */
    int64_t time_s;     /* a manifest's thisUpdate, or a segment's start */
    struct key_id issuer;
    struct manifest_number number;
    struct span locations; /* a manifest's AccessDescriptions, in DER */
};

/* It owns `entries`; its spans borrow. */
struct erik_message {
    enum erik_kind kind;
    struct span fqdn; /* the host, which the draft calls the scope; a partition has none */
    int64_t time_s;
    ARRAY(struct erik_entry) entries;
};

static inline void erik_message_free(struct erik_message *message)
{
    ARRAY_FREE(&message->entries);
}

/* The kind that the start of a message shows; ERIK_KIND_COUNT if it is no Erik message. */
enum erik_kind erik_sniff(struct span bytes);

/* Appends the entries in the order given. */
void erik_encode(struct buf *out, const struct erik_message *message);
/* The length of a message, were its entries to take `entry_bytes`. */
uint64_t erik_message_bytes(const struct erik_message *message, uint64_t entry_bytes);
void erik_encode_entry(struct buf *out, enum erik_kind kind, const struct erik_entry *entry);
/*
 * Takes entries in any order and in numbers beyond the draft's, and sizes below the syntax's least.
 * `message` must start as `{0}`, and the caller frees it whatever the outcome.
 */
bool erik_decode(struct span bytes, enum erik_kind kind, struct erik_message *message,
                 struct error *err);

/* A manifest's rsync URI. Fails unless every signedObject location is on the host `fqdn`. */
bool erik_entry_location(const struct erik_entry *entry, struct span fqdn, struct buf *location,
                         struct error *err);
