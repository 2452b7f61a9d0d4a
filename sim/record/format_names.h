/* The formats that --format chooses among. sim/report/output/render.h renders them. */
#pragma once

#include <stddef.h>

enum format { FORMAT_TABLE, FORMAT_CSV, FORMAT_JSONL, FORMAT_MARKDOWN, FORMAT_LATEX, FORMAT_COUNT };

/* NULL past the last. */
const char *format_name(size_t format);
