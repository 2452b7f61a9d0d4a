#include "sim/config/overrides.h"

#include "base/text.h"
#include "sim/config/profile.h"

enum { MOST_COMBINATIONS = 10000, MOST_VALUE_BYTES = 64 };

static bool add_combinations(struct settings *settings, const char *before, struct span key,
                             struct span values, struct setting *product, struct error *err)
{
    struct buf text = {0};
    bool ok = true;
    while (ok && values.len > 0) {
        buf_clear(&text);
        buf_printf(&text, "%s%s", before, *before != '\0' ? " " : "");
        const size_t start = text.len;
        const struct span value = text_trim_typed(span_take_until(&values, ','));
        ok = (value.len <= MOST_VALUE_BYTES ||
              fail(err, "a value is longer than the limit of %d bytes", MOST_VALUE_BYTES)) &&
             profile_add_override(&text, key, value, err);
        const char *kept = ok ? arena_text(&settings->arena, buf_span(&text)) : NULL;
        ok =
            ok && (kept != NULL || fail_memory(err)) &&
            (memmem(before, strlen(before), kept + start, strcspn(kept + start, "=") + 1) == NULL ||
             fail(err, "%.*s is set twice; for a list, put commas between its values",
                  SPAN_ARGS(key))) &&
            (product->values.count < MOST_COMBINATIONS ||
             fail(err, "more than the limit of %d combinations", MOST_COMBINATIONS)) &&
            (ARRAY_PUSH(&product->values, value_text(kept)) || fail_memory(err));
    }
    buf_free(&text);
    return ok;
}

bool overrides_add(struct settings *settings, struct span text, struct error *err)
{
    struct setting *setting = &settings->of[OPTION_SET];
    struct setting product = {0};
    struct span values = text;
    const struct span key = text_trim(span_take_until(&values, '='));
    const char *kept = arena_text(&settings->arena, text);
    bool ok = (text_trim(values).len > 0 ||
               fail(err, "expected KEY=VALUE, such as publisher.delta-retention=2h")) &&
              ((kept != NULL && ARRAY_PUSH(&settings->overrides, kept)) || fail_memory(err));
    for (size_t i = 0; ok && i < MAX_OF(setting->values.count, 1); i++)
        ok = add_combinations(settings,
                              setting->values.count > 0 ? setting->values.items[i].text : "", key,
                              values, &product, err);
    ARRAY_FREE(&setting->values);
    setting->values = product.values;
    return ok;
}
