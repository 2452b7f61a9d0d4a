# How APNIC's hosted CAs name and fill their files. docs/options.md explains each key.
anchor-folder: {value: member_repository/, assumed: "one rsync module, as its members have"}
hub-folder: {value: "^%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%/", measured: "its public URIs"}
member-folder: {value: "member_repository/A91%%%%%/%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%/", measured: "the same"}
key-names: {value: base64, measured: "the same"}
roa-names: {value: short-hex, measured: "the same"}
practice-url: {value: none, assumed: "taken to have none"}
roa-tail: {value: 0.6, assumed: "calibrated to APNIC's bytes in September 2026"}
certificate-tail: {value: 0.4, assumed: "calibrated to the bytes of all certificates in September 2026"}
manifest-order: {value: sorted, assumed: "as TWNIC's are"}
serial-bytes: {value: 4, assumed: "short counters, as TWNIC's are"}
revokes-manifests: {value: true, assumed: "as RFC 9286 asks"}
past-reissue: {value: 510min, assumed: "as RIPE NCC's"}
revoked-per-object: {value: 2, assumed: "calibrated to the bytes of all CRLs in September 2026"}
