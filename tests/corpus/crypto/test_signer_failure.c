/* A signer that cannot sign stops whatever is being encoded, and says why. */
#include "tests/support/support.h"

#include "corpus/crypto/signer.h"
#include "corpus/format/encode.h"

TEST(every_encoder_reports_a_key_that_cannot_sign)
{
    struct signer *signer = signer_new(1);
    const struct key sound = {.suite = suite_find("ed25519"), .seed = 1};
    /* No OpenSSL has this algorithm. */
    const struct key unusable = {.suite = suite_find("mayo-2"), .seed = 2};
    struct authority issuer = {.key = sound, .signer = signer, .crl_uri = "rsync://h/m/a.crl"};
    struct certificate ee = {
        .issuer = &issuer, .ee_key = &sound, .signed_object_uri = "rsync://h/m/a.roa"};
    const struct crl crl = {.issuer = &issuer};
    const char *message = "OpenSSL could not sign with mayo-2";
    struct buf out = {0};
    MUST(encode_signed_object(&out, &ee, SPAN("\x2a"), SPAN("content"), ERR));
    MUST(encode_crl(&out, &crl, ERR));

    ee.ee_key = &unusable;
    MUST_FAIL(encode_signed_object(&out, &ee, SPAN("\x2a"), SPAN("content"), ERR), message);
    ee.ee_key = &sound;
    issuer.key = unusable;
    MUST_FAIL(encode_signed_object(&out, &ee, SPAN("\x2a"), SPAN("content"), ERR), message);
    MUST_FAIL(encode_certificate(&out, &ee, ERR), message);
    MUST_FAIL(encode_crl(&out, &crl, ERR), message);
    buf_free(&out);
    signer_free(signer);
}

TEST(the_program_reports_an_openssl_that_refuses_to_sign)
{
    /* Only FIPS algorithms may be used, and no provider of those is loaded. */
    MUST(fs_write("openssl.cnf",
                  SPAN("openssl_conf = init\n[init]\nalg_section = algorithms\n"
                       "[algorithms]\ndefault_properties = fips=yes\n"),
                  ERR));
    const struct outcome outcome = run_program(text("env OPENSSL_CONF=openssl.cnf %s corpus --sign "
                                                    "anchor --suite rsa-2048 --roas 1 --out signed",
                                                    RPKISIM_PROGRAM));
    assert_int_equal(outcome.status, 2);
    CONTAINS(outcome.errors, "OpenSSL could not");
}

RUN_TESTS(T(every_encoder_reports_a_key_that_cannot_sign),
          T(the_program_reports_an_openssl_that_refuses_to_sign))
