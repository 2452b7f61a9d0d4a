#include "sim/record/remedy.h"

#include "base/array.h"
#include "base/text.h"
#include "sim/record/names.h"

#define ANY NULL
#define NOTHING REMEDY_NO_LOSS

enum {
    CA = PARTY_CA,
    SERVER = PARTY_SERVER,
    VALIDATOR = PARTY_VALIDATOR,
    STANDARD = PARTY_STANDARD
};

static const struct remedy remedies[] = {
#define REMEDY(...) {__VA_ARGS__},
#include "sim/record/remedies.def"
#undef REMEDY
};

static bool fits_key(const struct remedy *remedy, struct span key)
{
    if (text_ends_with(remedy->key, "."))
        return span_starts_with(key, span_of_text(remedy->key));
    return span_equal(key, span_of_text(remedy->key));
}

bool remedy_has_key(struct span key)
{
    for (size_t i = 0; i < COUNT_OF(remedies); i++) {
        if (fits_key(&remedies[i], key))
            return true;
    }
    return false;
}

const struct remedy *remedy_find(const char *knob)
{
    struct span value = span_of_text(knob);
    const struct span key = span_take_until(&value, '=');
    if (span_equal(value, SPAN(VALUE_DEFAULT)))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(remedies); i++) {
        const struct remedy *remedy = &remedies[i];
        if (fits_key(remedy, key) &&
            (remedy->value == ANY || span_equal(value, span_of_text(remedy->value))))
            return remedy;
    }
    return NULL;
}

void remedy_add_words(struct buf *out, const char *knob)
{
    const struct remedy *remedy = remedy_find(knob);
    if (remedy == NULL || remedy->words == NULL) {
        buf_add_text(out, knob);
        return;
    }
    struct span value = span_of_text(knob);
    (void)span_take_until(&value, '=');
    buf_add_text(out, remedy->words);
    if (remedy->value == ANY)
        buf_printf(out, " %.*s", SPAN_ARGS(value));
}

void remedy_add_parties(struct buf *out, unsigned parties)
{
    static const char *const names[] = {"CA", "server", "validator", "standard"};
    const char *before = "";
    if (parties == 0)
        buf_add_text(out, "nobody");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if ((parties & (1U << i)) == 0)
            continue;
        buf_printf(out, "%s%s", before, names[i]);
        before = ", ";
    }
}
