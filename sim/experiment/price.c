#include "sim/experiment/price.h"

#include <math.h>

static bool has(const struct value *row, enum field field)
{
    return row[field].kind != VALUE_NULL;
}

/* Otherwise any edges count as the operator's own servers. */
static bool prices_edges_apart(const struct value *row)
{
    return has(row, FIELD_CDN_PRICE_PER_GB) && has(row, FIELD_MONTHLY_EDGE_BYTES);
}

static double own_bytes(const struct value *row)
{
    return value_number(
        row[prices_edges_apart(row) ? FIELD_MONTHLY_ORIGIN_BYTES : FIELD_MONTHLY_EGRESS_BYTES]);
}

static double charge(const struct value *row, enum field price, double units)
{
    return units * value_number(row[price]);
}

/* `transit_share` is the row's part of its percentile. */
static struct value cost_of(const struct value *row, double transit_share)
{
    const bool is_apart = prices_edges_apart(row);
    const bool has_price = has(row, FIELD_PRICE_PER_GB) || has(row, FIELD_PRICE_PER_MBIT) ||
                           has(row, FIELD_PRICE_PER_MILLION_REQUESTS) || is_apart;
    if (!has_price || !has(row, FIELD_MONTHLY_EGRESS_BYTES))
        return (struct value){0};
    const double own_bps =
        value_number(row[is_apart ? FIELD_ORIGIN_P95_BPS : FIELD_SERVER_P95_BPS]);
    const double cost =
        charge(row, FIELD_PRICE_PER_GB, own_bytes(row) / 1e9) +
        charge(row, FIELD_PRICE_PER_MBIT, transit_share * own_bps / 1e6) +
        charge(row, FIELD_CDN_PRICE_PER_GB, value_number(row[FIELD_MONTHLY_EDGE_BYTES]) / 1e9) +
        charge(row, FIELD_PRICE_PER_MILLION_REQUESTS,
               value_number(row[FIELD_MONTHLY_REQUESTS]) / 1e6);
    return value_real(round_significant(cost, 10));
}

static struct record child_of(const struct record *record, const struct child_rows *children,
                              enum table table, size_t index)
{
    struct record row = *record;
    child_rows_get(children, table, index, row.of);
    return row;
}

/* A host's transports have one percentile, and share its price by their bytes. */
static void price_hosts(const struct record *record, struct child_rows *children)
{
    const size_t count = children->count[TABLE_HOSTS];
    for (size_t i = 0; i < count;) {
        struct record rows[2] = {child_of(record, children, TABLE_HOSTS, i)};
        if (i + 1 < count)
            rows[1] = child_of(record, children, TABLE_HOSTS, i + 1);
        const bool is_pair = value_equal(rows[0].of[FIELD_HOST], rows[1].of[FIELD_HOST]) &&
                             value_is(rows[0].of[FIELD_TRANSPORT], "rrdp") &&
                             value_is(rows[1].of[FIELD_TRANSPORT], "rsync");
        const double bytes = own_bytes(rows[0].of) + (is_pair ? own_bytes(rows[1].of) : 0);
        for (size_t j = 0; j <= (size_t)is_pair; j++) {
            struct value *row = rows[j].of;
            row[FIELD_MONTHLY_COST] = cost_of(row, own_bytes(row) / fmax(bytes, 1));
            child_rows_set(children, TABLE_HOSTS, i++, row);
        }
    }
}

void price_month(struct record *record, struct child_rows *children)
{
    record->of[FIELD_MONTHLY_COST] = cost_of(record->of, 1);
    price_hosts(record, children);
    for (size_t i = 0; i < children->count[TABLE_SEEDS]; i++) {
        struct record row = child_of(record, children, TABLE_SEEDS, i);
        row.of[FIELD_MONTHLY_COST] = cost_of(row.of, 1);
        child_rows_set(children, TABLE_SEEDS, i, row.of);
    }
}
