/* Bills by the percentile and behind a CDN, against sums worked out by hand. */
#include "tests/support/support.h"

#include "sim/experiment/bill.h"
#include "sim/experiment/price.h"

#define HOUR "run --roas 50 --suite rsa-2048 --duration 1h --fidelity sizes --clients 600"

/*
 * 200 minutes are 40 periods, and a month is 216 of those. In each, the edges send 270 MB and fetch
 * 7.5 MB, and rsync sends 30 MB. So clients get 8 Mbit/s, and the origin sends 1 Mbit/s. Its one
 * burst of 700 MB is in the 5% that transit drops. A month has 2,332.8 GB from the edges, and from
 * the origin 216 GB of misses and 259.2 GB of rsync.
 */
static struct record month_behind_a_cdn(void)
{
    struct engine engine = {0};
    struct servers *servers = servers_new(&engine, 1, NULL);
    struct server_account *account = servers->accounts;
    servers_meter_periods(servers, 12000);
    for (size_t i = 0; i < 40; i++)
        servers->items[0].meter.periods.bytes[i] = 300e6;
    server_account_add(account, TRANSPORT_HTTP, (struct server_usage){.bytes = 10.8e9});
    server_account_add(account, TRANSPORT_RSYNC, (struct server_usage){.bytes = 1.2e9});
    server_account_add_origin(account, TRANSPORT_HTTP, 300e6, 0, 12000000000000);
    server_account_add_origin(account, TRANSPORT_HTTP, 700e6, 5, 5);
    server_account_add_origin(account, TRANSPORT_RSYNC, 1.2e9, 0, 12000000000000);
    const struct server_conditions limits[] = {{.rate_bps = 1e9}};
    const struct bill_basis basis = {servers, servers, limits, 12000, true};
    const struct billed_usage none = {0};
    struct record record = record_new();
    bill_record(&record, none, bill_add_server(none, &basis, 0, false), bill_p95(&basis, 0, 1));
    servers_free(servers);
    return record;
}

static double cost_with(struct record *record, enum field price, double amount)
{
    record->of[price] = value_real(amount);
    price_month(record, &(struct child_rows){0});
    return record->of[FIELD_MONTHLY_COST].real;
}

TEST(each_price_adds_what_it_does_by_hand)
{
    struct record record = month_behind_a_cdn();
    check_near("as own servers", cost_with(&record, FIELD_PRICE_PER_MBIT, 3), 24, 1e-9, 0);
    check_near("edges apart", cost_with(&record, FIELD_CDN_PRICE_PER_GB, 0.01), 3 + 23.328, 1e-9,
               0);
    check_near("the origin's bytes", cost_with(&record, FIELD_PRICE_PER_GB, 0.1),
               3 + 23.328 + 47.52, 1e-9, 0);
}

/* The origin's bytes of the hour are counted by the CDN, apart from the bill. */
TEST(a_cdn_saves_money_at_its_own_price)
{
    const json_t *records =
        records_of(HOUR " --poll 10min --protocol-mix rrdp:95,rsync:5 --cdn none,generic "
                        "--cold-starts 50% --price-per-gb 1 --cdn-price-per-gb 0.1");
    const json_t *cdn = json_array_get(records, 1);
    const double edge_gb = number_in(cdn, "monthly_edge_bytes") / 1e9;
    const double origin_gb = number_in(cdn, "monthly_origin_bytes") / 1e9;
    check_near("origin", origin_gb, 720 * number_in(cdn, "origin_bytes") / 1e9, 0.01, 0);
    check_near("cost", number_in(cdn, "monthly_cost"), origin_gb + 0.1 * edge_gb, 1e-8, 0);
    CHECK(number_in(cdn, "monthly_cost") <
              number_in(json_array_get(records, 0), "monthly_cost") / 2,
          "the CDN saves too little");
}

TEST(a_hosts_transports_share_its_transit)
{
    const json_t *hosts =
        records_of(HOUR " --protocol-mix rrdp:1,rsync:1 --price-per-mbit 2 --by host");
    const json_t *rrdp = json_array_get(hosts, 0);
    const json_t *rsync = json_array_get(hosts, 1);
    check_near("both", number_in(rrdp, "monthly_cost") + number_in(rsync, "monthly_cost"),
               2 * number_in(rrdp, "server_p95_bps") / 1e6, 1e-8, 0);
}

TEST(each_of_several_prices_gives_the_rows_that_it_gives_alone)
{
    static const char *const tables[] = {"cell", "host", "seed"};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        const char *run =
            text(HOUR " --protocol rrdp --repeat 2 --by %s --price-per-mbit", tables[i]);
        const json_t *both = records_of(text("%s 1,7", run));
        const json_t *alone = records_of(text("%s 7", run));
        const size_t count = json_array_size(alone);
        assert_int_equal(json_array_size(both), 2 * count);
        const double cost = number_in(json_array_get(alone, count - 1), "monthly_cost");
        CHECK(cost > 0, "no cost by %s", tables[i]);
        check_near("at 7", number_in(json_array_get(both, 2 * count - 1), "monthly_cost"), cost, 0,
                   0);
        check_near("at 1", number_in(json_array_get(both, count - 1), "monthly_cost"), cost / 7,
                   1e-8, 0);
    }
}

TEST(a_price_of_egress_replaces_those_of_a_weaker_config)
{
    MUST(fs_write("example.yaml", SPAN("price-per-gb: 1000\n"), ERR));
    MUST(fs_write("transit.yaml", SPAN("price-per-mbit: 2\n"), ERR));
    MUST(fs_write("both.yaml", SPAN("price-per-mbit: 2\nprice-per-gb: 3\n"), ERR));
    static const struct {
        const char *words;
        double per_gb;
        double per_mbit;
    } cases[] = {{"example.yaml --price-per-mbit 2", 0, 2},
                 {"example.yaml transit.yaml", 0, 2},
                 {"transit.yaml --price-per-gb 3", 3, 0},
                 {"example.yaml both.yaml", 3, 2},
                 {"example.yaml --price-per-mbit 2 --price-per-gb 3", 3, 2}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const json_t *cell = only_record(text(HOUR " --protocol rrdp %s", cases[i].words));
        check_near(cases[i].words, number_in(cell, "monthly_cost"),
                   cases[i].per_gb * number_in(cell, "monthly_egress_bytes") / 1e9 +
                       cases[i].per_mbit * number_in(cell, "server_p95_bps") / 1e6,
                   1e-8, 0);
    }
}

RUN_TESTS(T(each_price_adds_what_it_does_by_hand), T(a_cdn_saves_money_at_its_own_price),
          T(a_price_of_egress_replaces_those_of_a_weaker_config),
          T(a_hosts_transports_share_its_transit),
          T(each_of_several_prices_gives_the_rows_that_it_gives_alone))
