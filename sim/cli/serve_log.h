/*
 * What `serve` prints: lines for people, or one JSON object for each event. Serving goes on even if
 * nobody reads it, so a line that would have to wait is dropped.
 */
#pragma once

#include "netem/io/service.h"
#include "protocols/protocol.h"

struct logged_step {
    uint64_t number;
    struct file_set files;
    uint64_t changed;
    uint64_t hosts_reset;
    uint64_t servers_out;
};

struct serve_log {
    bool is_json;
    int64_t start_ns;
    int64_t start_unix_ns;
};

struct serve_log serve_log_start(bool is_json);
/* It borrows the log. */
struct visit_sink serve_log_visits(struct serve_log *log);
/* Of the protocols over HTTP it names only `sole`, unless that is NULL. */
void serve_log_addresses(const struct serve_log *log, const struct service *service,
                         const struct protocol *sole, struct span web_host);
void serve_log_step(const struct serve_log *log, const struct logged_step *step);
