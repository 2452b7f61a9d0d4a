/* RRDP as publishers write it, for the client and for --from. */
#include "tests/support/forged.h"

#include "protocols/rrdp/rrdp.h"

#define ORIGIN "https://rrdp.example"
#define A "rsync://h/m/a.roa"
#define B "rsync://h/m/b.roa"

enum { SERIALS = 5 };

static const char *upper_hash(struct span bytes)
{
    const struct digest hash = digest_of(bytes);
    const char *hex = "";
    for (size_t i = 0; i < DIGEST_BYTES; i++)
        hex = text("%s%02X", hex, hash.bytes[i]);
    return hex;
}

static void write_rrdp(const char *name, const char *kind, const char *serial, const char *body)
{
    write_text(
        text("www/%s", name),
        text(
            "\xef\xbb\xbf<?xml version='1.0' encoding='US-ASCII'?>\r\n<!-- by hand -->\r\n"
            "<r:%s serial=' %s ' version='1' xmlns:r='http://www.ripe.net/rpki/rrdp'\r\n"
            "\tsession_id='9DF4B597-AF9E-4DCA-BDDA-719CCE2C4E28'>\r\n%s\r\n</r:%s>\r\n<!-- end -->",
            kind, serial, body, kind));
}

static const char *link_to(const char *name)
{
    return text("uri='" ORIGIN ":443/%s' hash='%s'", name,
                upper_hash(read_whole(text("www/%s", name))));
}

/* A is "one", "two", withdrawn, and "four"; B is empty. Only the first serial has a snapshot. */
static void write_history(const char *const serials[SERIALS])
{
    write_rrdp("0.xml", "snapshot", serials[0],
               "<r:publish uri='" A "'>\r\n\t\tb2\r\n<!-- wrapped -->  5l\r\n</r:publish>");
    write_rrdp("1.xml", "delta", serials[1],
               text("<r:publish hash='%s' uri='" A "'><![CDATA[dHdv]]></r:publish>",
                    upper_hash(SPAN("one"))));
    write_rrdp("2.xml", "delta", serials[2], "");
    write_rrdp("3.xml", "delta", serials[3],
               text("<r:withdraw uri='" A "' hash='%s'> </r:withdraw>", upper_hash(SPAN("two"))));
    write_rrdp("4.xml", "delta", serials[4],
               "<r:publish uri='RSYNC://h/m/a.roa'>Zm91cg=&#13;\n=</r:publish><r:publish uri='" B
               "'/>");
}

static struct store *sync_from_files(struct store *held, const struct vault *vault)
{
    struct http_sync *sync =
        rrdp_sync_new(&(struct sync_setup){.url = ORIGIN "/n.xml", .store = held, .vault = vault});
    for (struct request *request; (request = http_sync_next(sync)) != NULL;) {
        struct span body = read_whole(text("www%s", strrchr(request->url, '/')));
        sync->ops->take_head(sync, request, &(struct response_head){.status = 200});
        while (body.len > 0 && sync->ops->take_data(sync, request, span_take(&body, 7)))
            continue;
        http_sync_end(sync, request, NULL);
    }
    struct store *store = NULL;
    MUST(http_sync_finish(sync, &store, ERR));
    store_release(held);
    return store;
}

static void check_holds(const struct store *store, const char *uri, struct span content)
{
    const struct file *file = file_set_find(store_files(store), uri);
    const struct digest hash = digest_of(content);
    CHECK(file != NULL && digest_equal(&file->hash, &hash), "%s is wrong", uri);
}

static const char *const histories[][SERIALS] = {
    {"8", "09", "+10", "11", "12"},
    {"9223372036854775806", "9223372036854775807", "9223372036854775808", "9223372036854775809",
     "9223372036854775810"},
    {"18446744073709551614", "18446744073709551615", "18446744073709551616", "18446744073709551617",
     "18446744073709551618"},
    {"999999999999999999999999999998", "999999999999999999999999999999",
     "1000000000000000000000000000000", "1000000000000000000000000000001",
     "1000000000000000000000000000002"},
};

TEST(the_client_follows_deltas_in_any_order_at_any_serial)
{
    const struct vault vault = memory_vault();
    for (size_t i = 0; i < COUNT_OF(histories); i++) {
        const char *const *serials = histories[i];
        write_history(serials);
        const char *links = text("<r:snapshot %s/>", link_to("0.xml"));
        write_rrdp("n.xml", "notification", serials[0], links);
        struct store *store = sync_from_files(NULL, &vault);
        check_holds(store, A, SPAN("one"));

        static const size_t order[] = {2, 4, 1, 3};
        for (size_t j = 0; j < COUNT_OF(order); j++)
            links = text("<r:delta serial='%s' %s/>%s", serials[order[j]],
                         link_to(text("%zu.xml", order[j])), links);
        write_rrdp("n.xml", "notification", serials[SERIALS - 1], links);
        store = sync_from_files(store, &vault);
        check_holds(store, A, SPAN("four"));
        check_holds(store, B, SPAN(""));
        store_release(store);
    }
    const json_t *notification = json_array_get(records_of("inspect www/n.xml"), 0);
    assert_string_equal(text_in(notification, "serial"), histories[3][4]);
    assert_string_equal(text_in(notification, "oldest_delta"), histories[3][1]);
}

TEST(a_folder_of_the_same_files_replays)
{
    static const double repo_bytes[SERIALS - 1] = {3, 3, 0, 4};
    write_text("www/._0.xml", "a Mac's resource fork");
    for (size_t i = 0; i < COUNT_OF(histories); i++) {
        write_history(histories[i]);
        const json_t *records = records_of("run --from www --protocol rrdp");
        assert_int_equal(json_array_size(records), SERIALS - 1);
        for (size_t j = 0; j < SERIALS - 1; j++)
            assert_int_equal(number_in(json_array_get(records, j), "repo_bytes"), repo_bytes[j]);
    }
    must_run("rm www/2.xml");
    check_refusal(run_program("rpkisim run --from www"),
                  text("after %s is missing", histories[3][1]));
}

TEST(a_serial_is_a_positive_whole_number)
{
    static const char *const serials[] = {"0", "-1", "1e3", "1 2", ""};
    for (size_t i = 0; i < COUNT_OF(serials); i++) {
        write_rrdp("bad", "delta", serials[i], "");
        check_refusal(run_program("rpkisim inspect www/bad"), "the serial is not");
    }
}

RUN_TESTS(T(the_client_follows_deltas_in_any_order_at_any_serial),
          T(a_folder_of_the_same_files_replays), T(a_serial_is_a_positive_whole_number))
