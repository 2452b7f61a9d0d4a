# Amazon CloudFront before an origin that does not compress, such as a plain S3 bucket. If the origin
# does, use --set cdn.max-compressed=none.
max-object:
  value: 50GB
  measured: "The CloudFront Developer Guide, Quotas."
max-compressed:
  value: 10MB
  measured: "The CloudFront Developer Guide, Serve compressed files."
min-compressed:
  value: 1000B
  measured: "The same page."
compression:
  value: standard
  measured: "The same page: it makes only gzip and Brotli."
compresses-erik:
  value: false
  measured: "The same page, whose list of content types has none of Erik's."
