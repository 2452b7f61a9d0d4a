/*
 * The parts of the man page and of the bash completion that come from the tables of commands and
 * options. Each function appends whole lines to the caller's buffer.
 */
#pragma once

#include "base/buf.h"

/* In roff, with the man macros. */
void man_add_synopsis(struct buf *out);
void man_add_commands(struct buf *out);
void man_add_options(struct buf *out);

/* In bash: the assignments that rpkisim.bash.in describes. */
void completion_add_tables(struct buf *out);
