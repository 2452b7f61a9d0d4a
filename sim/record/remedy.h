/* What a knob asks of whom, from the rows of remedies.def. A knob is named as in "reissue=48h". */
#pragma once

#include "base/buf.h"
#include "sim/record/field.h"

/* Those who must change, as members of a set. */
enum party {
    PARTY_CA = 1 << 0,
    PARTY_SERVER = 1 << 1,
    PARTY_VALIDATOR = 1 << 2,
    PARTY_STANDARD = 1 << 3,
};

#define REMEDY_NO_LOSS "nothing"

struct remedy {
    const char *key;
    const char *value; /* NULL for any */
    const char *words; /* NULL, as is `gives_up`, in a row for the rest of a profile */
    unsigned parties;
    const char *gives_up;
};

/* The value of a knob that undoes an earlier one of its key, as in "reissue=baseline". */
#define REMEDY_UNDONE "=baseline"

/* Whether an option, or a key of --set, changes the design and not the question. */
bool remedy_has_key(struct span key);
/* NULL if no row fits. A knob that goes back to the default has none. */
const struct remedy *remedy_find(const char *knob);
/* Whether a record has the value that the knob sets, or the knob only restores a default. */
bool remedy_holds_in(const struct value *row, const char *knob);
/* Appends the knob in plain words, or else its name. */
void remedy_add_words(struct buf *out, const char *knob);
/* Appends "CA, standard", or "nobody". */
void remedy_add_parties(struct buf *out, unsigned parties);
