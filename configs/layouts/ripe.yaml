# How RIPE NCC's hosted CAs name and fill their files. docs/options.md explains each key.
anchor-folder: {value: repository/, measured: "its public URIs"}
hub-folder: {value: "^*/", measured: "the same"}
member-folder: {value: "^##/######-####-####-####-############/1/", measured: "the same"}
key-names: {value: base64, measured: "the same"}
roa-names: {value: base64, measured: "the same"}
practice-url: {value: none, assumed: "taken to have none"}
roa-tail: {value: 0.45, assumed: "calibrated to RIPE NCC's bytes in September 2026"}
certificate-tail: {value: 0.3, assumed: "calibrated to the bytes of all certificates in September 2026"}
manifest-order: {value: sorted, assumed: "as TWNIC's are"}
serial-bytes: {value: 18, measured: "its source: a time, and 12 random bytes"}
revokes-manifests: {value: true, assumed: "as RFC 9286 asks"}
past-reissue: {value: 510min, measured: "it reissues every 8 to 9 h"}
revoked-per-object: {value: 1.05, assumed: "calibrated to the bytes of all CRLs in September 2026"}
