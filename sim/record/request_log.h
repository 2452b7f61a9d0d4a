/* An external client's requests, as a results folder keeps them: CSV, in the order of their starts.
 */
#pragma once

#include "base/arena.h"
#include "sim/record/tables.h"

/* One HTTP request, or one rsync connection. Its text is borrowed. */
struct logged_request {
    double start_ms; /* since the client started */
    double end_ms;
    uint64_t connection; /* counts from 1 */
    struct span transport;
    struct span host;
    struct span path;
    uint64_t status; /* 0 for rsync, or if nothing was sent */
    bool is_conditional;
    struct span coding;
    uint64_t body_bytes;
    bool is_whole;
};

struct logged_requests {
    ARRAY_MEMBERS(struct logged_request);
    struct arena texts;
};

void logged_requests_free(struct logged_requests *requests);

bool logged_request_is_rsync(const struct logged_request *request);
bool logged_request_is_compressed(const struct logged_request *request);

/* Appends a line, after the heading if `csv` is empty. Unusual bytes in text are percent-encoded.
 */
void request_log_add(struct buf *csv, const struct logged_request *request);
/* Appends to `requests`. A failure names the line. */
bool request_log_read(struct span csv, struct logged_requests *requests, struct error *err);
/* Adds its lines to the table of requests. */
bool request_log_add_rows(struct span csv, struct child_rows *rows, struct error *err);
