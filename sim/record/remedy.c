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

/* FIELD_SET for a key that is no option's name. */
static enum field field_of_key(struct span key)
{
    static const char *const keys[FIELD_COUNT] = {
#define AXIS(id, type, member, name, ...) [FIELD_##id] = (name),
#define SETTING(...)
#include "sim/record/options.def"
    };
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        if (keys[field] != NULL && span_equal(key, span_of_text(keys[field])))
            return field;
    }
    return FIELD_SET;
}

bool remedy_holds_in(const struct value *row, const char *knob)
{
    struct span wanted = span_of_text(knob);
    const enum field field = field_of_key(span_take_until(&wanted, '='));
    const struct value value = row[field];
    if (span_equal(wanted, SPAN(VALUE_DEFAULT)))
        return true;
    if (value.kind == VALUE_NULL)
        return false;
    if (value.kind != VALUE_TEXT) {
        const enum quantity quantity = record_column(field)->quantity;
        return span_equal(wanted,
                          span_of_text(quantity_format_exact(quantity, value_number(value)).text));
    }
    if (field != FIELD_SET)
        return span_equal(wanted, span_of_text(value.text));
    for (struct span rest = span_of_text(value.text); rest.len > 0;) {
        if (span_equal(span_take_until(&rest, ' '), span_of_text(knob)))
            return true;
    }
    return false;
}
