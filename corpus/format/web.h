/* Where a repository stands on the web. Certificates, publishers and clients all agree on it. */
#pragma once

#include "corpus/catalogue/corpus.h"

#define WEB_NOTIFICATION "notification.xml"
#define WEB_TRUST_ANCHOR "ta.cer"
#define WEB_TAL "rpkisim.tal"
/* The rsync module that holds it too, if it is really signed. */
#define WEB_TRUST_ANCHOR_MODULE "ta"

/* Appends the URL of the web tree that serves a host, without a final slash. */
void web_add_base_url(struct buf *out, const struct corpus *corpus, const char *host);
/* Appends the path, within that tree, of an RRDP repository's folder, with a slash at each end. */
void web_add_rrdp_folder(struct buf *out, const char *host, bool is_only_host, uint16_t repository);
/* Appends the trust anchor locator (RFC 8630) of a corpus that has a trust anchor. */
bool web_add_tal(struct buf *out, const struct corpus *corpus, struct error *err);
