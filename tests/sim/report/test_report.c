#include "tests/support/support.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sim/report/analysis/crossing.h"
#include "sim/report/output/render.h"
#include "tests/support/report.h"

#define HOSTILE "=1,\"a\"|<script>alert(1)</script>"

static void add_point(struct sheet *sheet, const char *suite, const char *protocol, double churn,
                      uint64_t bytes, const char *failure)
{
    struct record record = record_new();
    record.of[FIELD_FROM] = value_text(HOSTILE);
    record.of[FIELD_SUITE] = value_text(suite);
    record.of[FIELD_SCENARIO] = value_text("churn");
    record.of[FIELD_CHURN] = value_real(churn);
    record.of[FIELD_PROTOCOL] = value_text(protocol);
    record_set_wire(&record, bytes, 0);
    record_set_outcome(&record, failure);
    MUST(sheet_add_row(sheet, record.of));
}

/* 1,000 + 10,000 x meets 4,000 + 2,000 x at x = 3/8. rsync is cheapest, but always fails. */
static void add_known_curves(struct sheet *sheet, const char *suite, uint64_t factor)
{
    for (uint64_t tenths = 0; tenths <= 10; tenths++) {
        const double churn = (double)tenths / 10;
        add_point(sheet, suite, "erik", churn, factor * (1000 + 1000 * tenths), NULL);
        add_point(sheet, suite, "rrdp", churn, factor * (4000 + 200 * tenths), NULL);
        add_point(sheet, suite, "rsync", churn, 1, HOSTILE);
    }
}

TEST(a_known_crossing_is_found_and_a_failure_never_wins)
{
    struct sheet sheet = record_sheet();
    struct analysis analysis;
    struct crossings crossings = {0};
    struct buf words = {0};
    add_known_curves(&sheet, "rsa-2048", 1);
    add_known_curves(&sheet, "ml-dsa-65", 5);
    analysis_open(&analysis, &sheet);
    MUST(analysis.view_count == 1);
    crossings_find(&analysis.views[0], &crossings);
    assert_int_equal(crossings.count, 2);
    check_near("crossing", crossings.items[0].at * 1e6, 375000, 0, 1);
    assert_string_equal(crossings.items[0].better_below, "erik");
    assert_string_equal(
        section_of(&sheet, SECTION_FINDINGS),
        "- Under churn, erik is the cheapest in 8 of 22 cases (1.00 kB to 20.0 kB), and rrdp in 14 "
        "(4.80 kB to 30.0 kB).\n"
        "- Compared with rsa-2048, ml-dsa-65 takes 5 times as many bytes under churn.\n"
        "- 22 of 66 syncs failed. They never win, and are left out of the charts.\n");
    render_sheet(&words, FORMAT_TABLE, &sheet);
    CONTAINS(buf_text(&words), "rsa-2048: erik is cheaper than rrdp up to a churn of about 38%");
    buf_free(&words);
    ARRAY_FREE(&crossings);
    analysis_free(&analysis);
    sheet_free(&sheet);
}

TEST(power_laws_cross_exactly_and_noise_does_not)
{
    struct sheet sheet = record_sheet();
    struct analysis analysis;
    struct crossings crossings = {0};
    for (uint64_t x = 1, i = 0; x <= 1000; x *= 10, i++) {
        add_point(&sheet, "s", "erik", (double)x / 1000, 1000 * x, NULL);
        add_point(&sheet, "s", "rrdp", (double)x / 1000, 30000, NULL);
        add_point(&sheet, "noisy", "erik", (double)x / 1000, 9990 + i % 2 * 20, NULL);
        add_point(&sheet, "noisy", "rrdp", (double)x / 1000, 10000, NULL);
    }
    analysis_open(&analysis, &sheet);
    crossings_find(&analysis.views[0], &crossings);
    assert_int_equal(crossings.count, 1);
    check_near("crossing", crossings.items[0].at * 1e6, 30000, 0, 1);
    ARRAY_FREE(&crossings);
    analysis_free(&analysis);
    sheet_free(&sheet);
}

static void write_hostile_report(void)
{
    struct sheet sheet = record_sheet();
    struct buf out = {0};
    add_known_curves(&sheet, HOSTILE, 1);
    add_known_curves(&sheet, "rsa-2048", 2);
    render_sheet(&out, FORMAT_CSV, &sheet);
    CONTAINS(buf_text(&out), ",\"'=1,\"\"a\"\"|<script>alert(1)</script>\",,");
    buf_clear(&out);
    render_sheet(&out, FORMAT_MARKDOWN, &sheet);
    CONTAINS(buf_text(&out), "| =1,\"a\"\\|&lt;script&gt;alert(1)&lt;/script&gt; | churn |");
    assert_null(strstr(page_of(&sheet, "hostile", HOSTILE), "<script>alert"));
    const char *chart = only_file("hostile/charts/bytes-by-churn-1-a-script*script.svg");
    CONTAINS(must_run(text("xmllint --xpath string(/) %s", chart)), HOSTILE);
    chart = only_file("hostile/charts/cheapest*-print.svg");
    CONTAINS(must_run(text("xmllint --xpath string(/) %s", chart)), HOSTILE);
    CONTAINS((const char *)read_whole(only_file("hostile/charts/cheapest*.csv")).data, "\n\"'=1,");
    buf_free(&out);
    sheet_free(&sheet);
}

TEST(names_stay_text_in_every_format)
{
    write_hostile_report();
}

/* Chromium, driven over its DevTools pipe. */
struct browser {
    pid_t pid;
    int commands;
    FILE *messages;
    const char *session;
    struct buf log; /* every message so far */
};

static void open_browser(struct browser *browser)
{
    need_program("chromium");
    int commands[2];
    int messages[2];
    MUST(pipe2(commands, O_CLOEXEC) == 0 && pipe2(messages, O_CLOEXEC) == 0);
    browser->pid = fork();
    if (browser->pid == 0) {
        const int in = fcntl(commands[0], F_DUPFD, 20);
        const int out = fcntl(messages[1], F_DUPFD, 20);
        if (setpgid(0, 0) == 0 && dup2(open("/dev/null", O_WRONLY), 2) == 2 && dup2(in, 3) == 3 &&
            dup2(out, 4) == 4)
            execlp("chromium", "chromium", "--headless", "--disable-gpu", "--no-first-run",
                   "--disable-quic", "--disable-background-networking",
                   "--disable-component-update", "--disable-sync",
                   "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=profile",
                   "--remote-debugging-pipe", geteuid() == 0 ? "--no-sandbox" : "about:blank",
                   (char *)NULL);
        _exit(127);
    }
    close(commands[0]);
    close(messages[1]);
    browser->commands = commands[1];
    browser->messages = fdopen(messages[0], "r");
}

static const char *await_message(struct browser *browser, const char *part)
{
    for (char *message = NULL;; message = NULL) {
        size_t capacity = 0;
        CHECK(getdelim(&message, &capacity, '\0', browser->messages) > 0,
              "Chromium ended before %s", part);
        const char *copy = text("%s", message);
        free(message);
        buf_printf(&browser->log, "%s\n", copy);
        if (strstr(copy, part) != NULL)
            return copy;
    }
}

/* Gives the reply from the text value of `key` on. */
static const char *call(struct browser *browser, const char *method, const char *parameters,
                        const char *key)
{
    const char *command = text("{\"id\":1,%s\"method\":\"%s\",\"params\":{%s}}", browser->session,
                               method, parameters);
    MUST(fs_write_all(browser->commands, span_of(command, strlen(command) + 1), ERR));
    const char *reply = await_message(browser, "{\"id\":1,");
    if (key == NULL)
        return reply;
    const char *found = strstr(reply, text("\"%s\":\"", key));
    CHECK(found != NULL, "%s", reply);
    found += strlen(key) + 4;
    return text("%.*s", (int)strcspn(found, "\""), found);
}

static void check_page(struct browser *browser, const char *path)
{
    char *absolute = realpath(path, NULL);
    buf_clear(&browser->log);
    call(browser, "Page.navigate", text("\"url\":\"file://%s\"", absolute), NULL);
    free(absolute);
    if (strstr(buf_text(&browser->log), "Page.loadEventFired") == NULL)
        await_message(browser, "Page.loadEventFired");
    const char *script =
        "(() => { const th = [...document.querySelectorAll('th')].find(h => h.textContent === "
        "'wire bytes');"
        " const order = () => { const n = [...document.querySelector('#records tbody').rows].map(r "
        "=> "
        "+r.cells[th.cellIndex].dataset.n);"
        " return n.every((v, i) => !i || n[i - 1] <= v) ? 'rising' : n.every((v, i) => !i || n[i - "
        "1] >= v) ? 'falling' : 'mixed'; };"
        " const click = () => (th.querySelector('button').click(), order());"
        " return [order(), click(), click(), document.scripts.length, "
        "document.querySelectorAll('svg').length > 0].join(); })()";
    assert_string_equal(
        call(browser, "Runtime.evaluate", text("\"expression\":\"%s\"", script), "value"),
        "mixed,rising,falling,1,true");

    const char *log = buf_text(&browser->log);
    static const char *const complaints[] = {"Log.entryAdded", "Runtime.exceptionThrown",
                                             "Runtime.consoleAPICalled"};
    for (size_t i = 0; i < COUNT_OF(complaints); i++)
        CHECK(strstr(log, complaints[i]) == NULL, "%.600s", strstr(log, complaints[i]));
    const char *own_request = strstr(log, "\"Network.requestWillBeSent\"");
    assert_non_null(own_request);
    assert_null(strstr(own_request + 1, "\"Network.requestWillBeSent\""));
}

TEST(chromium_shows_no_error_makes_no_request_and_sorts)
{
    must_run("rpkisim run --roas 20 --churn 5%,20%,80% --link metro,satellite --out saved");
    must_run("rpkisim run --roas 20 --duration 1h --clients 10 --out timeline");
    write_hostile_report();
    struct browser browser = {.session = ""};
    open_browser(&browser);
    const char *target =
        call(&browser, "Target.createTarget", "\"url\":\"about:blank\"", "targetId");
    browser.session = text("\"sessionId\":\"%s\",",
                           call(&browser, "Target.attachToTarget",
                                text("\"targetId\":\"%s\",\"flatten\":true", target), "sessionId"));
    static const char *const domains[] = {"Page", "Network", "Runtime", "Log"};
    for (size_t i = 0; i < COUNT_OF(domains); i++)
        call(&browser, text("%s.enable", domains[i]), "", NULL);
    call(&browser, "Runtime.evaluate", "\"expression\":\"1\"", NULL);
    check_page(&browser, "saved/report.html");
    check_page(&browser, "timeline/report.html");
    check_page(&browser, "hostile/report.html");
    MUST(kill(-browser.pid, SIGKILL) == 0 && waitpid(browser.pid, NULL, 0) == browser.pid);
    close(browser.commands);
    MUST(fclose(browser.messages) == 0);
    buf_free(&browser.log);
}

RUN_TESTS(T(a_known_crossing_is_found_and_a_failure_never_wins),
          T(power_laws_cross_exactly_and_noise_does_not), T(names_stay_text_in_every_format),
          T(chromium_shows_no_error_makes_no_request_and_sorts))
