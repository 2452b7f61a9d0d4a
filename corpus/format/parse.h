/*
 * Reads what the protocols need from certificates, CRLs and signed objects, in DER or BER. It
 * checks their structure, and validates nothing.
 */
#pragma once

#include "base/der.h"
#include "corpus/catalogue/corpus.h"

enum { MANIFEST_MAX_ENTRIES = 1000000 };

/* Spans borrow from the parsed bytes, or from its buffers; they are empty where nothing applies. */
struct parsed_object {
    enum object_type type; /* by content; OBJECT_OTHER is any other signed object */
    bool is_ber;
    int64_t time_s;       /* RFC 9589: signing-time, thisUpdate or notBefore */
    int64_t not_before_s; /* of the certificate */
    int64_t expires_s;    /* notAfter, or a CRL's nextUpdate */
    struct span issuer_key_id;
    struct span x509; /* the CRL or certificate, whole; of a signed object, its EE certificate */
    struct span serial;
    struct span subject_key_id;
    struct span public_key_info;
    struct span key_algorithm;
    struct span public_key;
    struct span signature_algorithm;
    struct span signature;
    struct span location; /* a signed object's rsync URI, or a CA's manifest's; in normal form */
    bool is_signed_objects_location;
    struct span issuer_location;     /* the rsync URI of its issuer's certificate, as it is given */
    struct span access_descriptions; /* the content octets of the subject information access */
    struct span as_resources;        /* the value of that extension */
    struct span notification;
    struct span content_type;
    struct span content;
    struct span revoked; /* a CRL's entries */
    size_t revocations;
    struct buf scratch;
    struct buf normal_location;
};

struct manifest_entry {
    struct span name;
    struct digest hash;
};

struct parsed_manifest {
    struct parsed_object object;
    struct manifest_facts facts;
    size_t lost_number_bytes; /* the leading ones that its design has no room for */
    /* Every name is a safe path segment. */
    ARRAY(struct manifest_entry) entries;
};

/* The result must start as `{0}`, may be parsed into again, and is freed whatever the outcome. */
bool parse_object(struct span bytes, struct parsed_object *object, struct error *err);
void parsed_object_free(struct parsed_object *object);

bool parse_manifest(struct span bytes, struct parsed_manifest *manifest, struct error *err);
void parsed_manifest_free(struct parsed_manifest *manifest);
/* For a parser: checks an entry, and adds it. */
bool parsed_manifest_add(struct parsed_manifest *manifest, struct span name, struct span hash,
                         struct error *err);

/* The type that an object's first bytes show, without checking the rest. */
enum object_type sniff_object_type(struct span bytes);
