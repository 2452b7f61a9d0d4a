# How ARIN's hosted CAs name and fill their files. docs/options.md explains each key.
anchor-folder: {value: repository/arin-ta/, measured: "its public URIs"}
hub-folder: {value: "^@/", measured: "the same"}
member-folder: {value: "^@/", measured: "the same"}
key-names: {value: uuid, measured: "the same"}
roa-names: {value: uuid, measured: "the same"}
practice-url: {value: "https://www.example.net/rpki/cps.html", assumed: "its length is calibrated to the median ROA"}
roa-tail: {value: 0.01, assumed: "calibrated to ARIN's bytes in September 2026"}
certificate-tail: {value: 0.1, assumed: "calibrated to the bytes of all certificates in September 2026"}
manifest-order: {value: sorted, assumed: "as TWNIC's are"}
serial-bytes: {value: 20, assumed: "as long as its manifests' numbers"}
revokes-manifests: {value: true, assumed: "as RFC 9286 asks"}
past-reissue: {value: 18h, assumed: "as Krill's"}
revoked-per-object: {value: 1.5, assumed: "calibrated to the bytes of all CRLs in September 2026"}
