/* Nothing is written outside its folder, fetched from another origin, or served by mistake. */
#include "tests/support/forged.h"
#include "tests/support/validator.h"

#include <unistd.h>

#include "corpus/catalogue/uri.h"
#include "protocols/common/store.h"

static void check_nothing_escaped(void)
{
    assert_string_equal(must_run("find . -name escaped*"), "");
}

TEST(a_uri_cannot_leave_its_folder)
{
    static const char *const uris[] = {"rsync://h/m/../../../../escaped.roa",
                                       "rsync://../../escaped.roa",
                                       "rsync://./m/escaped.roa",
                                       "rsync:///m/n/escaped.roa",
                                       "rsync://h//escaped.roa",
                                       "rsync://h/m/./../escaped.roa",
                                       "rsync://h/m/..",
                                       "rsync://.hidden/m/escaped.roa",
                                       "rsync://h/escaped.roa",
                                       "https://h/m/escaped.roa",
                                       "../escaped.roa"};
    for (size_t i = 0; i < COUNT_OF(uris); i++) {
        write_text(
            "s.xml",
            text(RRDP_ROOT("snapshot") "<publish uri='%s'>AAAA</publish></snapshot>", uris[i]));
        check_refusal(run_program("rpkisim corpus --from s.xml --out a/b/c/out"),
                      "not a URI of the form");
        struct staging staging = {0};
        MUST_FAIL(staging_put(&staging, &(struct file){.uri = uris[i]}, ERR),
                  "not a URI of the form");
        staging_free(&staging);
    }
    check_nothing_escaped();
}

TEST(a_manifest_entry_cannot_leave_its_folder)
{
    static const char *const names[] = {"../../escaped.roa", "a/escaped.roa", "..", ""};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        must_run("rpkisim corpus --roas 1 --out repo --force");
        const char *manifest = find_file("repo/cache", "*/child/*.mft");
        forge_manifest(manifest, names[i], 1);
        check_refusal(run_program(text("rpkisim inspect %s", manifest)), "not a plain file name");
        const struct outcome outcome = run_program("rpkisim corpus --from repo --out out --force");
        assert_int_equal(outcome.status, 0);
        CONTAINS(outcome.errors, "not a plain file name");
    }
    check_nothing_escaped();
}

TEST(an_archive_member_cannot_leave_its_folder)
{
    must_run("rpkisim corpus --roas 1 --out repo --force");
    write_text("bait", "bait");
    MUST(symlink("../../../..", "door") == 0);
    must_run("tar -cf a.tar -C repo/cache .");
    must_run("tar -rPf a.tar --transform=s,bait,../../escaped.roa, bait");
    must_run(
        "tar -rPf a.tar --transform=s,bait,rpki.example.net/repo/../../../../escaped.roa, bait");
    must_run("tar -rf a.tar --transform=s,door,rpki.example.net/repo/door, door");
    must_run("tar -rf a.tar --transform=s,bait,rpki.example.net/repo/door/through.roa, bait");
    must_run("rpkisim corpus --from a.tar --out x/y/out");
    check_nothing_escaped();
    assert_string_equal(find_file(".", "*/through.roa"),
                        "./x/y/out/cache/rpki.example.net/repo/door/through.roa");
    assert_string_equal(must_run("find x -type l"), "");
}

TEST(an_origin_is_a_scheme_a_host_and_a_port)
{
    static const char *const others[] = {"http://a.example/s",
                                         "http://a.example:443/s",
                                         "https://a.example:8443/s",
                                         "https://a.example.b.example/s",
                                         "https://a.example@b.example/s",
                                         "https://a.example:443@b.example/s",
                                         "https://b.example#@a.example/s",
                                         "https://a.example\\@b.example/s",
                                         "//a.example/s",
                                         "/s"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        CHECK(!uri_same_origin(others[i], "https://a.example/n"), "%s passed", others[i]);
    assert_true(uri_same_origin("HTTPS://A.example:443/s", "https://a.example/n"));
    assert_true(uri_same_origin("http://[::1]/s", "http://[::1]:80/n"));
}

TEST(a_doctype_is_refused)
{
    static const char *const doctypes[] = {
        "<!DOCTYPE snapshot>", "<!DOCTYPE snapshot SYSTEM 'local.dtd'>",
        "<!DOCTYPE snapshot [<!ENTITY a 'AAAA'><!ENTITY b '&a;&a;&a;'>]>"};
    for (size_t i = 0; i < COUNT_OF(doctypes); i++) {
        write_text("s.xml", text("%s" RRDP_ROOT("snapshot") "</snapshot>", doctypes[i]));
        check_refusal(run_program("rpkisim run --from s.xml"), "DOCTYPE is not allowed");
    }
}

/* The server's own folder holds its trust files and rsync's configuration, beside the modules. */
TEST(serve_gives_out_only_the_repository)
{
    static const char *const paths[] = {"/",
                                        "/rrdp/",
                                        "/ca.pem",
                                        "/../ca.pem",
                                        "/%2e%2e/ca.pem",
                                        "/rrdp/../../rpkisim.tal",
                                        "/.well-known/ni/sha-256/../../../ca.pem"};
    struct served served = serve_signed("--roas 1");
    const char *tal = (const char *)read_whole(served.tal).data;
    const char *origin = text("%.*s", (int)(strstr(tal, "/ta.cer") - tal), tal);
    const char *curl =
        text("curl -s --noproxy * --max-time 60 --path-as-is -o body -w %%{http_code} --cacert %s",
             served.ca_file);
    assert_string_equal(must_run(text("%s %s/ta.cer", curl, origin)), "200");
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        assert_string_equal(must_run(text("%s %s%s", curl, origin, paths[i])), "404");
    assert_string_equal(must_run(text("%s %s%s", curl, origin, served.ca_file)), "404");

    const char *module = text("rsync://%s/repo", served.rsync_host);
    must_run(text("rsync -r %s/ got", module));
    run_program(text("rsync -r %s/../../../ got", module));
    run_program(text("rsync -r %s/%s got", module, served.ca_file));
    assert_string_equal(
        must_run("find got -type f -regextype egrep ! -regex .*[.](cer|crl|mft|roa)"), "");
    write_text("upload.roa", "x");
    CONTAINS(run_program(text("rsync upload.roa %s/", module)).errors, "read only");
    served_stop(&served);
}

RUN_TESTS(T(a_uri_cannot_leave_its_folder), T(a_manifest_entry_cannot_leave_its_folder),
          T(an_archive_member_cannot_leave_its_folder), T(an_origin_is_a_scheme_a_host_and_a_port),
          T(a_doctype_is_refused), T(serve_gives_out_only_the_repository))
