#include "sim/record/format_names.h"

const char *format_name(size_t format)
{
    static const char *const names[FORMAT_COUNT] = {"table", "csv", "jsonl", "markdown", "latex"};
    return format < FORMAT_COUNT ? names[format] : NULL;
}
