/*
 * The stage for somebody else's client: a whole repository under its own host names and the usual
 * ports, in a network that has nothing else. It is for a sandbox's task, and goes away with its
 * process.
 */
#pragma once

#include "netem/io/hosting.h"
#include "netem/testbed/confined.h"
#include "netem/testbed/testbed.h"

/* Others only read it, but for the hosting, on which they publish. */
struct external_stage {
    struct hosting hosting;
    const char *hosts_file;
    const char *resolver_file;
    struct endpoint *rsync_endpoints;
    const char **environment; /* the user's, with the throwaway CA and without proxies */
    bool has_run;
    struct arena arena;
};

/* The setup's web hosts must start with the corpus's own hosts, in their order. */
bool external_stage_open(struct external_stage *stage, const struct hosting_setup *setup,
                         struct error *err);

/* What a client meets at a port. A silent one accepts its connection, and never answers. */
enum port_state { PORT_SERVES, PORT_REFUSES, PORT_IS_SILENT };

struct host_ports {
    enum port_state https;
    enum port_state rsync;
};

struct external_run {
    struct testbed testbed; /* only its link, shaper and seed count */
    const char *const *arguments;
    int64_t timeout_ms;
    const struct host_ports *ports; /* for each of the web hosts */
    struct fault rsync_fault;
    uint64_t sound_rsync_bytes;
    struct visit_sink visits; /* told on the servers' thread; may be `{0}` */
};

/* Serves for as long as the command runs, which starts in a later second than its last run ended.
 * The process must have one thread. */
bool external_stage_run(struct external_stage *stage, const struct external_run *run,
                        struct confined_result *result, struct measurement *measurement,
                        struct error *err);
