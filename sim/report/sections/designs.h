/* Knobs in words, with what each asks of whom, and the path of --vary greedy. Text is appended. */
#pragma once

#include "sim/report/sections/knobs.h"
#include "sim/report/text/section.h"

/* "baseline", a knob in plain words, or "the cheapest design". */
void design_add_name(struct buf *out, const struct value *row);
/* As knob_add_effect, with any reason why the design cannot win. */
void design_add_effect(struct buf *out, const struct value *row, const struct value *baseline,
                       enum field measure);
/* The set of `enum party` that its knobs need. */
unsigned design_parties(const struct value *row);
/* The table of knobs, for a search. */
void designs_rank(struct section *section, const struct analysis *analysis);
