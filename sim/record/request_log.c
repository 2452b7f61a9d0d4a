#include "sim/record/request_log.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/csv_rows.h"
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

static bool read_time(struct span text, double *time_ms)
{
    return quantity_parse(QUANTITY_FACTOR, text, time_ms, &(struct error){0}) && *time_ms >= 0 &&
           *time_ms < 1e12;
}

static bool read_flag(struct span word, bool *flag)
{
    *flag = text_equal_fold(word, SPAN("true"));
    return *flag || text_equal_fold(word, SPAN("false"));
}

static bool read_text(struct span text, struct arena *arena, struct span *kept)
{
    *kept = span_of(arena_text(arena, text), text.len);
    return text_is_printable(text);
}

static bool read_request(const struct csv_row *row, struct arena *texts,
                         struct logged_request *request)
{
    enum {
        START,
        END,
        CONNECTION,
        TRANSPORT,
        HOST,
        PATH,
        STATUS,
        CONDITIONAL,
        CODING,
        BODY,
        WHOLE
    };
    const struct span *of = row->fields;
    return row->count > WHOLE && read_time(of[START], &request->start_ms) &&
           read_time(of[END], &request->end_ms) &&
           text_to_uint(of[CONNECTION], &request->connection) &&
           read_text(of[TRANSPORT], texts, &request->transport) &&
           read_text(of[HOST], texts, &request->host) &&
           read_text(of[PATH], texts, &request->path) &&
           text_to_uint(of[STATUS], &request->status) &&
           read_flag(of[CONDITIONAL], &request->is_conditional) &&
           read_text(of[CODING], texts, &request->coding) &&
           text_to_uint(of[BODY], &request->body_bytes) && read_flag(of[WHOLE], &request->is_whole);
}

static bool take_request(void *context, const struct csv_row *row, struct error *err)
{
    struct logged_requests *requests = context;
    struct logged_request request = {0};
    if (row->is_first)
        return true;
    if (!read_request(row, &requests->texts, &request) || request.end_ms < request.start_ms)
        return fail(err, "line %zu is not a request", row->line);
    ARRAY_PUSH(requests, request);
    return true;
}

bool request_log_read(struct span csv, struct logged_requests *requests, struct error *err)
{
    if (!span_starts_with(text_skip_bom(csv), SPAN(HEADING)))
        return fail(err, "line 1 is not the heading of a request log");
    return csv_rows_read(csv, take_request, requests, err);
}

void logged_requests_free(struct logged_requests *requests)
{
    ARRAY_FREE(requests);
    arena_free(&requests->texts);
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
