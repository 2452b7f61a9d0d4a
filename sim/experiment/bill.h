/* What a timeline's servers would send in a month, and what that costs at the user's prices. */
#pragma once

#include "corpus/catalogue/corpus.h"
#include "sim/actors/servers.h"
#include "sim/record/tables.h"

/*
 * Fills in the figures of all servers together, in a record that has its axes and duration. Each
 * server that was asked for anything gets a row in the table of hosts.
 */
void bill_record(const struct servers *servers, const struct locations *hosts,
                 struct record *record, struct child_rows *children);
