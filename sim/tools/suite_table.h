/* What `suites` and `model --table size` print: one row for each suite. */
#pragma once

#include "sim/config/settings.h"

/*
 * The sizes of a CA that has one ROA, under each of the settings' suites; with --bench, also the
 * times measured on this machine. The caller frees the sheet whatever the outcome.
 */
bool suite_table_objects(const struct settings *settings, struct sheet *sheet, struct error *err);
/* The size model behind Table 6 of draft-yoshikawa-sidrops-pqc-rpki-02. */
void suite_table_draft_ratios(const struct settings *settings, struct sheet *sheet);
