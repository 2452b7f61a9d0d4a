#include "sim/actors/publishers.h"

static bool open_service(struct route_service *service, const struct published_setup *setup,
                         struct error *err)
{
    service->published = published_new(setup, err);
    if (service->published == NULL)
        return false;
    service->memo = sync_memo_new(service->published);
    return true;
}

struct publishers *publishers_new(const struct published_setup *setup, struct error *err)
{
    struct publishers *publishers = xcalloc(1, sizeof *publishers);
    if (!open_service(&publishers->services[ROUTE_USUAL], setup, err)) {
        publishers_free(publishers);
        return NULL;
    }
    publishers->fallback_step = setup->corpus->baseline;
    return publishers;
}

void publishers_free(struct publishers *publishers)
{
    if (publishers == NULL)
        return;
    for (size_t i = 0; i < ROUTE_COUNT; i++) {
        sync_memo_free(publishers->services[i].memo);
        published_free(publishers->services[i].published);
    }
    ARRAY_FREE(&publishers->shown);
    free(publishers);
}

bool publishers_show(struct publishers *publishers, const struct step *step,
                     const struct step *fallback_step, int64_t now_s, struct error *err)
{
    publishers->fallback_step = fallback_step;
    const struct showing showing = {.date_s = now_s, .step = step, .fallback_step = fallback_step};
    ARRAY_PUSH(&publishers->shown, showing);
    return published_advance(publishers_usual(publishers), step, now_s, err);
}

void publishers_restart(struct publishers *publishers, size_t host, int64_t date_s)
{
    ARRAY_PUSH(&publishers->shown, ((struct showing){.date_s = date_s, .restarted_host = host}));
    published_restart(publishers_usual(publishers), host);
}

bool publishers_open_fallback(struct publishers *publishers, struct error *err)
{
    const struct published *usual = publishers_usual(publishers);
    struct route_service *service = &publishers->services[ROUTE_FALLBACK];
    if (service->published == NULL) {
        struct published_setup setup = usual->setup;
        setup.protocol = protocol_find(setup.protocol->fallback);
        setup.expected_fault = FAULT_NONE;
        if (!open_service(service, &setup, err))
            return false;
    }
    return published_advance(service->published, publishers->fallback_step, usual->now_s, err);
}
