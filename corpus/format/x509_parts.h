/* The parts that certificates and CRLs are encoded from, afresh or after an original. */
#pragma once

#include "corpus/format/encode.h"

/* Each appends DER to `out`. Only a signer can fail. */
void x509_put_name(struct buf *out, const struct key *key);
void x509_put_validity(struct buf *out, const struct certificate *certificate);
bool x509_put_public_key_info(struct buf *out, const struct certificate *certificate,
                              struct error *err);
/* Signs all that a certificate or CRL holds so far, and closes it. `whole` is from der_open. */
bool x509_put_signature(struct buf *out, size_t whole, const struct authority *issuer,
                        uint64_t message_id, struct error *err);

/* Whole extensions */
void x509_put_subject_key_id(struct buf *out, const struct key *key);
void x509_put_authority_key_id(struct buf *out, const struct authority *issuer);
void x509_put_crl_distribution(struct buf *out, const struct authority *issuer);
void x509_put_authority_access(struct buf *out, const struct authority *issuer);
void x509_put_subject_access(struct buf *out, const struct certificate *certificate);
void x509_put_address_blocks(struct buf *out, struct span value);
void x509_put_crl_number(struct buf *out, struct span magnitude);

/* NULL if an original keeps its own. */
static inline const struct key *x509_subject_key(const struct certificate *certificate)
{
    return certificate->subject != NULL ? &certificate->subject->key : certificate->ee_key;
}

/* What encode_certificate and encode_crl do when there is an original. */
bool x509_rewrite_certificate(struct buf *out, const struct certificate *certificate,
                              struct error *err);
bool x509_rewrite_crl(struct buf *out, const struct crl *crl, struct error *err);
