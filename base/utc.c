#include "base/utc.h"

#include <stdio.h>
#include <time.h>

#include "base/array.h"
#include "base/text.h"

static const char month_names[] = "JanFebMarAprMayJunJulAugSepOctNovDec";

/* Rounds down, also before 1970. */
static int64_t take_units(int64_t *amount, int64_t unit)
{
    const int64_t units = *amount / unit - (*amount % unit < 0);
    *amount -= units * unit;
    return units;
}

/* gmtime_r is slow, and takes a lock that all threads share. */
static struct tm split_time(int64_t time_s)
{
    enum { DAYS_TO_MARCH_2000 = 11017, DAYS_IN_400_YEARS = 146097, DAYS_IN_4_YEARS = 1461 };
    int64_t day = take_units(&time_s, DAY_S);
    const int weekday = (int)((day % 7 + 11) % 7);
    /* Years that start in March end with their leap day, and count in quarters of a day. */
    day = 4 * (day - DAYS_TO_MARCH_2000) + 3;
    const int64_t centuries = take_units(&day, DAYS_IN_400_YEARS);
    day |= 3;
    const int64_t years = 100 * centuries + take_units(&day, DAYS_IN_4_YEARS);
    /* From March on, every five months have 153 days. */
    day = 5 * (day / 4) + 2;
    const int64_t month = 2 + take_units(&day, 153);
    return (struct tm){.tm_year = (int)(100 + years + month / 12),
                       .tm_mon = (int)(month % 12),
                       .tm_mday = (int)(day / 5 + 1),
                       .tm_wday = weekday,
                       .tm_hour = (int)(time_s / HOUR_S),
                       .tm_min = (int)(time_s % HOUR_S / MINUTE_S),
                       .tm_sec = (int)(time_s % MINUTE_S)};
}

/*
 * Fills in a form, given where its century, year, month, day, hour, minute and second stand.
 * strftime would pad no early year, and follows the locale.
 */
static struct utc_text fill_in(struct utc_text form, struct tm parts, const size_t at[7])
{
    const unsigned year = (unsigned)parts.tm_year + 1900;
    const int values[] = {
        (int)(year / 100 % 100), (int)(year % 100), parts.tm_mon + 1, parts.tm_mday,
        parts.tm_hour,           parts.tm_min,      parts.tm_sec};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        form.text[at[i]] = (char)('0' + values[i] / 10);
        form.text[at[i] + 1] = (char)('0' + values[i] % 10);
    }
    return form;
}

struct utc_text utc_compact(int64_t time_s)
{
    return fill_in((struct utc_text){"YYYYMMDDhhmmssZ"}, split_time(time_s),
                   (const size_t[]){0, 2, 4, 6, 8, 10, 12});
}

struct utc_text utc_iso(int64_t time_s)
{
    return fill_in((struct utc_text){"YYYY-MM-DDThh:mm:ssZ"}, split_time(time_s),
                   (const size_t[]){0, 2, 5, 8, 11, 14, 17});
}

struct utc_text utc_http(int64_t time_s)
{
    static const char day_names[] = "SunMonTueWedThuFriSat";
    const struct tm parts = split_time(time_s);
    struct utc_text text = fill_in((struct utc_text){"Www, DD MMM YYYY hh:mm:ss GMT"}, parts,
                                   (const size_t[]){12, 14, 8, 5, 17, 20, 23});
    memcpy(text.text, day_names + 3 * (size_t)parts.tm_wday, 3);
    memcpy(text.text + 8, month_names + 3 * (size_t)parts.tm_mon, 3);
    return text;
}

/* The number that `width` digits at offset `at` spell, or -1. */
static int digits_at(struct span text, size_t at, size_t width)
{
    uint64_t value = 0;
    return text_to_uint(span_of(text.data + at, width), &value) ? (int)value : -1;
}

/* `clock_at` is where the hour stands, and `stride` how far apart it and the minute are. */
static bool join_time(struct tm date, struct span text, size_t clock_at, size_t stride,
                      int64_t *time_s)
{
    date.tm_hour = digits_at(text, clock_at, 2);
    date.tm_min = digits_at(text, clock_at + stride, 2);
    date.tm_sec = digits_at(text, clock_at + 2 * stride, 2);
    /* timegm carries a field that is out of range over into the next, which shows it up. */
    struct tm normal = date;
    *time_s = (int64_t)timegm(&normal);
    return date.tm_year >= -1900 && normal.tm_mon == date.tm_mon &&
           normal.tm_mday == date.tm_mday && normal.tm_hour == date.tm_hour &&
           normal.tm_min == date.tm_min && normal.tm_sec == date.tm_sec;
}

bool utc_parse_compact(struct span text, int64_t *time_s)
{
    if ((text.len != 13 && text.len != 15) || text.data[text.len - 1] != 'Z')
        return false;
    const size_t year_width = text.len - 11;
    int year = digits_at(text, 0, year_width);
    if (year_width == 2 && year >= 0)
        year += year < 50 ? 2000 : 1900;
    const struct tm date = {.tm_year = year - 1900,
                            .tm_mon = digits_at(text, year_width, 2) - 1,
                            .tm_mday = digits_at(text, year_width + 2, 2)};
    return join_time(date, text, year_width + 4, 2, time_s);
}

bool utc_parse_http(struct span text, int64_t *time_s)
{
    if (text.len != 29 || memcmp(text.data + 25, " GMT", 4) != 0)
        return false;
    struct tm date = {.tm_year = digits_at(text, 12, 4) - 1900, .tm_mday = digits_at(text, 5, 2)};
    while (date.tm_mon < 12 && memcmp(month_names + 3 * (size_t)date.tm_mon, text.data + 8, 3) != 0)
        date.tm_mon++;
    return join_time(date, text, 17, 3, time_s);
}

bool utc_parse_iso(struct span text, int64_t *time_s)
{
    static const char *const forms[] = {"%FT%T%z", "%F %T %z", "%FT%R%z", "%F %R %z", "%FT%T",
                                        "%F %T",   "%FT%R",    "%F %R",   "%F"};
    struct utc_text typed;
    for (size_t i = 0; text_copy(typed.text, sizeof typed.text, text) && i < COUNT_OF(forms); i++) {
        struct tm parts = {0};
        const char *rest = strptime(typed.text, forms[i], &parts);
        if (rest == NULL || *rest != '\0')
            continue;
        const int day = parts.tm_mday;
        const long offset_s = parts.tm_gmtoff;
        *time_s = timegm(&parts) - offset_s;
        return parts.tm_mday == day && *time_s > 0;
    }
    return false;
}
