/*
 * One line of a server's log: the combined format of nginx and Apache, CloudFront's standard logs,
 * or what rsyncd writes to its own file or to syslog. Each line shows its format, and may be
 * framed as in RFC 5424 or RFC 3164.
 */
#pragma once

#include "base/span.h"

enum log_event {
    LOG_UNREADABLE,
    LOG_REMARK, /* well formed, but about no request */
    LOG_HTTP,
    LOG_RSYNC_REQUEST, /* it has no bytes yet */
    LOG_RSYNC_SENT,    /* it has only a time and bytes */
    LOG_RSYNC_REFUSAL  /* it has only a time */
};

/* Its text lies in the line or in the parser. */
struct log_entry {
    enum log_event event;
    int64_t time_s; /* a time without a zone is taken for UTC */
    struct span address;
    struct span forwarded_for; /* the client's address according to a proxy, if the line has it */
    struct span agent;
    struct span path; /* without its query */
    bool is_get;
    unsigned status;
    uint64_t bytes;
};

enum { LOG_COLUMNS_USED = 8 };

/* One for each file. Start it as `{.modified_s = ...}`. */
struct log_parser {
    int64_t modified_s; /* of the file, which gives syslog's dates their year */
    char day[32];       /* the last date and zone, as written */
    int64_t day_start_s;
    size_t column_count; /* that CloudFront's header names; 0 before there is one */
    size_t columns[LOG_COLUMNS_USED];
    uint8_t agent[256];
};

/* `line` has no line end. */
struct log_entry log_parse_line(struct log_parser *parser, struct span line);
