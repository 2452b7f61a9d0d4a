/*
 * The parts of the man page, the bash completion and the references that come from the program's
 * tables. Each function appends whole lines to the caller's buffer.
 */
#pragma once

#include "base/buf.h"

/* In roff, with the man macros. */
void man_add_synopsis(struct buf *out);
void man_add_commands(struct buf *out);
void man_add_options(struct buf *out);

/* In bash: the assignments that rpkisim.bash.in describes. */
void completion_add_tables(struct buf *out);

/* In Markdown, for options.md. */
void reference_add_options(struct buf *out);
void reference_add_profile_keys(struct buf *out);
void reference_add_workload_keys(struct buf *out);
void reference_add_protocol_keys(struct buf *out);
void reference_add_host_keys(struct buf *out);

/* In Markdown, for fields.md. */
void reference_add_tables(struct buf *out);
void reference_add_fields(struct buf *out);
void reference_add_causes(struct buf *out);
