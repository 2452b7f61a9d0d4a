/* The CAs of a host that reissue on other timers than its usual one. */
#pragma once

#include "base/error.h"
#include "base/span.h"

enum { MOST_TIMER_GROUPS = 8 };

struct timer_group {
    double reissue_s;
    double share; /* of the host's CAs */
};

/* `{0}` has none. */
struct timer_groups {
    struct timer_group items[MOST_TIMER_GROUPS];
    size_t count;
};

/* Reads none, or TIME:SHARE pairs with a plus between them, as in 1h:5%+2d:10%. */
bool timer_groups_parse(struct span text, struct timer_groups *groups, struct error *err);
/* The group of a host's CA by its place among them, or `count` if it has the usual timer. */
size_t timer_groups_assign(const struct timer_groups *groups, size_t place, size_t ca_count);
