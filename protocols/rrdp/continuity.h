/* RFC 9697: a delta that a server has listed once must keep its hash. */
#pragma once

#include "protocols/rrdp/walk.h"

/*
 * Whether `latest` gives any delta another hash than the notification in `earlier_xml` did, within
 * one session. Bytes that cannot be read show no such change. It sorts the latest one's deltas.
 */
bool rrdp_deltas_changed(struct span earlier_xml, struct rrdp_notification *latest);
