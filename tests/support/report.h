/* Reports of records that a test makes up. */
#pragma once

#include "sim/report/sections/sections.h"

/* One section, as Markdown. */
const char *section_of(const struct sheet *records, enum section_id id);
/* Writes a results folder of the records, with `words` for its release and config. Gives the page.
 */
const char *page_of(const struct sheet *records, const char *folder, const char *words);
/* The one file that matches a pattern. */
const char *only_file(const char *pattern);
