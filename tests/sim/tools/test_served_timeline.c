#include "tests/support/validator.h"

#define HOSTS "--shape ./hosts.yaml --roa-rate 100% --reissue 10min --warm-up 0s --duration 20min "

static void advance_to(struct served *served, unsigned minute)
{
    while (served->step < minute)
        served_advance(served);
}

static const char *status_of(const struct served *served, const char *url)
{
    return must_run(
        text("curl -s --noproxy * -o body -w %%{http_code} --cacert %s %s", served->ca_file, url));
}

static const char *attribute_of(const struct served *served, const char *url, const char *name)
{
    assert_string_equal(status_of(served, url), "200");
    const char *at = strstr(must_run("cat body"), text("%s=\"", name)) + strlen(name) + 2;
    return text("%.*s", (int)strcspn(at, "\""), at);
}

static struct served serve(const char *flags)
{
    MUST(fs_write("hosts.yaml",
                  SPAN("shape-version: 1\nhosts:\n- {name: a.example.net, cas: 5, roas: 9}\n"
                       "- {name: b.example.net, cas: 3, roas: 4}\n"),
                  ERR));
    struct served served = {.program = start_program(text("rpkisim serve %s", flags))};
    served.ca_file = await_line(&served.program, "ca-file ");
    await_line(&served.program, "step    0");
    return served;
}

static const char *notification_of(struct served *served, const char *host)
{
    const char *first = await_line(&served->program, "rrdp    ");
    return text("%.*s/rrdp/%s.example.net/notification.xml", (int)(strstr(first, "/rrdp/") - first),
                first, host);
}

TEST(it_publishes_the_deltas_that_run_counts)
{
    struct served served = serve(HOSTS "--seed 1");
    advance_to(&served, 20);
    const double deltas =
        strtod(attribute_of(&served, notification_of(&served, "a"), "serial"), NULL) +
        strtod(attribute_of(&served, notification_of(&served, "b"), "serial"), NULL) - 2;
    served_stop(&served);
    const json_t *run = json_array_get(
        records_of("run " HOSTS "--seed 1 --protocol rrdp --suite rsa-2048 --clients 1"), 0);
    assert_true(deltas > 4);
    assert_int_equal(deltas, number_in(run, "published_deltas"));
}

TEST(a_reset_strikes_its_own_host)
{
    struct served served = serve(HOSTS "--event rrdp-reset@2min:b");
    const char *urls[] = {notification_of(&served, "a"), notification_of(&served, "b")};
    advance_to(&served, 1);
    const char *sessions[] = {attribute_of(&served, urls[0], "session_id"),
                              attribute_of(&served, urls[1], "session_id")};
    advance_to(&served, 2);
    assert_string_equal(attribute_of(&served, urls[0], "session_id"), sessions[0]);
    assert_string_not_equal(attribute_of(&served, urls[1], "session_id"), sessions[1]);
    served_stop(&served);
}

TEST(an_outage_strikes_its_own_host_for_its_own_time)
{
    struct served served = serve(HOSTS "--event outage@1min+2min:a");
    const char *list = text("rsync %s", await_line(&served.program, "rsync   "));
    for (unsigned minute = 0; minute < 4; minute++) {
        const bool is_out = minute == 1 || minute == 2;
        advance_to(&served, minute);
        assert_string_equal(status_of(&served, notification_of(&served, "a")),
                            is_out ? "503" : "200");
        assert_string_equal(status_of(&served, notification_of(&served, "b")), "200");
        assert_int_equal(run_program(list).status != 0, is_out);
    }
    served_stop(&served);
}

TEST(it_obeys_a_publishers_setting_without_a_timeline)
{
    struct served served = serve("--roas 200 --set publisher.max-deltas=2");
    advance_to(&served, 4);
    assert_string_equal(attribute_of(&served, await_line(&served.program, "rrdp    "), "serial"),
                        "5");
    CONTAINS(must_run("cat body"), "<delta serial=\"4\"");
    assert_null(strstr(must_run("cat body"), "<delta serial=\"3\""));
    served_stop(&served);
}

RUN_TESTS(T(it_publishes_the_deltas_that_run_counts), T(a_reset_strikes_its_own_host),
          T(an_outage_strikes_its_own_host_for_its_own_time),
          T(it_obeys_a_publishers_setting_without_a_timeline))
