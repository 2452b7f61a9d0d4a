/* A repository served to outside clients: RRDP and Erik over HTTPS, and rsync for each host. */
#pragma once

#include "netem/io/hosting.h"

/* What rsync's servers offer. */
struct rsync_offer {
    const struct step *step;  /* which only moves forward */
    enum fault_kind *outages; /* by host, for rsync_server_set_outage */
};

/* The service borrows all of these. */
struct service_setup {
    struct site *site;               /* whose fault strikes rsync too */
    const struct rsync_offer *offer; /* as it stands at first, and after each `advance` */
    int https_listener;
    int rsync_listener;
    const char *web_host;  /* that clients will ask for */
    struct endpoint rsync; /* of that listener, for the first host; the others take free ports */
    int64_t interval_ms;   /* between steps; 0 for no timer */
    int trigger_fd;        /* each line that comes here is a step too */
    struct visit_sink visits;
    /* Publishes the next step on the site, and updates the offer, unless there is no more. */
    bool (*advance)(void *context, bool *has_moved, struct error *err);
    void (*announce)(void *context); /* once that step is served over every protocol */
    void *context;
};

struct service;

/* NULL on failure. */
struct service *service_new(const struct service_setup *setup, struct error *err);
/* Its files are temporary. */
const struct hosting *service_hosting(const struct service *service);
uint16_t service_rsync_port(const struct service *service, size_t host);
/* Serves until SIGINT, SIGTERM or SIGHUP. */
bool service_run(struct service *service, struct error *err);
/* Ends every connection, and removes the temporary files. */
void service_free(struct service *service);
