#include "tests/support/rig.h"

#include <openssl/cms.h>
#include <openssl/x509v3.h>

#include "corpus/ca/edit.h"
#include "corpus/format/parse.h"
#include "corpus/real/survey.h"

static void check_certificate(X509 *certificate, int key_bytes, int signature_bytes)
{
    const ASN1_BIT_STRING *signature = NULL;
    uint8_t key_hash[20];
    X509_get0_signature(&signature, NULL, certificate);
    assert_int_equal(ASN1_STRING_length(signature), signature_bytes);
    assert_int_equal(ASN1_STRING_length(X509_get0_pubkey_bitstr(certificate)), key_bytes);
    assert_false(X509_get_extension_flags(certificate) & (EXFLAG_INVALID | EXFLAG_CRITICAL));
    assert_true(X509_pubkey_digest(certificate, EVP_sha1(), key_hash, NULL));
    assert_memory_equal(ASN1_STRING_get0_data(X509_get0_subject_key_id(certificate)), key_hash, 20);
    IPAddrBlocks *addresses = X509_get_ext_d2i(certificate, NID_sbgp_ipAddrBlock, NULL, NULL);
    assert_true(addresses != NULL && X509v3_addr_is_canonical(addresses));
    sk_IPAddressFamily_pop_free(addresses, IPAddressFamily_free);
}

/* OpenSSL must read it, and write the very same bytes, which shows that they are DER. */
static void check_with_openssl(const struct file *file, int key_bytes, int signature_bytes)
{
    const enum object_type type = object_type_of(file->uri);
    const ASN1_ITEM *item = type == OBJECT_CRL ? X509_CRL_it() : CMS_ContentInfo_it();
    item = type == OBJECT_CERTIFICATE ? X509_it() : item;
    struct buf bytes = {0};
    MUST(object_read(file, &bytes, ERR));
    const uint8_t *at = bytes.data;
    uint8_t *again = NULL;
    ASN1_VALUE *value = ASN1_item_d2i(NULL, &at, (long)bytes.len, item);
    CHECK(value != NULL, "OpenSSL refuses %s", file->uri);
    assert_int_equal(ASN1_item_i2d(value, &again, item), file->size);
    assert_memory_equal(again, bytes.data, bytes.len);
    if (type == OBJECT_CERTIFICATE) {
        check_certificate((X509 *)value, key_bytes, signature_bytes);
    } else if (type != OBJECT_CRL) {
        CMS_ContentInfo *signed_object = (CMS_ContentInfo *)value;
        STACK_OF(X509) *certificates = CMS_get1_certs(signed_object);
        assert_int_equal(sk_X509_num(certificates), 1);
        check_certificate(sk_X509_value(certificates, 0), key_bytes, signature_bytes);
        CMS_SignerInfo *signer = sk_CMS_SignerInfo_value(CMS_get0_SignerInfos(signed_object), 0);
        assert_int_equal(CMS_SignerInfo_cert_cmp(signer, sk_X509_value(certificates, 0)), 0);
        assert_int_equal(ASN1_STRING_length(CMS_SignerInfo_get0_signature(signer)),
                         signature_bytes);
        sk_X509_pop_free(certificates, X509_free);
    }
    OPENSSL_free(again);
    ASN1_item_free(value, item);
    buf_free(&bytes);
}

TEST(openssl_parses_every_object)
{
    static const struct {
        const char *suite;
        int key_bytes;
        int signature_bytes;
    } expected[] = {{"rsa-2048", 270, 256},
                    {"ml-dsa-65", 1952, 3309},
                    {"ml-dsa-65+p256", 2017, 3380},
                    {"p256", 65, 71},
                    {"slh-dsa-shake-128s", 32, 7856}};
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        struct corpus *corpus = generated_corpus(
            (struct shape_request){.shape = shape_find("many-cas"), .roas = 60, .cas = 4},
            expected[i].suite, i);
        assert_int_equal(corpus->baseline->change_count, 60 + 4 * 3 + 2);
        check_with_openssl(corpus->trust_anchors.items[0], expected[i].key_bytes,
                           expected[i].signature_bytes);
        for (const struct step *step = corpus->baseline; step->depth < 4;
             step = random_step(corpus, step, 12)) {
            for (size_t j = 0; j < step->change_count; j++) {
                if (step->changes[j].after != NULL)
                    check_with_openssl(step->changes[j].after, expected[i].key_bytes,
                                       expected[i].signature_bytes);
            }
        }
        corpus_free(corpus);
    }
}

TEST(replacing_a_roa_revokes_it_and_reissues_crl_and_manifest)
{
    struct rig rig;
    rig_open(&rig, "rsync", 10);
    rig_churn(&rig, 0.1);
    const struct step *step = rig.origin.listing.step;
    struct buf by_type[OBJECT_TYPE_COUNT] = {0};
    assert_int_equal(step->change_count, 3);
    for (size_t i = 0; i < 3; i++) {
        const struct file_change *change = &step->changes[i];
        const enum object_type type = object_type_of(change->after->uri);
        assert_true(change->after->mtime_s > change->before->mtime_s);
        MUST(object_read(type == OBJECT_CRL ? change->after : change->before, &by_type[type], ERR));
    }
    const uint8_t *at = by_type[OBJECT_CRL].data;
    X509_CRL *crl = d2i_X509_CRL(NULL, &at, (long)by_type[OBJECT_CRL].len);
    for (enum object_type type = OBJECT_ROA; type <= OBJECT_MANIFEST; type++) {
        at = by_type[type].data;
        CMS_ContentInfo *old = d2i_CMS_ContentInfo(NULL, &at, (long)by_type[type].len);
        STACK_OF(X509) *certificates = CMS_get1_certs(old);
        assert_int_equal(X509_CRL_get0_by_cert(crl, NULL, sk_X509_value(certificates, 0)), 1);
        sk_X509_pop_free(certificates, X509_free);
        CMS_ContentInfo_free(old);
        buf_free(&by_type[type]);
    }
    struct survey survey;
    MUST(survey_take(listing_files(&rig.origin.listing), step->time_s, &survey, ERR));
    assert_int_equal(survey.unlisted + survey.missing + survey.ber + survey.unparsed, 0);
    X509_CRL_free(crl);
    buf_free(&by_type[OBJECT_CRL]);
    rig_close(&rig);
}

TEST(a_thousand_roas_weigh_what_krill_captured_but_8_percent_more_as_gzipped_rsa)
{
    static const struct {
        const char *suite;
        double object_bytes;
        double gzipped_snapshot;
        double known_excess; /* pinned, so that it cannot grow unnoticed */
    } captures[] = {{"rsa-2048", 1768736, 1024793, 0.08}, {"ml-dsa-65+p256", 9797552, 9189879, 0}};
    for (size_t i = 0; i < COUNT_OF(captures); i++) {
        const json_t *record =
            json_array_get(records_of(text("run --suite %s --scenario initial --protocol rrdp",
                                           captures[i].suite)),
                           0);
        assert_int_equal(number_in(record, "repo_objects"), 1008);
        check_near("objects", number_in(record, "repo_bytes"), captures[i].object_bytes, 0.02, 0);
        /* This includes the notification, of about 250 B. */
        check_near("gzipped", number_in(record, "payload_down"),
                   captures[i].gzipped_snapshot * (1 + captures[i].known_excess), 0.02, 0);
    }
}

RUN_TESTS(T(openssl_parses_every_object),
          T(replacing_a_roa_revokes_it_and_reissues_crl_and_manifest),
          T(a_thousand_roas_weigh_what_krill_captured_but_8_percent_more_as_gzipped_rsa))
