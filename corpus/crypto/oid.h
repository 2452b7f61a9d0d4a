/* Object identifiers, as the content octets of their DER encoding. */
#pragma once

#include "base/span.h"

#define OID_SHA256 "\x60\x86\x48\x01\x65\x03\x04\x02\x01"
#define OID_SHA512 "\x60\x86\x48\x01\x65\x03\x04\x02\x03"

#define OID_SHAKE128 "\x60\x86\x48\x01\x65\x03\x04\x02\x0b"
#define OID_SHAKE256 "\x60\x86\x48\x01\x65\x03\x04\x02\x0c"

#define OID_X9_62 "\x2a\x86\x48\xce\x3d"
#define OID_CURVE_P256 OID_X9_62 "\x03\x01\x07"

#define OID_COMMON_NAME "\x55\x04\x03"
#define OID_SUBJECT_KEY_ID "\x55\x1d\x0e"
#define OID_KEY_USAGE "\x55\x1d\x0f"
#define OID_BASIC_CONSTRAINTS "\x55\x1d\x13"
#define OID_CRL_NUMBER "\x55\x1d\x14"
#define OID_CRL_DISTRIBUTION "\x55\x1d\x1f"
#define OID_POLICIES "\x55\x1d\x20"
#define OID_AUTHORITY_KEY_ID "\x55\x1d\x23"

#define OID_PKIX "\x2b\x06\x01\x05\x05\x07"
#define OID_AUTHORITY_ACCESS OID_PKIX "\x01\x01"
#define OID_IP_RESOURCES OID_PKIX "\x01\x07"
#define OID_AS_RESOURCES OID_PKIX "\x01\x08"
#define OID_SUBJECT_ACCESS OID_PKIX "\x01\x0b"
#define OID_RPKI_POLICY OID_PKIX "\x0e\x02"
#define OID_PRACTICE_STATEMENT OID_PKIX "\x02\x01"
#define OID_ACCESS_ISSUER OID_PKIX "\x30\x02"
#define OID_ACCESS_REPOSITORY OID_PKIX "\x30\x05"
#define OID_ACCESS_MANIFEST OID_PKIX "\x30\x0a"
#define OID_ACCESS_SIGNED_OBJECT OID_PKIX "\x30\x0b"
#define OID_ACCESS_NOTIFY OID_PKIX "\x30\x0d"

#define OID_PKCS "\x2a\x86\x48\x86\xf7\x0d\x01"
#define OID_SIGNED_DATA OID_PKCS "\x07\x02"
#define OID_CONTENT_TYPE OID_PKCS "\x09\x03"
#define OID_MESSAGE_DIGEST OID_PKCS "\x09\x04"
#define OID_SIGNING_TIME OID_PKCS "\x09\x05"
#define OID_SMIME_CONTENT OID_PKCS "\x09\x10\x01"
#define OID_ROA OID_SMIME_CONTENT "\x18"
#define OID_MANIFEST OID_SMIME_CONTENT "\x1a"
#define OID_ASPA OID_SMIME_CONTENT "\x31"
#define OID_CCR OID_SMIME_CONTENT "\x36"
/* 1.3.6.1.4.1.41948.828, which CCRs had until IANA assigned that one in December 2025 */
#define OID_EARLY_CCR "\x2b\x06\x01\x04\x01\x82\xc7\x5c\x86\x3c"
/* 1.3.6.1.4.1.41948.825, which rpki-client 9.6 gave them */
#define OID_FIRST_CCR "\x2b\x06\x01\x04\x01\x82\xc7\x5c\x86\x39"
