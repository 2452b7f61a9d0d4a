# How the public RPKI changed from July to September 2026, host by host. docs/options.md explains each field.
#
# Sources, as the values name them. Most values follow from them by arithmetic, with the objects of global-2026-09.
#   report     each large host's deltas and new objects in that quarter (Job Snijders, The Global RPKI Report,
#              Vol. 1 No. 1, CC BY 4.0). A new ASPA counts as a ROA here.
#   snapshots  the deltas that repositories listed on 2026-10-27 (Tomoki Yoshikawa, marokiki/pqc-rpki-lab)
#   VRPs       validated payloads over 30 days to 2026-08-16 (A. H. Bond, ahb-sjsu/rpki-staleness-artifact,
#              CC BY 4.0). A changed ROA here stands for an average one's payloads.
#   TWNIC      its cache of March 2026 (APNIC-net/rpki-erik-demo)
#
# A host's mean gap is its CAs over its new manifests. Without a size-bias, people change small CAs as often as
# large ones, as at TWNIC.
workload-version: 1
repositories:
- hosts: [arin.example.net, rpki.arin.net, arin.net]
  delta-interval: {value: 5min, assumed: "two deltas were seen within 5.5 minutes"}
  rsync-interval: {value: 5min, assumed: "as its deltas"}
  delta-retention: {value: 5h, assumed: "about the time that the 44 deltas on its list take (snapshots)"}
  reissue: {value: 24h, measured: "about daily, from 18 manifests; its mean gap is 22.8 h (report)"}
  reissue-spread: {value: 0s, assumed: "too few manifests to tell"}
  reissue-burst: {value: 1h, measured: "on the hour, from the same manifests"}
  manifest-life: {value: 48h, assumed: "twice the timer"}
  renewal-rate: {value: 1.54%, measured: "3,000 to 3,300 ROAs a day, derived from taejoong/rpki-health"}
  renewal-interval: {value: 6h, assumed: "calibrated to its 163 MB of deltas a day (report)"}
  largest-ca-reissues: {value: 4, assumed: "once in each batch"}
  roas-added: {value: 0.0783%, measured: "VRPs: 6,232 of ARIN's 265,308 were added in 30 days"}
  roas-withdrawn: {value: 0.0324%, measured: "VRPs: 2,578 were removed"}
  roas-replaced: {value: 0.485%, measured: "report: the rest of its 4,506 new ROAs and ASPAs a day"}
  burst-size: {value: 5.3, assumed: "calibrated to its 196 deltas a day (report)"}
  certificate-changes: {value: 0.348%, measured: "report: 34 a day, of 9,857"}

- hosts: [ripe.example.net, rpki.ripe.net, ripe.net]
  delta-interval: {value: 120s, measured: "RIPE NCC's publication server"}
  rsync-interval: {value: 15min, measured: "the same"}
  delta-retention: {value: none, measured: "it keeps deltas until they outweigh the snapshot; it listed 260 (snapshots)"}
  reissue: {value: 9h, measured: "55 CAs over 107 days; its mean gap is 9.2 h (report)"}
  reissue-spread: {value: 0s, measured: "the same CAs"}
  reissue-burst: {value: 1h, measured: "report: one burst of 8 to 12 MB just after each hour"}
  reissue-burst-width: {value: 2min, assumed: "that burst is one delta"}
  renewal-rate: {value: 0.274%, measured: "yearly"}
  renewal-interval: {value: 8766h, measured: "in one batch each January"}
  largest-ca-reissues: {value: 24, measured: "report: one member's delta of 341 kB recurs every hour"}
  roas-added: {value: 0.113%, measured: "VRPs: 12,136 of RIPE NCC's 357,361 were added in 30 days"}
  roas-withdrawn: {value: 0.0544%, measured: "VRPs: 5,828 were removed"}
  roas-replaced: {value: 0.632%, measured: "report: the rest of its 381 new ROAs and ASPAs a day"}
  burst-size: {value: 2.2, assumed: "calibrated to its 250 deltas a day (report)"}
  certificate-changes: {value: 0.12%, measured: "report: 28 a day, of 23,089"}

- hosts: [apnic.example.net, rpki.apnic.net, apnic.net]
  delta-interval: {value: 4min, assumed: "calibrated to its 370 deltas a day (report)"}
  rsync-interval: {value: 4min, assumed: "as its deltas"}
  delta-retention: {value: none, assumed: "its list is limited by count"}
  max-deltas: {value: 500, measured: "snapshots"}
  reissue: {value: 50h, assumed: "calibrated to its mean gap of 47.2 h (report)"}
  reissue-spread: {value: 2h, assumed: "as Krill's"}
  unreachable-reissue: {value: 7d, assumed: "calibrated to the report's manifests, which seem to count only what validators reach"}
  renewal-rate: {value: 0.274%, assumed: "yearly; it re-signed in bulk on 2026-03-01"}
  renewal-interval: {value: 8766h, assumed: "in one batch, outside the quarter"}
  roas-added: {value: 0.0512%, measured: "VRPs: 4,489 of APNIC's 292,427 were added in 30 days"}
  roas-withdrawn: {value: 0.0282%, measured: "VRPs: 2,474 were removed"}
  roas-replaced: {value: 0.793%, measured: "report: the rest of its 158 new ROAs and ASPAs a day"}
  burst-size: {value: 4.1, assumed: "as TWNIC's"}
  certificate-changes: {value: 0.373%, measured: "report: 35 a day, of 9,358"}

# Each certificate reissues its parent's CRL of 65,000 entries, which makes over half of the world's bytes.
- hosts: [br.example.net, rpki-repo.registro.br, registro.br]
  delta-interval: {value: 60s, assumed: "calibrated to its 1,402 deltas a day (report)"}
  rsync-interval: {value: 60s, assumed: "as its deltas"}
  delta-retention: {value: 2h, measured: "Krill's default; it listed 50 (snapshots)"}
  max-deltas: {value: 50, measured: "Krill's default"}
  max-deltas-lapses: {value: true, measured: "Krill's source"}
  min-retention: {value: 20min, measured: "Krill's default"}
  min-deltas: {value: 6, measured: "Krill's default of 5, and the newest"}
  reissue: {value: 18h, measured: "Krill's default, of 16 to 20 h; its mean gap is 17.6 h (report)"}
  reissue-spread: {value: 2h, measured: "Krill's default"}
  unreachable-reissue: {value: 7d, assumed: "calibrated to the report's manifests, which seem to count only what validators reach"}
  renewal-rate: {value: 0.298%, measured: "Krill renews a ROA after 48 weeks"}
  roas-added: {value: 0.165%, assumed: "as under all of LACNIC's trust anchor (VRPs)"}
  roas-withdrawn: {value: 0.103%, assumed: "the same"}
  roas-replaced: {value: 0.139%, measured: "report: the rest of its 115 new ROAs and ASPAs a day"}
  burst-size: {value: 4.1, assumed: "as TWNIC's"}
  certificate-changes: {value: 8.91%, measured: "report: 323 a day, of 3,619"}

- hosts: [lacnic.example.net, repository.lacnic.net, lacnic.net]
  delta-interval: {value: 160s, assumed: "calibrated to its 522 deltas a day (report)"}
  rsync-interval: {value: 160s, assumed: "as its deltas"}
  delta-retention: {value: 2h, assumed: "about the time that the 43 deltas on its list take (snapshots)"}
  reissue: {value: 49h, assumed: "calibrated to its mean gap of 49.1 h (report)"}
  reissue-spread: {value: 2h, assumed: "as Krill's"}
  renewal-rate: {value: 0.274%, assumed: "yearly, as RIPE NCC and TWNIC do"}
  renewal-interval: {value: 8766h, assumed: "in one batch, outside the quarter"}
  roas-added: {value: 0.165%, measured: "VRPs: 2,202 of LACNIC's 44,408 were added in 30 days"}
  roas-withdrawn: {value: 0.103%, measured: "VRPs: 1,371 were removed"}
  roas-replaced: {value: 0.0236%, measured: "report: the rest of its 33 new ROAs and ASPAs a day"}
  burst-size: {value: 4.1, assumed: "as TWNIC's"}
  certificate-changes: {value: 0.0918%, measured: "report: 3.2 a day, of 3,444"}

- hosts: [afrinic.example.net, rpki.afrinic.net, afrinic.net]
  delta-interval: {value: 12min, assumed: "calibrated to its 120 deltas a day (report)"}
  rsync-interval: {value: 12min, assumed: "as its deltas"}
  delta-retention: {value: 6h, assumed: "about the time that the 32 deltas on its list take (snapshots)"}
  reissue: {value: 24h, assumed: "daily, as its mean gap is 23.6 h (report)"}
  reissue-spread: {value: 0s, assumed: "not known"}
  manifest-life: {value: 48h, assumed: "twice the timer"}
  unreachable-reissue: {value: 7d, assumed: "calibrated to the report's manifests, which seem to count only what validators reach"}
  renewal-rate: {value: 0.274%, assumed: "yearly, as RIPE NCC and TWNIC do"}
  roas-added: {value: 0.0892%, measured: "VRPs: 806 of AFRINIC's 30,108 were added in 30 days"}
  roas-withdrawn: {value: 0.0619%, measured: "VRPs: 559 were removed"}
  roas-replaced: {value: 0.234%, measured: "report: the rest of its 73 new ROAs and ASPAs a day"}
  burst-size: {value: 4.1, assumed: "as TWNIC's"}
  size-bias: {value: 100%, assumed: "its new objects are large, at 6.5 kB on average (report)"}
  certificate-changes: {value: 0.0855%, measured: "report: 1.2 a day, of 1,437"}

- hosts: [amazon.example.net, rpki-rsync.us-east-2.amazonaws.com, amazonaws.com]
  delta-interval: {value: 60s, assumed: "a delta at each change"}
  rsync-interval: {value: 60s, assumed: "as its deltas"}
  delta-retention: {value: none, assumed: "its lists are limited by count"}
  max-deltas: {value: 100, measured: "snapshots"}
  reissue: {value: 24h, assumed: "its quiet repositories' serials are near 1,500, or four years of days (snapshots)"}
  reissue-spread: {value: 0s, assumed: "not known"}
  manifest-life: {value: 48h, assumed: "twice the timer"}
  roas-added: {value: 0.0783%, assumed: "as under all of ARIN's trust anchor (VRPs)"}
  roas-withdrawn: {value: 0.0324%, assumed: "the same"}
  roas-replaced: {value: 1.37%, measured: "report: the rest of its 313 new ROAs and ASPAs a day"}
  burst-size: {value: 2.1, assumed: "calibrated to its 169 manifests a day (report)"}
  size-bias: {value: 35%, assumed: "calibrated to its 41 MB of deltas a day (report)"}

- hosts: [idnic.example.net, rpki-rsync.idnic.net, idnic.net]
  delta-interval: {value: 20s, assumed: "calibrated to its 2,196 deltas a day (report)"}
  rsync-interval: {value: 20s, assumed: "as its deltas"}
  delta-retention: {value: 2h, measured: "Krill's default; it listed 47 (snapshots)"}
  max-deltas: {value: 50, measured: "Krill's default"}
  max-deltas-lapses: {value: true, measured: "Krill's source"}
  min-retention: {value: 20min, measured: "Krill's default"}
  min-deltas: {value: 6, measured: "Krill's default of 5, and the newest"}
  reissue: {value: 18h, measured: "Krill's default, of 16 to 20 h; its mean gap is 18.2 h (report)"}
  reissue-spread: {value: 2h, measured: "Krill's default"}
  renewal-rate: {value: 0.274%, assumed: "yearly; its new ROAs are too few for steady renewals (report)"}
  renewal-interval: {value: 8766h, assumed: "in one batch, outside the quarter"}
  roas-added: {value: 0.0512%, assumed: "as under all of APNIC's trust anchor (VRPs)"}
  roas-withdrawn: {value: 0.0282%, assumed: "the same"}
  roas-replaced: {value: 0.0214%, measured: "report: the rest of its 6.7 new ROAs and ASPAs a day"}
  burst-size: {value: 4.1, assumed: "as TWNIC's"}
  certificate-changes: {value: 0.0122%, measured: "report: 0.3 a day, of 2,310"}

- hosts: [ripe-paas.example.net, rsync.paas.rpki.ripe.net, paas.ripe.net]
  delta-interval: {value: 160s, assumed: "calibrated to its 402 deltas a day (report)"}
  rsync-interval: {value: 160s, assumed: "as its deltas"}
  delta-retention: {value: 2h, measured: "Krill's default; it listed 28 (snapshots)"}
  max-deltas: {value: 50, measured: "Krill's default"}
  max-deltas-lapses: {value: true, measured: "Krill's source"}
  min-retention: {value: 20min, measured: "Krill's default"}
  min-deltas: {value: 6, measured: "Krill's default of 5, and the newest"}
  reissue: {value: 18h, measured: "Krill's default, of 16 to 20 h; its mean gap is 11.9 h (report)"}
  reissue-spread: {value: 2h, measured: "Krill's default"}
  unreachable-reissue: {value: 7d, assumed: "calibrated to the report's manifests, which seem to count only what validators reach"}
  renewal-rate: {value: 0.298%, measured: "Krill renews a ROA after 48 weeks"}
  largest-ca-reissues: {value: 120, assumed: "its 91 MB of deltas a day ask for more, and its 667 manifests leave room for no more (report)"}
  roas-added: {value: 0.113%, assumed: "as under all of RIPE NCC's trust anchor (VRPs)"}
  roas-withdrawn: {value: 0.0544%, assumed: "the same"}
  roas-replaced: {value: 1.46%, measured: "report: the rest of its 167 new ROAs and ASPAs a day"}
  burst-size: {value: 4.1, assumed: "as TWNIC's"}
  certificate-changes: {value: 45.4%, measured: "report: 74 a day, of 163"}

- hosts: [cnnic.example.net, rpki-rps.cnnic.cn, rps.cnnic.cn]
  delta-interval: {value: 60s, assumed: "calibrated to its 413 deltas a day (report)"}
  rsync-interval: {value: 60s, assumed: "as its deltas"}
  delta-retention: {value: 1h, assumed: "about the time that the 16 deltas on its list take (snapshots)"}
  reissue: {value: 32h, assumed: "calibrated to its mean gap of 31.7 h (report)"}
  reissue-spread: {value: 2h, assumed: "as Krill's"}
  renewal-rate: {value: 0.274%, assumed: "yearly; its new ROAs are too few for steady renewals (report)"}
  renewal-interval: {value: 8766h, assumed: "in one batch, outside the quarter"}
  roas-added: {value: 0.0512%, assumed: "as under all of APNIC's trust anchor (VRPs)"}
  roas-withdrawn: {value: 0.0282%, assumed: "the same"}
  roas-replaced: {value: 0.209%, measured: "report: the rest of its 19 new ROAs and ASPAs a day"}
  burst-size: {value: 4.1, assumed: "as TWNIC's"}
  size-bias: {value: 100%, assumed: "its new objects are large, at 3.6 kB on average (report)"}
  certificate-changes: {value: 0.122%, measured: "report: 0.7 a day, of 595"}

- hosts: [jpnic.example.net, rpki-repository.nic.ad.jp, nic.ad.jp]
  delta-interval: {value: 3min, assumed: "calibrated to its 500 deltas a day (report)"}
  rsync-interval: {value: 3min, assumed: "as its deltas"}
  delta-retention: {value: 1h, assumed: "about the time that the 20 deltas on its list take (snapshots)"}
  reissue: {value: 4.2h, assumed: "calibrated to its mean gap of 4.1 h (report)"}
  reissue-spread: {value: 0s, assumed: "not known"}
  renewal-rate: {value: 0.274%, assumed: "yearly, as RIPE NCC and TWNIC do"}
  renewal-interval: {value: 8766h, assumed: "in one batch, outside the quarter"}
  roas-added: {value: 0.0435%, measured: "report: 2.7 new ROAs a day"}
  roas-withdrawn: {value: 0.0282%, assumed: "as under all of APNIC's trust anchor (VRPs)"}
  burst-size: {value: 4.1, assumed: "as TWNIC's"}
  certificate-changes: {value: 3.3%, measured: "report: 23 a day, of 707"}

- hosts: [arin-rps.example.net, rpki-rps.arin.net, rps.arin.net]
  delta-interval: {value: 5min, assumed: "calibrated to its 141 deltas a day (report)"}
  rsync-interval: {value: 5min, assumed: "as its deltas"}
  delta-retention: {value: 4h, assumed: "about the time that the 26 deltas on its list take (snapshots)"}
  reissue: {value: 18h, measured: "Krill's default, of 16 to 20 h; its mean gap is 15.2 h (report)"}
  reissue-spread: {value: 2h, measured: "Krill's default"}
  renewal-rate: {value: 0.298%, measured: "Krill renews a ROA after 48 weeks"}
  roas-added: {value: 0.0783%, assumed: "as under all of ARIN's trust anchor (VRPs)"}
  roas-withdrawn: {value: 0.0324%, assumed: "the same"}
  roas-replaced: {value: 0.685%, measured: "report: the rest of its 25 new ROAs and ASPAs a day"}
  burst-size: {value: 4.1, assumed: "as TWNIC's"}
  certificate-changes: {value: 9.47%, measured: "report: 3.6 a day, of 38"}

- hosts: [twnic.example.net, rpkica.twnic.tw, twnic.tw]
  delta-interval: {value: 100s, assumed: "calibrated to its 391 deltas a day (report)"}
  rsync-interval: {value: 100s, assumed: "as its deltas"}
  delta-retention: {value: 5h, assumed: "about the time that the 80 deltas on its list take (snapshots)"}
  reissue: {value: 18h, measured: "Krill's default, of 16 to 20 h; its mean gap is 18.2 h (report)"}
  reissue-spread: {value: 2h, measured: "Krill's default"}
  renewal-rate: {value: 0.274%, measured: "TWNIC: yearly"}
  renewal-interval: {value: 8766h, measured: "TWNIC: 82% of its ROAs date from one day"}
  roas-added: {value: 0.0512%, assumed: "as under all of APNIC's trust anchor (VRPs)"}
  roas-withdrawn: {value: 0.0282%, assumed: "the same"}
  roas-replaced: {value: 0.051%, measured: "report: the rest of its 1.9 new ROAs and ASPAs a day"}
  burst-size: {value: 4.1, measured: "TWNIC: 502 ROAs in 122 bursts over 90 days"}
  certificate-changes: {value: 0.177%, measured: "report: 0.7 a day, of 393"}

# The report has no figures for the others. They are taken to run Krill.
- hosts: ["*"]
  delta-interval: {value: 60s, assumed: "Krill makes a delta at each change"}
  rsync-interval: {value: 60s, assumed: "as its deltas"}
  delta-retention: {value: 2h, measured: "Krill's default"}
  max-deltas: {value: 50, measured: "Krill's default"}
  max-deltas-lapses: {value: true, measured: "Krill's source"}
  min-retention: {value: 20min, measured: "Krill's default"}
  min-deltas: {value: 6, measured: "Krill's default of 5, and the newest"}
  reissue: {value: 18h, measured: "Krill's default, of 16 to 20 h"}
  reissue-spread: {value: 2h, measured: "the same"}
  renewal-rate: {value: 0.298%, measured: "Krill renews a ROA after 48 weeks"}
  reissue-burst: {value: 5min, measured: "Krill looks for due manifests every five minutes"}
  renewal-interval: {value: 1h, measured: "and for due ROAs every hour"}
  roas-added: {value: 0.0871%, measured: "VRPs: 25,865 of all 989,612 were added in 30 days"}
  roas-withdrawn: {value: 0.0431%, measured: "VRPs: 12,810 were removed"}
  burst-size: {value: 4.1, measured: "TWNIC: 502 ROAs in 122 bursts over 90 days"}
  size-bias: {value: 0%, measured: "TWNIC: its two largest CAs issued none of those"}
  certificate-changes: {value: 0.12%, assumed: "as RIPE NCC's"}
