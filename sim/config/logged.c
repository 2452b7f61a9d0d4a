#include "sim/config/logged.h"

#include <math.h>

#include "base/text.h"
#include "base/units.h"

static const char *const NAMES[LOGGED_KIND_COUNT] = {"notification", "unmodified", "delta",
                                                     "snapshot", "rsync"};

static bool parse_item(struct span value, struct logged *logged, struct error *err)
{
    const struct span name = span_take_until(&value, '=');
    if (text_is_spelling_of(name, "span"))
        return quantity_parse(QUANTITY_PERIOD, value, &logged->span_s, err);
    for (size_t i = 0; i < LOGGED_KIND_COUNT; i++) {
        struct logged_sum *sum = &logged->of[i];
        if (text_is_spelling_of(name, NAMES[i]))
            return quantity_parse(QUANTITY_COUNT, span_take_until(&value, '/'), &sum->requests,
                                  err) &&
                   quantity_parse(QUANTITY_SIZE, value, &sum->bytes, err);
    }
    return fail(err, "expected span, notification, unmodified, delta, snapshot or rsync");
}

bool logged_parse(struct span text, struct logged *logged, struct error *err)
{
    *logged = (struct logged){0};
    while (text.len > 0) {
        const struct span item = text_trim(span_take_until(&text, ' '));
        if (item.len > 0 && !parse_item(item, logged, err))
            return fail_in(err, "'%.*s'", SPAN_ARGS(item));
    }
    return logged->span_s > 0 ||
           fail(err, "expected a span, and requests/bytes, as in span=1d delta=1200/80MB");
}

void logged_add_text(struct buf *out, const struct logged *logged)
{
    buf_printf(out, "span=%s", quantity_format_exact(QUANTITY_PERIOD, round(logged->span_s)).text);
    for (size_t i = 0; i < LOGGED_KIND_COUNT; i++) {
        if (logged->of[i].requests >= 1)
            buf_printf(out, " %s=%.0f/%.0fB", NAMES[i], logged->of[i].requests,
                       logged->of[i].bytes);
    }
}
