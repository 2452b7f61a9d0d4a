#include "protocols/common/cause.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/units.h"
#include "protocols/common/client_rules.h"
#include "protocols/common/sync_result.h"

static const struct {
    const char *name;
    unsigned gravity;
    unsigned traits;
    const char *meaning;
} causes[CAUSE_COUNT] = {
#define CAUSE(identifier, name, gravity, traits, meaning, ...)                                     \
    [CAUSE_##identifier] = {name, gravity, traits, meaning},
#include "protocols/common/causes.def"
#undef CAUSE
};

const char *cause_name(enum cause cause)
{
    return causes[cause].name;
}

const char *cause_meaning(enum cause cause)
{
    return causes[cause].meaning;
}

bool cause_has(enum cause cause, enum cause_trait trait)
{
    return (causes[cause].traits & trait) != 0;
}

bool cause_is_graver(enum cause cause, enum cause other)
{
    return causes[cause].gravity > causes[other].gravity;
}

static struct short_text format_size(uint64_t bytes)
{
    return quantity_format(QUANTITY_SIZE, (double)bytes);
}

/* A limit reads best as its owner wrote it. */
static struct short_text format_cap(uint64_t bytes)
{
    enum { MIB = 1 << 20, GIB = 1 << 30 };
    struct short_text text = format_size(bytes);
    if (bytes % GIB == 0)
        (void)snprintf(text.text, sizeof text.text, "%" PRIu64 " GiB", bytes / GIB);
    else if (bytes % MIB == 0)
        (void)snprintf(text.text, sizeof text.text, "%" PRIu64 " MiB", bytes / MIB);
    return text;
}

/* A snapshot is refused for any object in it, even one that the client holds. */
static const struct file *largest_object(const struct sync_result *result)
{
    return result->detours.refused_object ? result->contents.published.largest
                                          : result->contents.needed.largest;
}

void cause_explain(enum cause cause, const struct cause_facts *facts, struct error *reason)
{
    switch (cause) {
#define CAUSE(identifier, name, gravity, traits, meaning, ...)                                     \
    case CAUSE_##identifier:                                                                       \
        error_set(reason, __VA_ARGS__);                                                            \
        break;
#include "protocols/common/causes.def"
#undef CAUSE
    default:
        reason->message[0] = '\0';
    }
}
