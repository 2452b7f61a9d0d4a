#include "base/units.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/text.h"

struct unit {
    enum quantity quantity;
    bool shown; /* used for output; those of one quantity rise in size */
    const char *name;
    double factor;
};

static const struct unit units[] = {
    {QUANTITY_COUNT, false, "", 1},         {QUANTITY_COUNT, false, "k", 1e3},
    {QUANTITY_COUNT, false, "M", 1e6},      {QUANTITY_SHARE, false, "", 1},
    {QUANTITY_SHARE, true, "%", 1e-2},      {QUANTITY_DURATION, false, "us", 1e-3},
    {QUANTITY_DURATION, true, "ms", 1},     {QUANTITY_DURATION, true, "s", 1e3},
    {QUANTITY_DURATION, false, "min", 6e4}, {QUANTITY_DURATION, false, "h", 3.6e6},
    {QUANTITY_RATE, true, "bit/s", 1},      {QUANTITY_RATE, true, "kbit/s", 1e3},
    {QUANTITY_RATE, true, "Mbit/s", 1e6},   {QUANTITY_RATE, true, "Gbit/s", 1e9},
    {QUANTITY_SIZE, true, "B", 1},          {QUANTITY_SIZE, true, "kB", 1e3},
    {QUANTITY_SIZE, true, "MB", 1e6},       {QUANTITY_SIZE, true, "GB", 1e9},
    {QUANTITY_SIZE, true, "TB", 1e12},      {QUANTITY_SIZE, false, "KiB", 0x1p10},
    {QUANTITY_SIZE, false, "MiB", 0x1p20},  {QUANTITY_SIZE, false, "GiB", 0x1p30},
    {QUANTITY_MONEY, true, "", 1},          {QUANTITY_FACTOR, true, "", 1},
    {QUANTITY_FACTOR, false, "x", 1},       {QUANTITY_PERIOD, true, "s", 1},
    {QUANTITY_PERIOD, true, "min", 60},     {QUANTITY_PERIOD, false, "m", 60},
    {QUANTITY_PERIOD, true, "h", 3600},     {QUANTITY_PERIOD, false, "d", 86400},
    {QUANTITY_INCREASE, false, "", 1},      {QUANTITY_INCREASE, true, "%", 1e-2},
};

/* Other ways to end a unit's name, after any prefix. */
static const char *const spellings[][2] = {
    {"bps", "bit/s"},    {"bit", "bit/s"},      {"bits", "bit/s"},
    {"bits/s", "bit/s"}, {"b/s", "bit/s"},      {"\u00b5s", "us"},
    {"\u03bcs", "us"},   {"millisecond", "ms"}, {"milliseconds", "ms"},
    {"sec", "s"},        {"secs", "s"},         {"second", "s"},
    {"seconds", "s"},    {"mins", "min"},       {"minute", "min"},
    {"minutes", "min"},  {"hr", "h"},           {"hrs", "h"},
    {"hour", "h"},       {"hours", "h"},        {"day", "d"},
    {"days", "d"},       {"byte", "B"},         {"bytes", "B"},
    {"percent", "%"},
};

static bool names_unit(struct span text, const char *name)
{
    bool is_named = text_equal_fold(text, span_of_text(name));
    for (size_t i = 0; !is_named && i < COUNT_OF(spellings); i++) {
        if (!text_ends_with(name, spellings[i][1]))
            continue;
        struct span ending = text;
        const struct span prefix = span_of(name, strlen(name) - strlen(spellings[i][1]));
        is_named = text_equal_fold(span_take(&ending, prefix.len), prefix) &&
                   text_equal_fold(ending, span_of_text(spellings[i][0]));
    }
    return is_named;
}

static const char *const advice[] = {
    [QUANTITY_COUNT] = "expected a whole number, such as 1000",
    [QUANTITY_SHARE] = "expected a share from 0% to 100%, such as 5% or 0.05",
    [QUANTITY_INCREASE] = "expected a share of 0% or more, such as 0.5%, 0.05 or 250%",
    [QUANTITY_DURATION] = "expected a time with its unit, such as 80ms or 2s",
    [QUANTITY_RATE] = "expected a rate with its unit, such as 20Mbit",
    [QUANTITY_SIZE] = "expected a size with its unit, such as 64kB",
    [QUANTITY_FACTOR] = "expected a number, such as 0.1 or 10",
    [QUANTITY_MONEY] = "expected a number without a currency, such as 0.08",
    [QUANTITY_PERIOD] = "expected whole seconds or more, with the unit, such as 90s, 10min or 24h",
};

/* Takes an unsigned decimal number off the front. strtod alone would take "inf" and hex too. */
static bool take_number(struct span *text, double *number)
{
    char digits[48];
    size_t len = 0;
    while (text->len > 0 && len + 1 < sizeof digits) {
        const uint8_t byte = text->data[0] == 'E' ? 'e' : text->data[0];
        const bool in_exponent = len > 0 && digits[len - 1] == 'e' && (byte == '-' || byte == '+');
        if (text_is_digit(byte) || byte == '.' || byte == 'e' || in_exponent)
            digits[len++] = (char)byte;
        else if (byte != '_' || len == 0)
            break;
        span_take(text, 1);
    }
    digits[len] = '\0';
    char *end = NULL;
    *number = strtod(digits, &end);
    return len > 0 && *end == '\0' && isfinite(*number);
}

bool quantity_parse(enum quantity quantity, struct span text, double *value, struct error *err)
{
    double number = 0;
    text = text_trim_typed(text);
    if (!take_number(&text, &number))
        return fail(err, "%s", advice[quantity]);
    text = text_trim_typed(text);
    if (quantity == QUANTITY_SHARE && text.len == 0 && number >= 1 && number <= 100)
        return fail(err, "a bare %g is ambiguous; write %g%% or %s", number, number,
                    number == 1 ? "100%" : "a fraction below 1");
    if (quantity == QUANTITY_INCREASE && text.len == 0 && number >= 1)
        return fail(err, "a bare %g is ambiguous; write %g%% or %g%%", number, number,
                    100 * number);
    /* "MBps" and "MB/s" are as likely to mean bytes as bits. */
    if (quantity == QUANTITY_RATE && text.len >= 3 && text.data[text.len - 3] == 'B' &&
        (text.data[text.len - 2] == 'p' || text.data[text.len - 2] == '/'))
        return fail(err, "a capital B may mean bytes; %s", advice[quantity]);

    bool known = number == 0 && text.len == 0;
    *value = 0;
    for (size_t i = 0; !known && i < COUNT_OF(units); i++) {
        known = units[i].quantity == quantity && names_unit(text, units[i].name);
        /* Rounding makes 7% the same number as 0.07. */
        *value = known ? round_significant(number * units[i].factor, 15) : 0;
    }
    if (!known || (quantity == QUANTITY_SHARE && *value > 1) ||
        ((quantity == QUANTITY_COUNT || quantity == QUANTITY_PERIOD) && *value != floor(*value)))
        return fail(err, "%s", advice[quantity]);
    return true;
}

struct short_text quantity_format_exact(enum quantity quantity, double value)
{
    const struct unit *best = NULL;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (units[i].quantity == quantity && units[i].shown &&
            (best == NULL || (value != 0 && fmod(value, units[i].factor) == 0)))
            best = &units[i];
    }
    struct short_text out;
    (void)snprintf(out.text, sizeof out.text, "%.15g%s",
                   best != NULL ? value / best->factor : value, best != NULL ? best->name : "");
    return out;
}

struct short_text quantity_format(enum quantity quantity, double value)
{
    if (quantity == QUANTITY_COUNT)
        return format_count((uint64_t)llround(value));
    const double rounded = round_significant(value, 3);
    if (quantity == QUANTITY_MONEY)
        return rounded >= 100 ? format_count((uint64_t)llround(rounded)) : format_real(rounded);
    const struct unit *best = NULL;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (units[i].quantity == quantity && units[i].shown &&
            (best == NULL || units[i].factor <= fabs(rounded)))
            best = &units[i];
    }
    struct short_text out = {{0}};
    if (best == NULL)
        return out;
    /* Hours are no power of ten of seconds, so rounding first would make 48 h read 48.1 h. */
    const double scaled =
        round_significant((quantity == QUANTITY_PERIOD ? value : rounded) / best->factor, 3);
    /* Sizes and seconds line up in columns, so they keep their trailing zeros. */
    if (quantity != QUANTITY_RATE && quantity != QUANTITY_PERIOD && best->factor > 1 &&
        fabs(scaled) < 100)
        (void)snprintf(out.text, sizeof out.text, "%.*f %s", fabs(scaled) < 10 ? 2 : 1, scaled,
                       best->name);
    else
        (void)snprintf(out.text, sizeof out.text, "%.10g%s%s", scaled,
                       best->name[0] == '%' || quantity == QUANTITY_FACTOR ? "" : " ", best->name);
    return out;
}

struct short_text format_count(uint64_t count)
{
    const struct uint_text digits = text_of_uint(count);
    const size_t len = strlen(digits.text);
    struct short_text out = {{0}};
    for (size_t from = 0, to = 0; from < len; from++) {
        if (from > 0 && (len - from) % 3 == 0)
            out.text[to++] = ',';
        out.text[to++] = digits.text[from];
    }
    return out;
}

struct short_text format_real(double value)
{
    struct short_text out = {{0}};
    for (int digits = 15; digits <= 17; digits++) {
        (void)snprintf(out.text, sizeof out.text, "%.*g", digits, value);
        if (strtod(out.text, NULL) == value)
            break;
    }
    return out;
}

double round_significant(double value, int digits)
{
    char text[40];
    (void)snprintf(text, sizeof text, "%.*e", digits - 1, value);
    return strtod(text, NULL);
}

uint64_t share_count(double share, uint64_t total)
{
    const uint64_t nearest = (uint64_t)llround(share * (double)total);
    return nearest == 0 && share > 0 && total > 0 ? 1 : nearest;
}
