/* Real signatures, judged by the `openssl` command, which must be as new as the linked library. */
#include "tests/support/support.h"

#include <openssl/cms.h>

static bool has_post_quantum(void)
{
    return OpenSSL_version_num() >= 0x30500000;
}

static const char *find_one(const char *folder, const char *pattern)
{
    return must_run(text("find signed/cache/rpki.example.net/repo/%s -name %s -printf %%p -quit",
                         folder, pattern));
}

static void write_signed(const char *flags)
{
    must_run(text("rpkisim corpus --sign real --roas 1 --scenario one-roa --out signed --force %s",
                  flags));
}

static void verify_chain(const char *flags)
{
    static const char *const folders[] = {"ta", "parent", "child"};
    write_signed(flags);
    struct buf trusted = {0};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        buf_add_text(&trusted, must_run(text("openssl x509 -inform DER -in %s",
                                             i == 0 ? "signed/www/ta.cer"
                                                    : find_one(folders[i - 1], "*.cer"))));
        buf_add_text(&trusted, must_run(text("openssl crl -inform DER -in %s",
                                             find_one(folders[i], "*.crl"))));
    }
    MUST(fs_write("trusted.pem", buf_span(&trusted), ERR));
    buf_free(&trusted);
    const char *verify = "openssl cms -verify -inform DER -CAfile trusted.pem -no-CApath "
                         "-no-CAstore -purpose any -crl_check_all -check_ss_sig -out content -in";
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        must_run(text("%s %s", verify, find_one(folders[i], "*.mft")));
    must_run(text("%s %s", verify, find_one("child", "*.roa")));

    struct buf altered = {0};
    buf_add(&altered, read_whole(find_one("child", "*.roa")));
    altered.data[altered.len - 1] ^= 1;
    MUST(fs_write("altered.roa", buf_span(&altered), ERR));
    buf_free(&altered);
    assert_int_not_equal(run_program(text("%s altered.roa", verify)).status, 0);
}

TEST(openssl_verifies_every_chain_that_it_can)
{
    verify_chain("--suite rsa-2048");
    if (!has_post_quantum()) {
        const struct outcome refusal = run_program("rpkisim run --sign real --suite ml-dsa-65");
        assert_int_equal(refusal.status, 2);
        CONTAINS(refusal.errors, "OpenSSL 3.5 or later");
        return;
    }
    verify_chain("--suite ml-dsa-44 --ca-suite ml-dsa-87 --ee-suite ml-dsa-65");
    verify_chain("--suite p256 --ta-suite slh-dsa-shake-192s --ca-suite ed25519");
    verify_chain("--suite ml-dsa-65 --ee-suite slh-dsa-shake-128s");
}

enum { ML_DSA_KEY = 1952, ML_DSA_SIGNATURE = 3309 };
#define LABEL "COMPSIG-MLDSA65-ECDSA-P256-SHA512"

static void write_joined(const char *path, struct span head, struct span rest)
{
    struct buf bytes = {0};
    buf_add(&bytes, head);
    buf_add(&bytes, rest);
    MUST(fs_write(path, buf_span(&bytes), ERR));
    buf_free(&bytes);
}

static struct span span_of_string(const ASN1_STRING *string)
{
    return span_of(ASN1_STRING_get0_data(string), (size_t)ASN1_STRING_length(string));
}

/* Section 3.3 of draft-ietf-lamps-pq-composite-sigs, step by step. Gives how many halves verify. */
static int count_valid_halves(struct span key, struct span message, struct span signature)
{
    MUST(fs_write("message", message, ERR));
    must_run("openssl dgst -sha512 -binary -out hash message");
    write_joined("representative", SPAN("CompositeAlgorithmSignatures2025" LABEL "\0"),
                 read_whole("hash"));
    write_joined("first.key",
                 SPAN("\x30\x82\x07\xb2\x30\x0b\x06\x09\x60\x86\x48\x01\x65\x03\x04\x03\x12\x03\x82"
                      "\x07\xa1\x00"),
                 span_take(&key, ML_DSA_KEY));
    write_joined("second.key",
                 SPAN("\x30\x59\x30\x13\x06\x07\x2a\x86\x48\xce\x3d\x02\x01\x06\x08\x2a\x86\x48\xce"
                      "\x3d\x03\x01\x07\x03\x42\x00"),
                 key);
    MUST(fs_write("first.sig", span_take(&signature, ML_DSA_SIGNATURE), ERR));
    MUST(fs_write("second.sig", signature, ERR));
    const char *verify = "openssl pkeyutl -verify -rawin -in representative -pubin -keyform DER";
    return (run_program(
                text("%s -inkey first.key -sigfile first.sig -pkeyopt context-string:" LABEL,
                     verify))
                .status == 0) +
           (run_program(text("%s -inkey second.key -sigfile second.sig -digest sha256", verify))
                .status == 0);
}

static void check_composite(X509 *signer, struct span message, const ASN1_STRING *signature)
{
    const struct span key = span_of_string(X509_get0_pubkey_bitstr(signer));
    assert_int_equal(count_valid_halves(key, message, span_of_string(signature)), 2);
    const size_t places[] = {10, ML_DSA_SIGNATURE + 10};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        struct buf altered = {0};
        buf_add(&altered, span_of_string(signature));
        altered.data[places[i]] ^= 1;
        assert_int_equal(count_valid_halves(key, message, buf_span(&altered)), 1);
        buf_free(&altered);
    }
}

static void check_composite_roa(void)
{
    write_signed("--suite ml-dsa-65+p256");
    struct span bytes = read_whole(find_one("parent", "*.cer"));
    X509 *issuer = d2i_X509(NULL, &bytes.data, (long)bytes.len);
    bytes = read_whole(find_one("child", "*.roa"));
    CMS_ContentInfo *roa = d2i_CMS_ContentInfo(NULL, &bytes.data, (long)bytes.len);
    STACK_OF(X509) *certificates = CMS_get1_certs(roa);
    X509 *ee = sk_X509_value(certificates, 0);
    const ASN1_BIT_STRING *signature = NULL;
    uint8_t *encoded = NULL;
    X509_get0_signature(&signature, NULL, ee);
    const int len = i2d_re_X509_tbs(ee, &encoded);
    check_composite(issuer, span_of(encoded, (size_t)len), signature);
    OPENSSL_free(encoded);

    CMS_SignerInfo *signer = sk_CMS_SignerInfo_value(CMS_get0_SignerInfos(roa), 0);
    struct buf attributes = {0};
    const size_t set = der_open(&attributes, DER_SET);
    for (int i = 0; i < CMS_signed_get_attr_count(signer); i++) {
        X509_ATTRIBUTE *attribute = CMS_signed_get_attr(signer, i);
        uint8_t *room = buf_extend(&attributes, (size_t)i2d_X509_ATTRIBUTE(attribute, NULL));
        i2d_X509_ATTRIBUTE(attribute, &room);
    }
    der_close(&attributes, set);
    check_composite(ee, buf_span(&attributes), CMS_SignerInfo_get0_signature(signer));
    buf_free(&attributes);
    sk_X509_pop_free(certificates, X509_free);
    CMS_ContentInfo_free(roa);
    X509_free(issuer);
}

TEST(a_composite_needs_both_halves)
{
    if (has_post_quantum())
        check_composite_roa();
    else
        CONTAINS(run_program("rpkisim corpus --out x --sign real --suite ml-dsa-65+p256").errors,
                 "OpenSSL 3.5");
    CONTAINS(run_program("rpkisim run --sign real --suite mayo-2").errors, "filler only");
}

TEST(real_signatures_cost_what_filler_does)
{
    const json_t *records =
        records_of(text("run --roas 300 --sign filler,real --scenario "
                        "initial,unchanged,one-roa,churn,rollover --suite %s",
                        has_post_quantum() ? "ml-dsa-65,ml-dsa-65+p256" : "rsa-2048"));
    for (size_t i = 0; i < json_array_size(records); i++) {
        const json_t *filler = json_array_get(records, i);
        if (i / 20 % 2 == 0)
            check_near(text("%s %s", text_in(filler, "scenario"), text_in(filler, "protocol")),
                       number_in(json_array_get(records, i + 20), "wire_bytes"),
                       number_in(filler, "wire_bytes"), 0.008, 0);
    }
}

TEST(signing_is_deterministic)
{
    const char *line = text("rpkisim corpus --sign real --roas 20 --scenario rollover --suite %s",
                            has_post_quantum() ? "ml-dsa-65+p256" : "rsa-2048");
    must_run(text("%s --out one", line));
    must_run(text("taskset -c 0 %s%s --out two", RPKISIM_PROGRAM, line + strlen("rpkisim")));
    must_run("diff -r one two");
}

RUN_TESTS(T(openssl_verifies_every_chain_that_it_can), T(a_composite_needs_both_halves),
          T(real_signatures_cost_what_filler_does), T(signing_is_deterministic))
