/* Sample values of every axis in the table of options, and random experiments drawn from them. */
#pragma once

#include "base/rng.h"
#include "sim/config/option.h"

struct sample {
    uint64_t percent;   /* of the cells that it applies to */
    const char *values; /* with bars between; a value's words each follow the flag */
    const char *other;  /* one that can be listed before any of those; may be NULL */
    bool needs_sockets; /* and so is never drawn */
};

/* Every axis that users can give needs a row. */
extern const struct sample samples[AXIS_COUNT];

/* With bars between, and every choice spelt out; NULL for an axis that users cannot give. */
const char *sample_values(enum option_id id);
/* Writes the repositories that --from names into the working folder. */
void samples_write_files(void);

/* One of the alternatives that stand between bars. */
const char *pick(struct rng *rng, const char *alternatives);
const char *pick_choice(struct rng *rng, enum option_id id);
const char *pick_sample(struct rng *rng, enum option_id id);

struct combination {
    const char *given[AXIS_COUNT]; /* NULL where an axis is left out */
};

/* In a combination that is drawn from, it keeps an axis from being given. */
#define LEFT_OUT ""

/*
 * Keeps what `fixed` gives, and draws each other axis where its row in the table of options says
 * that it applies. It calls samples_write_files.
 */
struct combination combination_draw(struct rng *rng, const struct combination *fixed);
/* Some options rule each other out, as a fault and --fidelity sizes do. If so, ERR says why. */
bool combination_is_allowed(const struct combination *self);
/* A line for each option that it is told has no effect. It must be allowed. */
const char *combination_warnings(const struct combination *self);
/* Such as "run --jobs 1 --shape=ripe". */
const char *combination_line(const struct combination *self);
