#include "base/utc.h"

#include <stdio.h>
#include <time.h>

#include "base/array.h"
#include "base/text.h"

static const char month_names[] = "JanFebMarAprMayJunJulAugSepOctNovDec";

/* gmtime_r takes a lock, and every object holds several times. Years here start in March. */
__attribute__((always_inline)) static inline struct tm split_time(int64_t time_s)
{
    enum { ERA_DAYS = 146097, DAYS_TO_1970 = 719468 + ERA_DAYS, WEEKDAY_OF_FIRST = 3 };
    const int64_t seconds = time_s + (int64_t)DAYS_TO_1970 * DAY_S;
    if (seconds < 0 || seconds / DAY_S > INT32_MAX)
        return (struct tm){0};
    const int days = (int)(seconds / DAY_S);
    const int clock = (int)(seconds % DAY_S);
    const int in_era = days % ERA_DAYS;
    const int year = (in_era - in_era / 1460 + in_era / 36524 - in_era / (ERA_DAYS - 1)) / 365;
    const int in_year = in_era - (365 * year + year / 4 - year / 100);
    const int month = (5 * in_year + 2) / 153;
    return (struct tm){.tm_sec = clock % MINUTE_S,
                       .tm_min = clock / MINUTE_S % 60,
                       .tm_hour = clock / HOUR_S,
                       .tm_mday = in_year - (153 * month + 2) / 5 + 1,
                       .tm_mon = (month + 2) % 12,
                       .tm_year = (days / ERA_DAYS - 1) * 400 + year + (month >= 10) - 1900,
                       .tm_wday = (days + WEEKDAY_OF_FIRST) % 7};
}

static inline void put_two_digits(char *to, unsigned value)
{
#define TENS(tens)                                                                                 \
    tens "0" tens "1" tens "2" tens "3" tens "4" tens "5" tens "6" tens "7" tens "8" tens "9"
    static const char pairs[] = TENS("0") TENS("1") TENS("2") TENS("3") TENS("4") TENS("5")
        TENS("6") TENS("7") TENS("8") TENS("9");
#undef TENS
    memcpy(to, pairs + 2 * value, 2);
}

/* Fills in a template, given where its year, month, day, hour, minute and second stand. */
__attribute__((always_inline)) static inline void fill_in(char *text, const struct tm *parts,
                                                          const size_t at[6])
{
    const unsigned year = (unsigned)(parts->tm_year + 1900);
    const int values[] = {parts->tm_mon + 1, parts->tm_mday, parts->tm_hour, parts->tm_min,
                          parts->tm_sec};
    put_two_digits(text + at[0], year / 100 % 100);
    put_two_digits(text + at[0] + 2, year % 100);
    for (size_t i = 0; i < COUNT_OF(values); i++)
        put_two_digits(text + at[1 + i], (unsigned)values[i]);
}

void utc_put_compact(char to[UTC_COMPACT_BYTES], int64_t time_s)
{
    const struct tm parts = split_time(time_s);
    fill_in(to, &parts, (const size_t[]){0, 4, 6, 8, 10, 12});
    to[UTC_COMPACT_BYTES - 1] = 'Z';
}

struct utc_text utc_compact(int64_t time_s)
{
    struct utc_text text = {""};
    utc_put_compact(text.text, time_s);
    return text;
}

struct utc_text utc_iso(int64_t time_s)
{
    const struct tm parts = split_time(time_s);
    struct utc_text text = {"YYYY-MM-DDThh:mm:ssZ"};
    fill_in(text.text, &parts, (const size_t[]){0, 5, 8, 11, 14, 17});
    return text;
}

struct utc_text utc_http(int64_t time_s)
{
    static const char day_names[] = "SunMonTueWedThuFriSat";
    const struct tm parts = split_time(time_s);
    struct utc_text text = {"Www, DD MMM YYYY hh:mm:ss GMT"};
    fill_in(text.text, &parts, (const size_t[]){12, 8, 5, 17, 20, 23});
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
