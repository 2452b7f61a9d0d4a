#include "sim/input/log_line.h"

#include <time.h>

#include "base/array.h"
#include "base/text.h"
#include "base/utc.h"

enum { CLOCK_BYTES = sizeof "hh:mm:ss" - 1, DATE_BYTES = sizeof "YYYY-MM-DD" - 1 };

/* No response is this long, and sums of shorter ones are far from overflowing. */
#define MOST_BYTES (UINT64_C(1) << 40)

static bool skip(struct span *rest, struct span prefix)
{
    if (!span_starts_with(*rest, prefix))
        return false;
    span_take(rest, prefix.len);
    return true;
}

/* Moves to just after the first `mark`. */
static bool skip_past(struct span *rest, struct span mark)
{
    const uint8_t *found =
        rest->len > 0 ? memmem(rest->data, rest->len, mark.data, mark.len) : NULL;
    if (found != NULL)
        span_take(rest, (size_t)(found - rest->data) + mark.len);
    return found != NULL;
}

static bool read_bytes(struct span text, uint64_t *bytes)
{
    return span_equal(text, SPAN("-")) || (text_to_uint(text, bytes) && *bytes < MOST_BYTES);
}

static bool read_status(struct span text, unsigned *status)
{
    uint64_t number = 0;
    if (text.len != 3 || !text_to_uint(text, &number))
        return false;
    *status = (unsigned)number;
    return true;
}

/* --- Times --- */

static bool find_day_start(const char *day, int64_t modified_s, int64_t *start_s)
{
    static const char *const forms[] = {"%d/%b/%Y %z", "%F %z", "%Y/%m/%d %z", "%b %d %z"};
    struct tm modified = {0};
    gmtime_r(&(time_t){modified_s + DAY_S}, &modified);
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        struct tm date = {.tm_year = -1};
        const char *rest = strptime(day, forms[i], &date);
        if (rest == NULL || *rest != '\0')
            continue;
        if (date.tm_year == -1)
            date.tm_year = modified.tm_year - (date.tm_mon > modified.tm_mon);
        const long offset_s = date.tm_gmtoff;
        *start_s = timegm(&date) - offset_s;
        return true;
    }
    return false;
}

static bool read_clock(struct span clock, int64_t *seconds)
{
    if (clock.len != CLOCK_BYTES || clock.data[2] != ':' || clock.data[5] != ':')
        return false;
    *seconds = 0;
    for (size_t at = 0; at < CLOCK_BYTES; at += 3) {
        if (!text_is_digit(clock.data[at]) || !text_is_digit(clock.data[at + 1]))
            return false;
        *seconds =
            *seconds * 60 + (int64_t)(clock.data[at] - '0') * 10 + (clock.data[at + 1] - '0');
    }
    return *seconds <= DAY_S;
}

/* A date, one byte, a clock, any fraction and any zone. Only a new day costs a call to strptime. */
static bool read_time(struct log_parser *parser, struct span date, struct span rest,
                      int64_t *time_s)
{
    int64_t clock_s = 0;
    if (!read_clock(span_take(&rest, CLOCK_BYTES), &clock_s))
        return false;
    while (rest.len > 0 && (*rest.data == '.' || *rest.data == ' ' || text_is_digit(*rest.data)))
        span_take(&rest, 1);
    const struct span zone = rest.len > 0 ? rest : SPAN("Z");
    char day[sizeof parser->day] = {0};
    if (date.len == 0 || date.len + 1 + zone.len >= sizeof day)
        return false;
    memcpy(day, date.data, date.len);
    day[date.len] = ' ';
    memcpy(day + date.len + 1, zone.data, zone.len);
    if (memcmp(day, parser->day, sizeof day) != 0) {
        if (!find_day_start(day, parser->modified_s, &parser->day_start_s))
            return false;
        memcpy(parser->day, day, sizeof day);
    }
    *time_s = parser->day_start_s + clock_s;
    return true;
}

static bool read_stamp(struct log_parser *parser, struct span stamp, int64_t *time_s)
{
    if (stamp.len <= DATE_BYTES)
        return false;
    size_t date_len = DATE_BYTES;
    if (text_is_letter(*stamp.data))
        date_len = strlen("Dec 31");
    else if (stamp.data[2] == '/')
        date_len = strlen("31/Dec/2026");
    const struct span date = span_take(&stamp, date_len);
    span_take(&stamp, 1);
    return read_time(parser, date, stamp, time_s);
}

/* --- nginx and Apache --- */

/* The next text between quotes. Apache puts a backslash before a quote or a backslash within. */
static bool take_quoted(struct span *rest, struct span *text)
{
    span_take_until(rest, '"');
    for (size_t from = 0; from < rest->len;) {
        const uint8_t *quote = memchr(rest->data + from, '"', rest->len - from);
        if (quote == NULL)
            return false;
        const size_t len = (size_t)(quote - rest->data);
        size_t backslashes = 0;
        while (backslashes < len && rest->data[len - 1 - backslashes] == '\\')
            backslashes++;
        from = len + 1;
        if (backslashes % 2 == 1)
            continue;
        *text = span_take(rest, len);
        span_take(rest, 1);
        return rest->len == 0 || skip(rest, SPAN(" ")) || skip(rest, SPAN("\t"));
    }
    return false;
}

static struct span without_port(struct span host)
{
    if (skip(&host, SPAN("[")))
        return span_take_until(&host, ']');
    struct span port = host;
    const struct span name = span_take_until(&port, ':');
    return port.len > 0 && memchr(port.data, ':', port.len) != NULL ? host : name;
}

static bool looks_numeric(struct span host)
{
    return host.len > 0 && ((text_is_digit(*host.data) && text_is_digit(host.data[host.len - 1])) ||
                            memchr(host.data, ':', host.len) != NULL);
}

/* A virtual host may stand before the address or after it. A user's name, after a -, is anything.
 */
static struct span find_address(struct span words)
{
    struct span address = {0};
    while (words.len > 0) {
        struct span word = span_take_until(&words, ' ');
        /* Apache can log X-Forwarded-For in place of the address, and that lists proxies last. */
        if (memchr(word.data, ',', word.len) != NULL)
            return without_port(span_take_until(&word, ','));
        word = without_port(word);
        if (address.len > 0 && span_equal(word, SPAN("-")))
            break;
        if (address.len == 0 || looks_numeric(word) || !looks_numeric(address))
            address = word;
    }
    return address;
}

static bool read_request(struct span request, struct log_entry *entry)
{
    entry->is_get = span_equal(span_take_until(&request, ' '), SPAN("GET"));
    struct span target = span_take_until(&request, ' ');
    entry->path = span_take_until(&target, '?');
    return entry->path.len > 0 && span_starts_with(request, SPAN("HTTP/"));
}

static bool read_combined(struct log_parser *parser, struct span line, struct log_entry *entry)
{
    enum { LONGEST_STAMP = 40 };
    struct span rest = line;
    struct span stamp;
    do {
        span_take_until(&rest, '[');
        if (rest.len == 0)
            return false;
        struct span start = span_of(rest.data, MIN_OF(rest.len, LONGEST_STAMP));
        stamp = span_take_until(&start, ']');
    } while (!read_stamp(parser, stamp, &entry->time_s));
    entry->address = find_address(span_of(line.data, (size_t)(stamp.data - line.data) - 1));
    struct span text;
    if (!take_quoted(&rest, &text) || !read_request(text, entry))
        return false;
    if (!read_status(span_take_until(&rest, ' '), &entry->status) ||
        !read_bytes(span_take_until(&rest, ' '), &entry->bytes))
        return false;
    if (!take_quoted(&rest, &text) || !take_quoted(&rest, &entry->agent))
        return false;
    /* The configuration that nginx ships adds X-Forwarded-For here. */
    if (span_starts_with(rest, SPAN("\"")) && take_quoted(&rest, &text))
        entry->forwarded_for = span_take_until(&text, ',');
    entry->event = LOG_HTTP;
    return true;
}

/* --- CloudFront --- */

enum column { DATE, CLOCK, BYTES, ADDRESS, METHOD, PATH, STATUS, AGENT, MOST_COLUMNS = 64 };

static const struct {
    const char *name;
    size_t usual_place;
} COLUMNS[LOG_COLUMNS_USED] = {
    [DATE] = {"date", 0},        [CLOCK] = {"time", 1},           [BYTES] = {"sc-bytes", 3},
    [ADDRESS] = {"c-ip", 4},     [METHOD] = {"cs-method", 5},     [PATH] = {"cs-uri-stem", 7},
    [STATUS] = {"sc-status", 8}, [AGENT] = {"cs(User-Agent)", 10}};

static void read_header(struct log_parser *parser, struct span names)
{
    for (size_t i = 0; i < LOG_COLUMNS_USED; i++)
        parser->columns[i] = MOST_COLUMNS;
    names = text_trim(names);
    const char separator = memchr(names.data, '\t', names.len) != NULL ? '\t' : ' ';
    for (parser->column_count = 0; names.len > 0 && parser->column_count < MOST_COLUMNS;
         parser->column_count++) {
        const struct span name = span_take_until(&names, separator);
        for (size_t i = 0; i < LOG_COLUMNS_USED; i++) {
            if (text_equal_fold(name, span_of_text(COLUMNS[i].name)))
                parser->columns[i] = parser->column_count;
        }
    }
}

/* Older logs encode the % of a space's %20 once more. */
static struct span with_spaces(struct log_parser *parser, struct span agent)
{
    size_t len = 0;
    while (agent.len > 0 && len < sizeof parser->agent) {
        if (skip(&agent, SPAN("%20")) || skip(&agent, SPAN("%2520")))
            parser->agent[len++] = ' ';
        else
            parser->agent[len++] = *span_take(&agent, 1).data;
    }
    return span_of(parser->agent, len);
}

static bool read_cloudfront(struct log_parser *parser, struct span line, struct log_entry *entry)
{
    struct span fields[MOST_COLUMNS];
    size_t count = 0;
    while (line.len > 0 && count < MOST_COLUMNS)
        fields[count++] = span_take_until(&line, '\t');
    if (count < parser->column_count)
        return false;
    struct span of[LOG_COLUMNS_USED];
    for (size_t i = 0; i < LOG_COLUMNS_USED; i++) {
        const size_t place = parser->column_count > 0 ? parser->columns[i] : COLUMNS[i].usual_place;
        if (place >= count)
            return false;
        of[i] = fields[place];
    }
    *entry = (struct log_entry){.event = LOG_HTTP,
                                .address = of[ADDRESS],
                                .agent = with_spaces(parser, of[AGENT]),
                                .path = of[PATH],
                                .is_get = span_equal(of[METHOD], SPAN("GET"))};
    return read_time(parser, of[DATE], of[CLOCK], &entry->time_s) &&
           read_status(of[STATUS], &entry->status) && read_bytes(of[BYTES], &entry->bytes);
}

/* --- rsyncd --- */

/* Some releases put commas in the number. */
static bool read_sent(struct span rest, uint64_t *bytes)
{
    for (struct span number = span_take_until(&rest, ' '); number.len > 0;) {
        uint64_t group = 0;
        if (!read_bytes(span_take_until(&number, ','), &group))
            return false;
        *bytes = *bytes * 1000 + group;
        if (*bytes >= MOST_BYTES)
            return false;
    }
    return span_starts_with(rest, SPAN("bytes"));
}

static bool read_rsyncd_message(struct span message, struct log_entry *entry)
{
    entry->event = LOG_REMARK;
    if (skip(&message, SPAN("rsync on "))) {
        entry->event = LOG_RSYNC_REQUEST;
        entry->path = span_take_until(&message, ' ');
        span_take_until(&message, '(');
        const size_t left = message.len;
        entry->address = span_take_until(&message, ')');
        return entry->address.len < left;
    }
    if (skip(&message, SPAN("sent "))) {
        entry->event = LOG_RSYNC_SENT;
        return read_sent(message, &entry->bytes);
    }
    if (span_starts_with(message, SPAN("max connections")))
        entry->event = LOG_RSYNC_REFUSAL;
    return true;
}

/* "2026/12/31 08:58:10 [2070] ...", or by syslog "STAMP HOST rsyncd[2070]: ..." */
static bool read_rsyncd(struct log_parser *parser, struct span line, struct log_entry *entry)
{
    struct span message = line;
    struct span head = span_take_until(&message, '[');
    struct span stamp = text_trim(head);
    if (skip_past(&head, SPAN(" rsync"))) {
        stamp = line;
        if (text_is_letter(*line.data))
            stamp = span_take(&stamp, strlen("Dec 31 08:58:10"));
        else
            stamp = span_take_until(&stamp, ' ');
    }
    if (!text_to_uint(span_take_until(&message, ']'), &(uint64_t){0}))
        return false;
    span_take_until(&message, ' ');
    return read_stamp(parser, stamp, &entry->time_s) && read_rsyncd_message(message, entry);
}

/* --- Syslog as it is sent --- */

static bool skip_priority(struct span *line)
{
    struct span rest = *line;
    if (!skip(&rest, SPAN("<")) || !text_to_uint(span_take_until(&rest, '>'), &(uint64_t){0}))
        return false;
    *line = rest;
    return true;
}

/* A -, or elements in brackets. Within quotes, a backslash escapes the next byte. */
static void skip_structured_data(struct span *rest)
{
    bool is_quoted = false;
    bool is_in_element = false;
    while (rest->len > 0) {
        const uint8_t byte = *span_take(rest, 1).data;
        if (byte == ' ' && !is_in_element)
            return;
        if (byte == '\\')
            span_take(rest, 1);
        else if (byte == '"')
            is_quoted = !is_quoted;
        else if (!is_quoted && (byte == '[' || byte == ']'))
            is_in_element = byte == '[';
    }
}

/* What follows the priority and version in RFC 5424: "STAMP HOST APP PID ID DATA MESSAGE" */
static bool read_rfc5424(struct log_parser *parser, struct span line, struct log_entry *entry)
{
    const struct span stamp = span_take_until(&line, ' ');
    span_take_until(&line, ' ');
    const struct span program = span_take_until(&line, ' ');
    span_take_until(&line, ' ');
    span_take_until(&line, ' ');
    skip_structured_data(&line);
    const struct span message = text_trim(text_skip_bom(line));
    if (!span_starts_with(program, SPAN("rsync")))
        return read_combined(parser, message, entry);
    return read_stamp(parser, stamp, &entry->time_s) && read_rsyncd_message(message, entry);
}

struct log_entry log_parse_line(struct log_parser *parser, struct span line)
{
    static bool (*const FORMATS[])(struct log_parser *, struct span, struct log_entry *) = {
        read_combined, read_cloudfront, read_rsyncd};
    if (skip(&line, SPAN("#Fields:"))) {
        read_header(parser, line);
        return (struct log_entry){.event = LOG_REMARK};
    }
    if (line.len == 0 || *line.data == '#')
        return (struct log_entry){.event = LOG_REMARK};
    if (skip_priority(&line) && skip(&line, SPAN("1 "))) {
        struct log_entry entry = {0};
        return read_rfc5424(parser, line, &entry) ? entry
                                                  : (struct log_entry){.event = LOG_UNREADABLE};
    }
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++) {
        struct log_entry entry = {0};
        if (FORMATS[i](parser, line, &entry))
            return entry;
    }
    return (struct log_entry){.event = LOG_UNREADABLE};
}
