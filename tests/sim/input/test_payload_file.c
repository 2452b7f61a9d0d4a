#include "tests/support/support.h"

#include "corpus/format/payload_text.h"
#include "sim/input/payload_file.h"

static void check_payload(struct span file)
{
    SCOPED(ccr_free) struct ccr ccr = {0};
    MUST(payload_file_parse(file, &ccr, ERR));
    assert_int_equal(ccr.prefixes.count, 1);
    assert_string_equal(payload_describe(&ccr.prefixes.items[0]).text,
                        "AS64496 192.0.2.0/24, up to /25");
}

TEST(json_is_read_as_validators_write_it)
{
    check_payload(SPAN("{\"metadata\": {}, \"roas\": [{\"asn\": 64496, \"ta\": \"a\", "
                       "\"prefix\": \"192.0.2.0/24\", \"maxLength\": 25}]}"));
    check_payload(SPAN("\xef\xbb\xbf\r\n{\"roas\": [{\"asn\": \"AS64496\", "
                       "\"prefix\": \"192.0.2.0/24\", \"maxLength\": 25}]}"));
    static const char *const refusals[][2] = {
        {"{\"roas\": [", "line 1 is not JSON"},
        {"[]", "no list named \"roas\""},
        {"{\"roas\": [{\"asn\": 1.5}]}", "entry 1 of \"roas\" has no text or whole number"},
        {"{\"roas\": [{\"asn\": -1, \"prefix\": \"::/0\", \"maxLength\": 0}]}",
         "'-1' in place of an AS number"}};
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        SCOPED(ccr_free) struct ccr ccr = {0};
        MUST_FAIL(payload_file_parse(span_of_text(refusals[i][0]), &ccr, ERR), refusals[i][1]);
    }
}

/* Made after the ASN.1 in ccr.c of rpki-client 9.6, with only its ROA payloads. */
TEST(a_ccr_of_rpki_client_9_6_is_read)
{
    check_payload(
        SPAN("\x30\x72\x06\x0a\x2b\x06\x01\x04\x01\x82\xc7\x5c\x86\x39\xa0\x64\x04\x62\x30\x60"
             "\x06\x09\x60\x86\x48\x01\x65\x03\x04\x02\x01\x18\x0f\x32\x30\x32\x35\x31\x30\x30"
             "\x31\x30\x30\x30\x30\x30\x30\x5a\xa2\x42\x30\x40\x30\x1c\x30\x1a\x02\x03\x00\xfb"
             "\xf0\x30\x13\x30\x11\x04\x02\x00\x01\x30\x0b\x30\x09\x03\x04\x00\xc0\x00\x02\x02"
             "\x01\x19\x04\x20\x72\x0c\x4e\x65\x15\x20\x6e\x95\xb0\x4b\xc8\x6e\xcd\xf1\xbf\x44"
             "\x82\x0b\x51\xc1\x2a\xc3\xca\x46\x6a\x32\xc3\xca\x38\x9b\x22\x0d"));
}

RUN_TESTS(T(json_is_read_as_validators_write_it), T(a_ccr_of_rpki_client_9_6_is_read))
