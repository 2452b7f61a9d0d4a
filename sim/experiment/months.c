#include "sim/experiment/months.h"

#include <math.h>

#include "sim/config/clients.h"
#include "sim/config/forecast.h"
#include "sim/config/protocol_mix.h"
#include "sim/experiment/snapshot_probe.h"

/*
 * How far a size may stray from its trend, as whole CAs are copied and moved. One that is copied
 * has at most a tenth of the objects (corpus/real/scale.h), and TWNIC's cache strays by 7%.
 */
#define LUMPINESS 1.15

struct validator_cap {
    const char *name;
    uint64_t bytes; /* 0 is none */
};

struct cap_search {
    struct cell cell; /* of RRDP alone */
    struct clients clients;
    ARRAY(struct validator_cap) caps;
    uint64_t *snapshot_bytes; /* by month; 0 until it is measured */
};

static void free_search(struct cap_search *search)
{
    ARRAY_FREE(&search->caps);
    free(search->snapshot_bytes);
}

/* A year that was typed with four decimals still reaches its month. */
static uint32_t month_of(double year)
{
    return (uint32_t)floor(year * MONTHS_PER_YEAR + 1e-3);
}

static uint32_t first_month(const struct cell *cell)
{
    const struct setting *years = &cell->settings->of[OPTION_YEAR];
    uint32_t first = 0;
    for (size_t i = 0; i < years->values.count; i++) {
        const struct value year = years->values.items[i];
        if (year.kind != VALUE_NULL && year.real < cell->year)
            first = MAX_OF(first, month_of(year.real) + 1);
    }
    return first;
}

static struct cell cell_at(const struct cap_search *search, uint32_t month)
{
    struct cell cell = search->cell;
    cell_set(&cell, OPTION_YEAR, value_real((double)month / MONTHS_PER_YEAR));
    return cell;
}

/* The cell's own. The ideal client has no cap, so every built-in validator stands in for it. */
static bool find_caps(struct cap_search *search, struct error *err)
{
    if (!cell_clients(&search->cell, &search->clients, err))
        return false;
    for (size_t i = 0; i < search->clients.count; i++) {
        const struct client_kind *client = &search->clients.items[i];
        const struct validator_cap cap = {client->name, client->profile.rules.most_file_bytes};
        if (cap.bytes > 0 || strcmp(cap.name, CLIENT_IDEAL) != 0)
            ARRAY_PUSH(&search->caps, cap);
    }
    if (search->caps.count > 0)
        return true;
    for (size_t i = 0; profile_client_name(i) != NULL; i++) {
        struct profiles profiles = {0};
        const char *name = profile_client_name(i);
        if (!profile_load(&profiles, "client", name, err))
            return false;
        if (strcmp(name, CLIENT_IDEAL) != 0)
            ARRAY_PUSH(&search->caps,
                       ((struct validator_cap){name, profiles.client.rules.most_file_bytes}));
    }
    return true;
}

static bool measure(struct cap_search *search, uint32_t month, struct error *err)
{
    const struct cell cell = cell_at(search, month);
    if (search->snapshot_bytes[month] > 0 ||
        snapshot_probe(&cell, &search->snapshot_bytes[month], err))
        return true;
    return fail_in(err, "month %u", month);
}

/*
 * Until RSA retires, a migration only raises the size or only lowers it. So the sizes at both ends,
 * each carried to the other by growth alone, bound those between.
 */
static bool may_cross(const struct cap_search *search, uint32_t first, uint32_t last)
{
    const struct cell early = cell_at(search, first);
    const struct cell late = cell_at(search, last);
    if (cell_has_retired(&early) != cell_has_retired(&late))
        return true;
    const double growth = cell_growth_factor(&late) / cell_growth_factor(&early);
    const double early_bytes = (double)search->snapshot_bytes[first];
    const double late_bytes = (double)search->snapshot_bytes[last];
    const double least = fmin(early_bytes, late_bytes / growth) / LUMPINESS;
    const double most = fmax(early_bytes * growth, late_bytes) * LUMPINESS;
    for (size_t i = 0; i < search->caps.count; i++) {
        const double cap = (double)search->caps.items[i].bytes;
        if (cap > 0 && least <= cap && cap <= most)
            return true;
    }
    return false;
}

/* Halves each stretch between two measured months, until no cap can lie within it. */
static bool refine(struct cap_search *search, uint32_t first, uint32_t last, struct error *err)
{
    if (!measure(search, first, err) || !measure(search, last, err))
        return false;
    while (first < last) {
        uint32_t next = first + 1;
        while (next < last && search->snapshot_bytes[next] == 0)
            next++;
        if (next == first + 1 || !may_cross(search, first, next))
            first = next;
        else if (!measure(search, (first + next) / 2, err))
            return false;
    }
    return true;
}

static void add_rows(const struct cap_search *search, struct validator_cap cap, uint32_t last,
                     struct child_rows *rows)
{
    struct value row[FIELD_COUNT] = {[FIELD_CLIENT] = value_text(cap.name)};
    if (cap.bytes > 0)
        row[FIELD_CAP_BYTES] = value_integer(cap.bytes);
    for (uint32_t month = 0; month <= last; month++) {
        row[FIELD_MONTH] = value_integer(month);
        row[FIELD_SNAPSHOT_BYTES] = value_integer(search->snapshot_bytes[month]);
        if (search->snapshot_bytes[month] > 0)
            child_rows_add(rows, TABLE_MONTHS, row);
    }
}

static const struct cell *rrdp_part(const struct protocol_parts *parts)
{
    for (size_t i = 0; i < parts->count; i++) {
        if (parts->items[i].cell.protocol->family == FAMILY_RRDP)
            return &parts->items[i].cell;
    }
    return NULL;
}

bool months_measure(const struct cell *cell, const struct record *record, struct child_rows *rows,
                    struct error *err)
{
    if (!cell_is_forecast(cell) || cell->is_external || cell->on_top_of != NULL ||
        value_is(record->of[FIELD_OUTCOME], "unsupported"))
        return true;
    const uint32_t first = first_month(cell);
    const uint32_t last = month_of(cell->year);
    struct protocol_parts parts;
    if (!cell_protocol_parts(cell, &parts, err))
        return false;
    if (rrdp_part(&parts) == NULL || first > last)
        return true;
    SCOPED(free_search)
    struct cap_search search = {.cell = *rrdp_part(&parts),
                                .snapshot_bytes = xcalloc(last + 1, sizeof(uint64_t))};
    /* A mix's record may have Erik's snapshot instead. */
    if (parts.count == 1 && cell_at(&search, last).year == cell->year)
        search.snapshot_bytes[last] = record->of[FIELD_LARGEST_SNAPSHOT_BYTES].integer;
    if (!find_caps(&search, err) || !refine(&search, first, last, err))
        return false;
    for (size_t i = 0; i < search.caps.count; i++)
        add_rows(&search, search.caps.items[i], last, rows);
    return true;
}
