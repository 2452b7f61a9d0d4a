#include "sim/record/request_log.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/text.h"
#include "base/units.h"
#include "netem/io/visit.h"
#include "sim/record/table_csv.h"

#define HEADING                                                                                    \
    "start_ms,end_ms,connection,transport,host,path,status,conditional,coding,body_bytes,whole"

/* The client chose this text. Encoded so, it needs no quotes and cannot start a formula. */
static void add_text(struct buf *csv, struct span text)
{
    for (size_t i = 0; i < text.len; i++) {
        const uint8_t byte = text.data[i];
        const bool is_plain = (byte < 0x80 && isalnum(byte)) ||
                              (byte != '\0' && strchr(i > 0 ? "/._:-" : "/._:", byte) != NULL);
        buf_printf(csv, is_plain ? "%c" : "%%%02X", byte);
    }
    buf_add_byte(csv, ',');
}

static const char *flag_text(bool flag)
{
    return flag ? "true" : "false";
}

void request_log_add(struct buf *csv, const struct logged_request *request)
{
    buf_add_text(csv, csv->len == 0 ? HEADING "\n" : "");
    buf_printf(csv, "%.1f,%.1f,%" PRIu64 ",", request->start_ms, request->end_ms,
               request->connection);
    add_text(csv, request->transport);
    add_text(csv, request->host);
    add_text(csv, request->path);
    buf_printf(csv, "%" PRIu64 ",%s,", request->status, flag_text(request->is_conditional));
    add_text(csv, request->coding);
    buf_printf(csv, "%" PRIu64 ",%s\n", request->body_bytes, flag_text(request->is_whole));
}

static bool take_time(struct span *line, double *time_ms)
{
    return quantity_parse(QUANTITY_FACTOR, span_take_until(line, ','), time_ms,
                          &(struct error){0}) &&
           *time_ms >= 0 && *time_ms < 1e12;
}

static bool take_flag(struct span *line, bool *flag)
{
    const struct span word = span_take_until(line, ',');
    *flag = text_equal_fold(word, SPAN("true"));
    return *flag || text_equal_fold(word, SPAN("false"));
}

static bool read_request(struct span line, struct logged_request *request)
{
    if (!text_is_printable(line) || !take_time(&line, &request->start_ms) ||
        !take_time(&line, &request->end_ms) ||
        !text_to_uint(span_take_until(&line, ','), &request->connection))
        return false;
    request->transport = span_take_until(&line, ',');
    request->host = span_take_until(&line, ',');
    request->path = span_take_until(&line, ',');
    if (!text_to_uint(span_take_until(&line, ','), &request->status) ||
        !take_flag(&line, &request->is_conditional))
        return false;
    request->coding = span_take_until(&line, ',');
    return text_to_uint(span_take_until(&line, ','), &request->body_bytes) &&
           take_flag(&line, &request->is_whole) && request->start_ms <= request->end_ms;
}

bool request_log_read(struct span csv, struct logged_requests *requests, struct error *err)
{
    csv = text_skip_bom(csv);
    if (!span_starts_with(span_take_until(&csv, '\n'), SPAN(HEADING)))
        return fail(err, "line 1 is not the heading of a request log");
    for (size_t number = 2; csv.len > 0; number++) {
        const struct span line = text_trim(span_take_until(&csv, '\n'));
        struct logged_request request = {0};
        if (line.len == 0)
            continue;
        if (!read_request(line, &request))
            return fail(err, "line %zu is not a request", number);
        ARRAY_PUSH(requests, request);
    }
    return true;
}

bool logged_request_is_rsync(const struct logged_request *request)
{
    return span_equal(request->transport, SPAN(TRANSPORT_NAME_RSYNC));
}

bool logged_request_is_compressed(const struct logged_request *request)
{
    return !span_equal(request->coding, span_of_text(coding_name(CODING_IDENTITY)));
}

static bool take_row(void *rows, const struct value *row, struct error *err)
{
    (void)err;
    child_rows_add(rows, TABLE_REQUESTS, row);
    return true;
}

bool request_log_add_rows(struct span csv, struct child_rows *rows, struct error *err)
{
    return table_csv_read(csv, TABLE_REQUESTS, (struct row_sink){take_row, rows}, err);
}
