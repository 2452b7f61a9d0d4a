/* The ROA payloads that a validator wrote. */
#pragma once

#include "corpus/format/ccr.h"

/*
 * Tells a CCR, JSON and CSV apart by their content. JSON has a list `roas` of objects with `asn`,
 * `prefix` and `maxLength`. `ccr` is as for ccr_parse.
 */
bool payload_file_parse(struct span bytes, struct ccr *ccr, struct error *err);
