/* What a report says of an external client, beyond its sections. */
#pragma once

#include "sim/report/analysis/pivot.h"

/* The fields that tell its rows apart. */
struct fields external_labels(const struct rows *rows);
/* Appends the command, the link, and what the figures count, as sentences, one to a line. */
void external_add_setting(struct buf *out, const struct rows *rows);
