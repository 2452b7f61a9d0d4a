/* A CA revokes an object by leaving it off its manifest, so nothing holds or names a CRL. */
#include "corpus/design/design.h"

const struct design no_crl_design = {.name = "no-crl",
                                     .has_crl = false,
                                     .points_to_crl = false,
                                     .roa = &standard_envelope,
                                     .manifest = &standard_envelope,
                                     .other = &standard_envelope,
                                     .manifest_format = &standard_manifest_format};
