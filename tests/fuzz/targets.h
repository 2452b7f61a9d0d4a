/*
 * The fuzz targets. Each takes any bytes, keeps nothing between calls, and aborts if the code under
 * test breaks a promise.
 */
#pragma once

#include "base/span.h"

/* One object in DER or BER, or one of iRPKI's; what parses as ASN.1 is projected too. */
void fuzz_object(struct span input);
/* A repository: for each file, its rsync URI, a newline, and one ASN.1 element. */
void fuzz_manifest(struct span input);
/* An index, a partition or a segment index. */
void fuzz_erik(struct span input);
/* A notification, a snapshot or a delta. */
void fuzz_rrdp(struct span input);
/* A line, which is a base; then a patch, or a delta of rrdp-patch. */
void fuzz_patch(struct span input);
/* An experiment in YAML. */
void fuzz_config(struct span input);
/* A workload in YAML. */
void fuzz_workload(struct span input);
/* A shape in YAML. */
void fuzz_shape(struct span input);
/* What a client sends: HTTP/2 if it starts with that preface, and otherwise HTTP/1.1. */
void fuzz_http(struct span input);
/* A CCR, gzipped or not. */
void fuzz_ccr(struct span input);
/*
 * Inputs of `fit`, with a line of four hyphens between them. Each is an RRDP file, a CCR, or one
 * letter and then objects: `s` for those of an rpkispool, and any other for a cache.
 */
void fuzz_fit(struct span input);
/* A server's log, plain or compressed. */
void fuzz_log(struct span input);
