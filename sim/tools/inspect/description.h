/* One row of named values, built fact by fact. Names must outlive it; values are copied. */
#pragma once

#include "corpus/catalogue/corpus.h"
#include "sim/record/sheet.h"

enum { DESCRIPTION_MAX_FACTS = 32 };

/* It must start as `{0}`, and not move, since its sheet points at its columns. */
struct description {
    struct sheet sheet;
    struct column columns[DESCRIPTION_MAX_FACTS];
    struct value values[DESCRIPTION_MAX_FACTS];
    bool is_judged; /* at a time, as a cache is */
};

void description_add_count(struct description *description, const char *name, uint64_t count);
/* These leave out what is empty. */
void description_add_span(struct description *description, const char *name, struct span text);
void description_add_text(struct description *description, const char *name, const char *text);
void description_add_hex(struct description *description, const char *name, struct span bytes);
void description_add_oid(struct description *description, const char *name, struct span content);
void description_add_counts_by_type(struct description *description,
                                    const uint64_t counts[OBJECT_TYPE_COUNT],
                                    const uint64_t bytes[OBJECT_TYPE_COUNT]);
