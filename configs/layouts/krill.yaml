# How Krill names and fills its files. A host has this layout unless it names another. docs/options.md explains each key.
anchor-folder: {value: repo/, measured: "Krill's default"}
hub-folder: {value: "repo/*/0/", measured: "a handle and a resource class"}
member-folder: {value: "repo/%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%/0/", assumed: "a handle of 32 characters"}
key-names: {value: hex, measured: "Krill's source"}
roa-names: {value: payload, measured: "the same"}
practice-url: {value: none, measured: "the same"}
roa-tail: {value: 0, measured: "by default a ROA has one prefix"}
certificate-tail: {value: 0.4, assumed: "calibrated to the bytes of all certificates in September 2026"}
manifest-order: {value: shuffled, measured: "Krill's source, and all 12 longer manifests of rpki.roa.net"}
serial-bytes: {value: 20, measured: "rpki.roa.net in March 2026"}
revokes-manifests: {value: false, measured: "the same: 11 of its 14 CRLs are empty"}
past-reissue: {value: 18h, measured: "Krill's default, of 16 to 20 h"}
revoked-per-object: {value: 1.05, assumed: "calibrated to the bytes of all CRLs in September 2026"}
