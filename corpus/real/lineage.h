/* The CAs of a real repository, as its objects show them, and which of them issued each object. */
#pragma once

#include "corpus/ca/placement.h"

struct lineage_entry {
    /* An unsealed product that stands for the object as it is, under its own suites. */
    struct product product;
    /* What a projection has made of it, for the CA and for its twin. */
    const struct product *projected[2];
};

/* The corpus owns the CAs, and the lineage all else. */
struct lineage {
    struct corpus *corpus;
    ARRAY(struct ca *) cas;
    ARRAY(struct placed_ca) placed; /* by the same index */
    ARRAY(struct lineage_entry *) entries;
    struct map by_key_id;
    struct map by_object;
    struct map by_hash;
    struct map unknown_suites; /* by identifier */
    int64_t time_s;            /* of the step that is being read */
    struct arena arena;
};

enum product_kind lineage_kind_of(enum object_type type);

/* Whether it lists its files in no order of name. A few strays, such as a CRL at the end, do not
 * count. */
bool lineage_is_shuffled(const struct parsed_manifest *manifest);

/*
 * Reads every version of every object, up to `last`, so that a CA has one place in all states.
 * Start the lineage as `{corpus}`; it is freed whatever the outcome.
 */
bool lineage_trace(struct lineage *lineage, const struct step *last, struct error *err);
/* In place of tracing, takes single objects. */
const struct product *lineage_add(struct lineage *lineage, const struct file *file,
                                  struct span bytes);
struct lineage_entry *lineage_entry_of(const struct lineage *lineage, const struct file *file);
/* Any object with this content; NULL if there is none. */
const struct lineage_entry *lineage_find(const struct lineage *lineage, const struct digest *hash);
void lineage_free(struct lineage *lineage);
