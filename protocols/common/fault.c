#include "protocols/common/fault.h"

#include "base/rng.h"
#include "base/text.h"
#include "base/units.h"

const char *fault_kind_name(size_t kind)
{
    static const char *const names[FAULT_KIND_COUNT] = {
        "none",  "cut",         "corrupt",       "404",         "503",         "stall", "drop",
        "stale", "early-delta", "changed-delta", "serial-back", "mid-publish", "touch"};
    return kind < FAULT_KIND_COUNT ? names[kind] : NULL;
}

static bool fail_kind(struct span name, struct error *err)
{
    SCOPED(buf_free) struct buf names = {0};
    for (size_t i = 0; i < FAULT_KIND_COUNT; i++)
        buf_printf(&names, "%s%s", i > 0 ? ", " : "", fault_kind_name(i));
    return fail(err, "there is no fault '%.*s'; choose from %s", SPAN_ARGS(name), buf_text(&names));
}

bool fault_parse(struct span text, struct fault *fault, struct error *err)
{
    text = text_trim(text);
    size_t len = 0;
    while (len < text.len && strchr(":@= ", text.data[len]) == NULL)
        len++;
    const struct span name = span_take(&text, len);
    fault->kind = FAULT_NONE;
    while (!text_equal_fold(name, span_of_text(fault_kind_name(fault->kind)))) {
        if (++fault->kind == FAULT_KIND_COUNT)
            return fail_kind(name, err);
    }
    fault->rate = 1;
    if (text.len == 0)
        return true;
    while (text.len > 0 && strchr(":@= ", text.data[0]) != NULL)
        span_take(&text, 1);
    if (!quantity_parse(QUANTITY_SHARE, text, &fault->rate, err))
        return fail_in(err, "its rate");
    if (fault->rate > 1)
        return fail(err, "its rate is more than 100%%");
    return true;
}

bool fault_strikes(const struct fault *fault, int64_t now_s, struct span target)
{
    if (fault->kind == FAULT_NONE)
        return false;
    const uint64_t occasion = rng_for(fault->seed, "poll", (uint64_t)now_s, fault->attempt).state;
    struct rng rng = rng_for(fault->seed, "fault", rng_entity(target), occasion);
    return rng_fraction(&rng) < fault->rate;
}
