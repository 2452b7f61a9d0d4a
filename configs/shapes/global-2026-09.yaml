# The public RPKI at the end of September 2026, host by host. docs/options.md explains each key.
#
# Sources, as the values name them. Some values follow from them by arithmetic.
#   cache      one RPKIViews cache of 2026-09-30, as counted by Tomoki Yoshikawa (marokiki/pqc-rpki-lab)
#   snapshots  39 RRDP snapshots of 2026-10-27, from the same, set against that cache
#   quarter    each host's new objects from July to September 2026, from The Global RPKI Report, named below
#   largest    the largest lists, CAs and deltas, from the same, Ties de Kock (ties/rpki-analysis) and
#              Job Snijders (job/rpkitouch; The Global RPKI Report, Vol. 1 No. 1, CC BY 4.0)
#
# A host's top CAs are its manifests less its certificates. Its unused certificates are those that are left when its own
# CAs, and the top CAs of the hosts below it, have one each.
# A CRL is steady if as many entries expire in a day as its CA replaces objects.
#
# Round trips follow first-bytes: the times to the first byte from 51 RRDP hosts, as one client of Dirk Doesburg's (SIDN/pqc-rpki) saw them on
# 2025-03-04, probably in the Netherlands. A snapshot's least time is taken, and is an upper bound. Where the notification came too
# soon for that, a third of its time is assumed, as connecting and asking take three round trips. rsync is assumed to be as far away.
shape-version: 1
hosts:
- name: arin.example.net
  stands-for: arin.net
  round-trip: {value: 50ms, assumed: "a third of its notification's first byte"}
  cas: {value: 9681, measured: cache}
  roas: {value: 214211, measured: cache}
  aspas: {value: 635, measured: cache}
  unused-certificates: {value: 32, measured: cache}
  layout: {value: arin, measured: "its public URIs"}
  branches: {value: 8, assumed: "its URIs show several; their number was not measured"}
  steepness: {value: 1, assumed: "calibrated to the median manifest"}
  most-roas: {value: 2646, measured: "largest: the tenth CA of all, in 2024"}
  expiring: {value: 4400, assumed: "steady: its new ROAs and certificates, less its growth (quarter)"}
  large-cas:
  - roas: {value: 48931, measured: "largest: a manifest of 48,932 entries"}
    revoked: {value: 45000, assumed: "not known, but under the largest CRL of 27 July, of 1,766,661 B (largest)"}
  - roas: {value: 9075, measured: "largest, in 2024"}
  - roas: {value: 6060, measured: "largest, in 2024"}
  - roas: {value: 6035, measured: "largest, in 2024"}
  - roas: {value: 4734, measured: "largest, in 2024"}
  - roas: {value: 4354, measured: "largest, in 2024"}
  - roas: {value: 3419, measured: "largest, in 2024"}
  - roas: {value: 2668, measured: "largest, in 2024"}

- name: ripe.example.net
  stands-for: ripe.net
  round-trip: {value: 13ms, measured: first-bytes}
  cas: {value: 22809, measured: cache}
  roas: {value: 51157, measured: cache}
  aspas: {value: 1936, measured: cache}
  unused-certificates: {value: 4, measured: cache}
  layout: {value: ripe, measured: "its public URIs"}
  hub-revoked: {value: 6740, assumed: "calibrated to its parent's reissue of 2,490,822 B (largest)"}
  most-roas: {value: 350, measured: "largest: no member's manifest passed 26,365 B in 2023"}
  hub-expiring: {value: 28, assumed: "steady: its new certificates (quarter)"}
  expiring: {value: 343, assumed: "steady: its other new ROAs (quarter)"}
  large-cas:
  - roas: {value: 350, assumed: "as many as any member has"}
    revoked: {value: 6150, assumed: "calibrated to a member's reissue of 341,477 B (largest)"}
    expiring: {value: 24, assumed: "steady: it issues a ROA every hour (largest)"}

- name: apnic.example.net
  stands-for: apnic.net
  round-trip: {value: 8.5ms, measured: first-bytes}
  cas: {value: 9266, measured: cache}
  roas: {value: 18710, measured: cache}
  aspas: {value: 437, measured: cache}
  unused-certificates: {value: 9, measured: cache}
  layout: {value: apnic, measured: "its public URIs"}
  branches: {value: 4, assumed: "one for the resources from each other registry"}
  hub-members: {value: 7000, assumed: "most; a reissue of 797,000 B (largest) has no room for all"}
  hub-revoked: {value: 4280, assumed: "calibrated to that reissue"}
  unreachable-cas: {value: 1464, measured: "snapshots: further manifests, less further certificates"}
  unreachable-roas: {value: 150, assumed: "all of the snapshot's further ROAs"}
  hub-expiring: {value: 26, assumed: "steady: its members' share of new certificates (quarter)"}
  expiring: {value: 160, assumed: "steady: its other new ROAs and certificates (quarter)"}

- name: lacnic.example.net
  stands-for: lacnic.net
  round-trip: {value: 262ms, assumed: "a third of its notification's first byte"}
  cas: {value: 3443, measured: cache}
  roas: {value: 17354, measured: cache}
  aspas: {value: 9, measured: cache}
  unused-certificates: {value: 1, measured: cache}
  layout: {value: krill, assumed: "its manifests have 83 B an entry, as Krill's do"}
  anchor-folder: {value: rpki/, measured: "its public URIs"}
  hub-folder: {value: "^*/", measured: "the same"}
  member-folder: {value: "^########################/%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%/0/", assumed: "calibrated to the length of its URIs (snapshots)"}
  hub-revoked: {value: 3090, assumed: "calibrated to its parent's reissue of 545,006 B (largest)"}
  most-roas: {value: 100, measured: "largest: no member's manifest passed 11,745 B in 2025"}
  roa-tail: {value: 0.25, assumed: "calibrated to its bytes (cache)"}
  hub-expiring: {value: 3, assumed: "steady: its new certificates (quarter)"}
  expiring: {value: 32, assumed: "steady: its new ROAs (quarter)"}

- name: afrinic.example.net
  stands-for: afrinic.net
  round-trip: {value: 8.9ms, measured: first-bytes}
  cas: {value: 1438, measured: cache}
  roas: {value: 12292, measured: cache}
  layout: {value: apnic, measured: "its public URIs"}
  anchor-folder: {value: repository/, measured: "the same"}
  member-folder: {value: "repository/member_repository/F36%%%%%/%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%/", measured: "the same"}
  roa-tail: {value: 0.3, assumed: "calibrated to its bytes (cache)"}
  unreachable-cas: {value: 91, measured: "snapshots: further manifests, less further certificates"}
  unreachable-roas: {value: 120, assumed: "all of the snapshot's further ROAs"}
  expiring: {value: 75, assumed: "steady: its new ROAs and certificates (quarter)"}

- name: br.example.net
  stands-for: registro.br
  round-trip: {value: 181ms, measured: first-bytes}
  parent: {value: lacnic, measured: "its registry"}
  cas: {value: 3580, measured: cache}
  roas: {value: 19008, measured: cache}
  aspas: {value: 139, measured: cache}
  unused-certificates: {value: 36, measured: cache}
  layout: {value: krill, measured: "its members run Krill"}
  member-folder: {value: "repo/%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%/0/", assumed: "calibrated to the length of its URIs (snapshots)"}
  hub-revoked: {value: 65312, measured: largest}
  most-roas: {value: 95, measured: "largest: no member's manifest passed 11,330 B in 2025"}
  unreachable-cas: {value: 208, measured: "snapshots: further manifests, less further certificates"}
  unreachable-roas: {value: 1324, assumed: "all of the snapshot's further ROAs"}
  hub-expiring: {value: 15, measured: "largest: it grew by 308 entries a day, with 323 new certificates (quarter)"}
  expiring: {value: 100, assumed: "steady: its new ROAs, less its growth (quarter)"}

- name: amazon.example.net
  stands-for: amazonaws.com
  round-trip: {value: 11ms, measured: first-bytes}
  parent: {value: arin, assumed: "a guess at its region"}
  cas: {value: 28, measured: cache}
  top-cas: {value: 28, measured: cache}
  repositories: {value: 27, measured: snapshots}
  roas: {value: 21681, measured: "snapshots; the cache has 21,466"}
  aspas: {value: 1, measured: cache}
  layout: {value: arin, assumed: "its ROAs are as large as ARIN's, and named by UUID"}
  member-folder: {value: "volume/###############/@/", assumed: "calibrated to the length of its URIs (snapshots)"}
  practice-url: {value: "https://www.example.net/resources/manage/rpki/certification-practice-statement/for-delegated-certification-authorities/current-version/cps.html", assumed: "its length is calibrated to its bytes (cache)"}
  revoked-per-object: {value: 0, assumed: "most of its snapshots leave no room for entries"}
  large-cas:
  - roas: {value: 6752, measured: "snapshots: 20aa329b"}
  - roas: {value: 6736, measured: "snapshots: e7518af5"}
  - roas: {value: 4006, measured: "snapshots: f703696e"}
  - roas: {value: 1202, measured: "snapshots: dba8f01c"}
  - roas: {value: 741, assumed: "half of 08c2f264, which has two CAs"}
  - roas: {value: 741, assumed: "half of 08c2f264, which has two CAs"}
    repository: {value: 5, measured: "snapshots: 08c2f264, with the CA before it"}
  - roas: {value: 445, measured: "snapshots: 517f3ed7"}
  - roas: {value: 353, measured: "snapshots: 54602fb0"}
    revoked: {value: 3700, assumed: "its 145 kB beyond such ROAs are taken to be a CRL"}
  - roas: {value: 203, measured: "snapshots: 967a255c"}
  - roas: {value: 172, measured: "snapshots: e72d8db0"}
  - roas: {value: 93, measured: "snapshots: b8a1dd25"}
  - roas: {value: 42, measured: "snapshots: 2f059a21"}
  - roas: {value: 37, measured: "snapshots: c3cd7c24"}
  - roas: {value: 26, measured: "snapshots: 42582c67"}
  - roas: {value: 22, measured: "snapshots: 602a26e5"}
  - roas: {value: 21, measured: "snapshots: bd48a1fa"}
  - roas: {value: 20, measured: "snapshots: 2df51cd2"}
  - roas: {value: 17, measured: "snapshots: db9a372a"}
  - roas: {value: 16, measured: "snapshots: d1dfea23"}
  - roas: {value: 11, measured: "snapshots: a841823c"}
  - roas: {value: 7, measured: "snapshots: dfd7f6d3"}
  - roas: {value: 5, measured: "snapshots: 708aafaf"}
  - roas: {value: 4, measured: "snapshots: 98c1c974"}
    revoked: {value: 7320, measured: "largest: a CRL of 286 kB, at 39 B an entry"}
    expiring: {value: 0, assumed: "steady: nothing is known of its changes"}
  - roas: {value: 3, measured: "snapshots: b3f6b688"}
  - roas: {value: 3, measured: "snapshots: fd36ad64"}
  - roas: {value: 2, measured: "snapshots: c474d778"}
  - roas: {value: 1, measured: "snapshots: 71e5236f"}
  - roas: {value: 0, measured: "snapshots: ff9fa84e"}

- name: idnic.example.net
  stands-for: idnic.net
  round-trip: {value: 235ms, assumed: "as CNNIC's, in the same part of the world"}
  parent: {value: apnic, measured: "its registry"}
  cas: {value: 2315, measured: cache}
  top-cas: {value: 5, measured: cache}
  roas: {value: 9162, measured: cache}
  aspas: {value: 1, measured: cache}
  layout: {value: krill, assumed: "Krill is the usual software of a delegated CA"}
  member-folder: {value: "repo/%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%/0/", assumed: "calibrated to the length of its URIs (snapshots)"}
  expiring: {value: 7, assumed: "steady: its new ROAs and certificates (quarter)"}

- name: ripe-paas.example.net
  stands-for: paas.ripe.net
  round-trip: {value: 7.8ms, measured: first-bytes}
  parent: {value: ripe, measured: "its registry"}
  cas: {value: 331, measured: cache}
  top-cas: {value: 168, measured: cache}
  roas: {value: 8940, measured: cache}
  aspas: {value: 104, measured: cache}
  layout: {value: krill, assumed: "Krill is the usual software of a delegated CA"}
  member-folder: {value: "repository/@/0/", assumed: "calibrated to the length of its URIs (snapshots)"}
  roa-tail: {value: 0.9, assumed: "calibrated to its bytes (cache)"}
  revoked-per-object: {value: 2, assumed: "the most allowed, as its new objects average 35 kB (Global RPKI Report)"}
  most-roas: {value: 1500, assumed: "fewer than its large CA"}
  expiring: {value: 240, assumed: "steady: its new ROAs and certificates (quarter)"}
  large-cas:
  - roas: {value: 2000, assumed: "with its CRL, calibrated to a reissue of 470,345 B (largest)"}
    revoked: {value: 3970, assumed: "the rest of that reissue"}
  unreachable-cas: {value: 214, measured: "snapshots: further manifests, less further certificates"}
  unreachable-roas: {value: 1048, assumed: "all of the snapshot's further ROAs"}

- name: cnnic.example.net
  stands-for: rps.cnnic.cn
  round-trip: {value: 235ms, measured: first-bytes}
  parent: {value: apnic, measured: "its registry"}
  cas: {value: 618, measured: cache}
  top-cas: {value: 23, measured: cache}
  roas: {value: 7214, measured: cache}
  layout: {value: krill, assumed: "Krill is the usual software of a delegated CA"}
  roa-tail: {value: 0.9, assumed: "calibrated to its bytes (cache)"}
  expiring: {value: 20, assumed: "steady: its new ROAs and certificates (quarter)"}

- name: jpnic.example.net
  stands-for: nic.ad.jp
  round-trip: {value: 235ms, assumed: "as CNNIC's, in the same part of the world"}
  parent: {value: apnic, measured: "its registry"}
  cas: {value: 711, measured: cache}
  top-cas: {value: 4, measured: cache}
  roas: {value: 6245, measured: cache}
  layout: {value: ripe, assumed: "short names, as its small objects suggest"}
  hub-folder: {value: "ap/*/", assumed: "a short path"}
  member-folder: {value: "ap/A91%%%%%0000/######/*/", assumed: "calibrated to the length of its URIs (snapshots)"}
  roa-tail: {value: 0, assumed: "calibrated to its bytes (cache)"}
  revoked-per-object: {value: 0.3, assumed: "calibrated to its bytes (cache)"}
  expiring: {value: 26, assumed: "steady: its new ROAs and certificates (quarter)"}
  serial-bytes: {value: 4, assumed: "short counters, as TWNIC's are"}

- name: fiti.example.net
  stands-for: fiti.net.cn
  round-trip: {value: 235ms, assumed: "as CNNIC's, in the same part of the world"}
  parent: {value: apnic, assumed: "a guess at its region"}
  cas: {value: 1, measured: cache}
  roas: {value: 4178, measured: cache}
  layout: {value: ripe, assumed: "short names, as its objects are barely above the smallest"}
  member-folder: {value: "repo/*/", assumed: "a short path, likewise"}
  roa-tail: {value: 0, assumed: "calibrated to its bytes (cache)"}
  revoked-per-object: {value: 0, assumed: "calibrated to its bytes (cache)"}

- name: arin-rps.example.net
  stands-for: rps.arin.net
  round-trip: {value: 286ms, measured: first-bytes}
  parent: {value: arin, measured: "its registry"}
  cas: {value: 125, measured: cache}
  top-cas: {value: 87, measured: cache}
  roas: {value: 2389, measured: cache}
  aspas: {value: 29, measured: cache}
  layout: {value: krill, assumed: "Krill is the usual software of a delegated CA"}
  roa-tail: {value: 0.7, assumed: "calibrated to its bytes (cache)"}
  unreachable-cas: {value: 16, measured: "snapshots: further manifests, less further certificates"}
  unreachable-roas: {value: 73, assumed: "all of the snapshot's further ROAs"}
  expiring: {value: 29, assumed: "steady: its new ROAs and certificates (quarter)"}

- name: twnic.example.net
  stands-for: twnic.tw
  round-trip: {value: 261ms, measured: first-bytes}
  parent: {value: apnic, measured: "its registry"}
  cas: {value: 397, measured: cache}
  top-cas: {value: 4, measured: cache}
  roas: {value: 1883, measured: cache}
  layout: {value: ripe, measured: "its cache of March 2026 has names of 31 characters"}
  hub-folder: {value: "rpki/*/", measured: "the same"}
  member-folder: {value: "^%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%/", assumed: "calibrated to the length of its URIs (snapshots)"}
  roa-tail: {value: 0.3, assumed: "calibrated to its bytes (cache)"}
  expiring: {value: 3, assumed: "steady: its new ROAs and certificates (quarter)"}
  manifest-order: {value: sorted, measured: "the same cache: all 127 with five or more files"}
  serial-bytes: {value: 4, assumed: "the least allowed; that cache has counters of 2"}
  revokes-manifests: {value: false, measured: "the same cache: most CRLs are empty"}

# The small hosts. All are taken to run Krill, the usual software of a delegated CA, and so have the default layout.
- name: prefixlogic.example.net
  stands-for: rsync.prefixlogic.com
  round-trip: {value: 102ms, assumed: "the median host's"}
  parent: {value: arin, assumed: "a guess at its region"}
  cas: {value: 1, measured: cache}
  roas: {value: 1, measured: cache}
  large-cas:
  - roas: {value: 1, measured: cache}
    revoked: {value: 40760, measured: "largest: a CRL of 1.59 MB, at 39 B an entry"}
    expiring: {value: 0, assumed: "steady: nothing is known of its changes"}

- name: cloudie.example.net
  stands-for: cloudie-repo.rpki.app
  round-trip: {value: 274ms, assumed: "a third of its notification's first byte"}
  parent: {value: ripe, assumed: "a guess at its region"}
  cas: {value: 5, measured: cache}
  roas: {value: 392, measured: cache}
  unused-certificates: {value: 26, measured: cache}

- name: ipxo.example.net
  stands-for: r.magellan.ipxo.com
  round-trip: {value: 22ms, measured: first-bytes}
  parent: {value: ripe, assumed: "a guess at its region"}
  cas: {value: 5, measured: cache}
  top-cas: {value: 5, measured: cache}
  roas: {value: 360, measured: cache}

- name: roa-net.example.net
  stands-for: rpki.roa.net
  round-trip: {value: 11ms, assumed: "a third of its notification's first byte"}
  parent: {value: ripe, assumed: "a guess at its region"}
  cas: {value: 16, measured: cache}
  top-cas: {value: 16, measured: cache}
  roas: {value: 299, measured: cache}
  aspas: {value: 1, measured: cache}

- name: apnic-sub.example.net
  stands-for: rpki.sub.apnic.net
  round-trip: {value: 346ms, measured: first-bytes}
  parent: {value: apnic, assumed: "a guess at its region"}
  cas: {value: 19, measured: cache}
  top-cas: {value: 17, measured: cache}
  roas: {value: 245, measured: cache}
  aspas: {value: 6, measured: cache}

- name: freerange.example.net
  stands-for: rpki.admin.freerangecloud.com
  round-trip: {value: 151ms, measured: first-bytes}
  parent: {value: arin, assumed: "a guess at its region"}
  cas: {value: 6, measured: cache}
  top-cas: {value: 6, measured: cache}
  roas: {value: 233, measured: cache}

- name: as47272.example.net
  stands-for: krill.47272.net
  round-trip: {value: 102ms, assumed: "the median host's"}
  parent: {value: ripe, assumed: "a guess at its region"}
  cas: {value: 4, measured: cache}
  roas: {value: 194, measured: cache}
  aspas: {value: 1, measured: cache}
  unused-certificates: {value: 3, measured: cache}

- name: nat-moe.example.net
  stands-for: ca.nat.moe
  round-trip: {value: 100ms, measured: first-bytes}
  parent: {value: arin, assumed: "a guess at its region"}
  cas: {value: 1, measured: cache}
  roas: {value: 99, measured: cache}

- name: as207960.example.net
  stands-for: rpki-repo.as207960.net
  round-trip: {value: 72ms, assumed: "a third of its notification's first byte"}
  parent: {value: ripe, assumed: "a guess at its region"}
  cas: {value: 44, measured: cache}
  top-cas: {value: 42, measured: cache}
  roas: {value: 36, measured: cache}
  aspas: {value: 3, measured: cache}

- name: cernet.example.net
  stands-for: rsync.cernet.net
  round-trip: {value: 143ms, assumed: "a third of its notification's first byte"}
  parent: {value: apnic, assumed: "a guess at its region"}
  cas: {value: 4, measured: cache}
  top-cas: {value: 2, measured: cache}
  roas: {value: 53, measured: cache}

- name: pdxnet.example.net
  stands-for: rpki-01.pdxnet.uk
  round-trip: {value: 12ms, measured: first-bytes}
  parent: {value: ripe, assumed: "a guess at its region"}
  cas: {value: 6, measured: cache}
  top-cas: {value: 6, measured: cache}
  roas: {value: 75, measured: cache}
  aspas: {value: 3, measured: cache}

- name: rpki-space.example.net
  stands-for: repo.rpki.space
  round-trip: {value: 8ms, measured: first-bytes}
  parent: {value: ripe, assumed: "a guess at its region"}
  cas: {value: 6, measured: cache}
  top-cas: {value: 3, measured: cache}
  roas: {value: 81, measured: cache}
  aspas: {value: 1, measured: cache}

- name: rp-ki.example.net
  stands-for: rsync.rp.ki
  round-trip: {value: 86ms, measured: first-bytes}
  parent: {value: arin, assumed: "a guess at its region"}
  cas: {value: 5, measured: cache}
  top-cas: {value: 5, measured: cache}
  roas: {value: 81, measured: cache}

- name: accuris.example.net
  stands-for: krill.accuristechnologies.ca
  round-trip: {value: 94ms, measured: first-bytes}
  parent: {value: arin, assumed: "a guess at its region"}
  cas: {value: 3, measured: cache}
  roas: {value: 39, measured: cache}
  aspas: {value: 2, assumed: "the cache has 3, but a member here has at most one"}
  unused-certificates: {value: 2, measured: cache}

- name: axivora.example.net
  stands-for: rpki.axivora.net
  round-trip: {value: 102ms, assumed: "the median host's"}
  parent: {value: ripe, assumed: "a guess at its region"}
  cas: {value: 4, measured: cache}
  roas: {value: 44, measured: cache}
  aspas: {value: 1, measured: cache}

- name: sunoaki.example.net
  stands-for: rpki.sunoaki.net
  round-trip: {value: 23ms, measured: first-bytes}
  parent: {value: ripe, assumed: "a guess at its region"}
  cas: {value: 2, measured: cache}
  roas: {value: 26, measured: cache}
  aspas: {value: 1, assumed: "the cache has 3, but a member here has at most one"}
  unused-certificates: {value: 2, measured: cache}

- name: dispaisy.example.net
  stands-for: krill.dispaisy.systems
  round-trip: {value: 102ms, assumed: "the median host's"}
  parent: {value: ripe, assumed: "a guess at its region"}
  cas: {value: 4, measured: cache}
  top-cas: {value: 3, measured: cache}
  roas: {value: 26, measured: cache}
  aspas: {value: 2, measured: cache}

- name: maru.example.net
  stands-for: akane.maru.co.jp
  round-trip: {value: 102ms, assumed: "the median host's"}
  parent: {value: apnic, assumed: "a guess at its region"}
  cas: {value: 10, measured: cache}
  top-cas: {value: 10, measured: cache}
  roas: {value: 14, measured: cache}
  aspas: {value: 2, measured: cache}

- name: sailx.example.net
  stands-for: rpki.sailx.co
  round-trip: {value: 139ms, assumed: "a third of its notification's first byte"}
  parent: {value: arin, assumed: "a guess at its region"}
  cas: {value: 2, measured: cache}
  top-cas: {value: 2, measured: cache}
  roas: {value: 23, measured: cache}

- name: owl.example.net
  stands-for: rpki.owl.net
  round-trip: {value: 106ms, measured: first-bytes}
  parent: {value: apnic, assumed: "a guess at its region"}
  cas: {value: 2, measured: cache}
  top-cas: {value: 2, measured: cache}
  roas: {value: 24, measured: cache}

- name: rpki-cc.example.net
  stands-for: rpki.cc
  round-trip: {value: 91ms, measured: first-bytes}
  parent: {value: ripe, assumed: "a guess at its region"}
  cas: {value: 4, measured: cache}
  top-cas: {value: 2, measured: cache}
  roas: {value: 18, measured: cache}

- name: apernet.example.net
  stands-for: rpki.apernet.io
  round-trip: {value: 323ms, measured: first-bytes}
  parent: {value: apnic, assumed: "a guess at its region"}
  cas: {value: 1, measured: cache}
  roas: {value: 18, measured: cache}

- name: xindi.example.net
  stands-for: rpki.xindi.eu
  round-trip: {value: 5.7ms, measured: first-bytes}
  parent: {value: ripe, assumed: "a guess at its region"}
  cas: {value: 1, measured: cache}
  roas: {value: 19, measured: cache}
  aspas: {value: 1, assumed: "the cache has 4, but a member here has at most one"}

- name: infininet.example.net
  stands-for: krill.sy5.nsw.au.infininet.com.au
  round-trip: {value: 102ms, assumed: "the median host's"}
  parent: {value: apnic, assumed: "a guess at its region"}
  cas: {value: 1, measured: cache}
  roas: {value: 20, measured: cache}
  aspas: {value: 1, measured: cache}

- name: westconnect.example.net
  stands-for: rpki.tools.westconnect.ca
  round-trip: {value: 136ms, measured: first-bytes}
  parent: {value: arin, assumed: "a guess at its region"}
  cas: {value: 1, measured: cache}
  roas: {value: 18, measured: cache}

- name: pudu.example.net
  stands-for: rpki.pudu.be
  round-trip: {value: 256ms, measured: first-bytes}
  parent: {value: ripe, assumed: "a guess at its region"}
  cas: {value: 4, measured: cache}
  top-cas: {value: 4, measured: cache}
  roas: {value: 13, measured: cache}
  aspas: {value: 3, measured: cache}

- name: warpnet.example.net
  stands-for: rpki-rsync.warpnet.xyz
  round-trip: {value: 14ms, measured: first-bytes}
  parent: {value: ripe, assumed: "a guess at its region"}
  cas: {value: 1, measured: cache}
  roas: {value: 16, measured: cache}
  aspas: {value: 1, assumed: "the cache has 2, but a member here has at most one"}

- name: tianhai.example.net
  stands-for: rsync.rpki.tianhai.link
  round-trip: {value: 102ms, assumed: "the median host's"}
  parent: {value: apnic, assumed: "a guess at its region"}
  cas: {value: 4, measured: cache}
  top-cas: {value: 4, measured: cache}
  roas: {value: 13, measured: cache}
  aspas: {value: 1, measured: cache}

- name: nellicus.example.net
  stands-for: rpki.nellicus.net
  round-trip: {value: 178ms, measured: first-bytes}
  parent: {value: arin, assumed: "a guess at its region"}
  cas: {value: 4, measured: cache}
  top-cas: {value: 4, measured: cache}
  roas: {value: 11, measured: cache}
  aspas: {value: 2, measured: cache}

- name: nlnetlabs.example.net
  stands-for: rsync.krill.nlnetlabs.nl
  round-trip: {value: 20ms, measured: first-bytes}
  parent: {value: ripe, assumed: "a guess at its region"}
  cas: {value: 1, measured: cache}
  roas: {value: 14, measured: cache}
  unused-certificates: {value: 1, measured: cache}

- name: nkn2.example.net
  stands-for: repo2.nkn.in
  round-trip: {value: 102ms, assumed: "the median host's"}
  parent: {value: apnic, assumed: "a guess at its region"}
  cas: {value: 2, measured: cache}
  roas: {value: 7, measured: cache}
  aspas: {value: 1, assumed: "the cache has 5, but a member here has at most one"}
  unused-certificates: {value: 1, measured: cache}

- name: komorebi.example.net
  stands-for: rpki.komorebi.network
  round-trip: {value: 102ms, assumed: "the median host's"}
  parent: {value: ripe, assumed: "a guess at its region"}
  cas: {value: 3, measured: cache}
  roas: {value: 8, measured: cache}
  aspas: {value: 2, measured: cache}

- name: apnic-rand.example.net
  stands-for: rpki.rand.apnic.net
  round-trip: {value: 401ms, assumed: "a third of its notification's first byte"}
  parent: {value: apnic, assumed: "a guess at its region"}
  cas: {value: 1, measured: cache}
  roas: {value: 6, measured: cache}

- name: multacom.example.net
  stands-for: rpki.multacom.com
  round-trip: {value: 160ms, measured: first-bytes}
  parent: {value: arin, assumed: "a guess at its region"}
  cas: {value: 5, measured: cache}
  top-cas: {value: 5, measured: cache}
  roas: {value: 6, measured: cache}

- name: rg-ca.example.net
  stands-for: ca.rg.net
  round-trip: {value: 106ms, measured: first-bytes}
  parent: {value: ripe, assumed: "a guess at its region"}
  cas: {value: 1, measured: cache}
  roas: {value: 8, measured: cache}
  unused-certificates: {value: 2, measured: cache}

- name: measurement.example.net
  stands-for: krill.rpki-measurement.site
  round-trip: {value: 102ms, assumed: "the median host's"}
  parent: {value: ripe, assumed: "a guess at its region"}
  cas: {value: 2, measured: cache}

- name: utwente.example.net
  stands-for: krill.dacs.utwente.nl
  round-trip: {value: 102ms, assumed: "the median host's"}
  parent: {value: ripe, assumed: "a guess at its region"}
  cas: {value: 1, measured: cache}
  roas: {value: 4, measured: cache}
  aspas: {value: 1, assumed: "the cache has 2, but a member here has at most one"}

- name: cxy.example.net
  stands-for: krill.cxy.hk
  round-trip: {value: 102ms, assumed: "the median host's"}
  parent: {value: apnic, assumed: "a guess at its region"}
  cas: {value: 4, measured: cache}
  top-cas: {value: 4, measured: cache}
  roas: {value: 3, measured: cache}
  aspas: {value: 1, measured: cache}

- name: as214749.example.net
  stands-for: rrdp.as214749.net
  round-trip: {value: 102ms, assumed: "the median host's"}
  parent: {value: ripe, assumed: "a guess at its region"}
  cas: {value: 3, measured: cache}
  top-cas: {value: 2, measured: cache}
  roas: {value: 2, measured: cache}
  aspas: {value: 2, measured: cache}

- name: clnexus.example.net
  stands-for: rsync.krill.clnexus.dev
  round-trip: {value: 102ms, assumed: "the median host's"}
  parent: {value: ripe, assumed: "a guess at its region"}
  cas: {value: 3, measured: cache}
  top-cas: {value: 3, measured: cache}
  roas: {value: 2, measured: cache}
  aspas: {value: 2, measured: cache}

- name: gns.example.net
  stands-for: rpki.gns.net.br
  round-trip: {value: 102ms, assumed: "the median host's"}
  parent: {value: br, assumed: "a guess at its region"}
  cas: {value: 1, measured: cache}
  roas: {value: 6, measured: cache}

- name: sobornost.example.net
  stands-for: chloe.sobornost.net
  round-trip: {value: 1.7ms, measured: first-bytes}
  parent: {value: ripe, assumed: "a guess at its region"}
  cas: {value: 1, measured: cache}
  roas: {value: 5, measured: cache}
  unused-certificates: {value: 2, measured: cache}

- name: byhill.example.net
  stands-for: krill.byhill.de
  round-trip: {value: 102ms, assumed: "the median host's"}
  parent: {value: ripe, assumed: "a guess at its region"}
  cas: {value: 2, measured: cache}
  top-cas: {value: 2, measured: cache}
  roas: {value: 3, measured: cache}
  aspas: {value: 1, measured: cache}

- name: columbia.example.net
  stands-for: krill.peering.ee.columbia.edu
  round-trip: {value: 102ms, assumed: "the median host's"}
  parent: {value: arin, assumed: "a guess at its region"}
  cas: {value: 1, measured: cache}
  roas: {value: 2, measured: cache}
  aspas: {value: 1, measured: cache}
  unused-certificates: {value: 2, measured: cache}

- name: blw.example.net
  stands-for: rpki.blw.moe
  round-trip: {value: 102ms, assumed: "the median host's"}
  parent: {value: ripe, assumed: "a guess at its region"}
  cas: {value: 2, measured: cache}
  top-cas: {value: 2, measured: cache}
  roas: {value: 2, measured: cache}
  aspas: {value: 1, measured: cache}

- name: athene.example.net
  stands-for: rpki.athene-center.net
  round-trip: {value: 102ms, assumed: "the median host's"}
  parent: {value: ripe, assumed: "a guess at its region"}
  cas: {value: 1, measured: cache}
  roas: {value: 4, measured: cache}

- name: rg-krill.example.net
  stands-for: krill.rg.net
  round-trip: {value: 102ms, assumed: "the median host's"}
  parent: {value: ripe, assumed: "a guess at its region"}
  cas: {value: 1, measured: cache}
  roas: {value: 4, measured: cache}

- name: inara.example.net
  stands-for: rsync-rpki.inara.pk
  round-trip: {value: 102ms, assumed: "the median host's"}
  parent: {value: apnic, assumed: "a guess at its region"}
  cas: {value: 1, measured: cache}
  roas: {value: 3, measured: cache}

- name: netplanety.example.net
  stands-for: rsync.netplanety.com.br
  round-trip: {value: 102ms, assumed: "the median host's"}
  parent: {value: br, assumed: "a guess at its region"}
  cas: {value: 1, measured: cache}
  roas: {value: 2, measured: cache}
  aspas: {value: 1, measured: cache}

- name: satcom.example.net
  stands-for: rpki.satcom.com.br
  round-trip: {value: 102ms, assumed: "the median host's"}
  parent: {value: br, assumed: "a guess at its region"}
  cas: {value: 1, measured: cache}
  roas: {value: 3, measured: cache}

- name: prefixlogic4.example.net
  stands-for: rsync-ipv4.prefixlogic.com
  round-trip: {value: 102ms, assumed: "the median host's"}
  parent: {value: arin, assumed: "a guess at its region"}
  cas: {value: 1, measured: cache}
  roas: {value: 1, measured: cache}

- name: baiyuexiao.example.net
  stands-for: rpki.net.baiyuexiao.cn
  round-trip: {value: 102ms, assumed: "the median host's"}
  parent: {value: apnic, assumed: "a guess at its region"}
  cas: {value: 2, measured: cache}
  top-cas: {value: 2, measured: cache}
  aspas: {value: 1, measured: cache}

- name: n3solucoes.example.net
  stands-for: rpki.n3solucoes.com.br
  round-trip: {value: 102ms, assumed: "the median host's"}
  parent: {value: br, assumed: "a guess at its region"}
  cas: {value: 1, measured: cache}
  roas: {value: 2, measured: cache}

- name: sakuya.example.net
  stands-for: sakuya.nat.moe
  round-trip: {value: 178ms, assumed: "a third of its notification's first byte"}
  parent: {value: arin, assumed: "a guess at its region"}
  cas: {value: 1, measured: cache}
  unused-certificates: {value: 2, measured: cache}

- name: nkn.example.net
  stands-for: repo.nkn.in
  round-trip: {value: 102ms, assumed: "the median host's"}
  parent: {value: apnic, assumed: "a guess at its region"}
  cas: {value: 1, measured: cache}
  roas: {value: 1, measured: cache}
  aspas: {value: 1, measured: cache}

- name: starlamp.example.net
  stands-for: krill.starlamp.su
  round-trip: {value: 102ms, assumed: "the median host's"}
  parent: {value: ripe, assumed: "a guess at its region"}
  cas: {value: 1, measured: cache}
  aspas: {value: 1, measured: cache}

- name: rpki-pp.example.net
  stands-for: rpki-pp.com
  round-trip: {value: 116ms, measured: first-bytes}
  parent: {value: arin, assumed: "a guess at its region"}
  cas: {value: 1, measured: cache}
  unused-certificates: {value: 1, measured: cache}

- name: mnihyc.example.net
  stands-for: rpki-rsync.mnihyc.com
  round-trip: {value: 10ms, measured: first-bytes}
  parent: {value: ripe, assumed: "a guess at its region"}
  cas: {value: 1, measured: cache}
  roas: {value: 1, measured: cache}

- name: peravix.example.net
  stands-for: krill.peravix.group
  round-trip: {value: 102ms, assumed: "the median host's"}
  parent: {value: ripe, assumed: "a guess at its region"}
  cas: {value: 1, measured: cache}
  aspas: {value: 1, measured: cache}

- name: ip-deals.example.net
  stands-for: rsync.ip.deals
  round-trip: {value: 102ms, assumed: "the median host's"}
  parent: {value: ripe, assumed: "a guess at its region"}
  cas: {value: 1, measured: cache}

- name: nlnetlabs-m.example.net
  stands-for: rov-measurements.nlnetlabs.net
  round-trip: {value: 1ms, measured: first-bytes}
  parent: {value: ripe, assumed: "a guess at its region"}
  cas: {value: 1, measured: cache}
