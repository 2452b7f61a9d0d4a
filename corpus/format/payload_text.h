/* ROA payloads as text: as validators write them in CSV, and as people read them. */
#pragma once

#include "corpus/format/ccr.h"

enum { PAYLOAD_FIELDS = 3 };

/* Appends the payload of an AS, a prefix and a maximum length. A failure names the value. */
bool payloads_add(struct ccr_prefixes *prefixes, const struct span fields[PAYLOAD_FIELDS],
                  struct error *err);

/*
 * Appends the payloads of lines that start with an AS, a prefix and a maximum length, after any
 * heading. A failure names the line and the value.
 */
bool payloads_read_csv(struct span csv, struct ccr_prefixes *prefixes, struct error *err);

struct payload_text {
    char text[96];
};

/* As in "AS64496 192.0.2.0/24, up to /24". */
struct payload_text payload_describe(const struct ccr_prefix *prefix);
