/* What the man page and options.md both say of an option. Each appends one line of plain text. */
#pragma once

#include "base/buf.h"
#include "sim/config/option.h"

/* What it does, its choices, and what it applies to. */
void option_add_meaning(struct buf *out, enum option_id id);
/* A sentence for each of its defaults, with the commands that share it. */
void option_add_uses(struct buf *out, enum option_id id);
