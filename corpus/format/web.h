/* Where a repository stands on the web. Certificates, publishers and clients all agree on it. */
#pragma once

#include "corpus/catalogue/corpus.h"

#define WEB_NOTIFICATION "notification.xml"
#define WEB_TRUST_ANCHOR "ta.cer"
#define WEB_TAL "rpkisim.tal"
#define WEB_TALS "rpkisim-tals"
/* The rsync module that holds it too, if it is really signed. */
#define WEB_TRUST_ANCHOR_MODULE "ta"

/* Appends the URL of the web tree that serves a host, without a final slash. */
void web_add_base_url(struct buf *out, const struct corpus *corpus, const char *host);
/* Appends the path, within that tree, of an RRDP repository's folder, with a slash at each end. */
void web_add_rrdp_folder(struct buf *out, const char *host, bool is_only_host, uint16_t repository);

/* These take an index among the corpus's trust anchors. The first gives the host that serves it. */
const struct location *web_anchor_host(const struct corpus *corpus, size_t anchor);
/* Appends the path of its certificate, which ends in a slash and WEB_TRUST_ANCHOR. */
void web_add_anchor_path(struct buf *out, const struct corpus *corpus, size_t anchor);
/* Appends its locator (RFC 8630). */
bool web_add_tal(struct buf *out, const struct corpus *corpus, size_t anchor, struct error *err);
/* Appends the name of that locator's file: WEB_TAL if it is the only one. */
void web_add_tal_name(struct buf *out, const struct corpus *corpus, size_t anchor);
/* Writes every locator into a folder, which it makes. */
bool web_write_tals(const char *folder, const struct corpus *corpus, struct error *err);
