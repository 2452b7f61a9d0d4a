# Amazon CloudFront before an origin that does not compress, such as a plain S3 bucket. If the origin
# does, use --set cdn.max-compressed=none.
max-object:
  value: 50GB
  measured: "The CloudFront Developer Guide, Quotas."
max-compressed:
  value: 10MB
  measured: "The CloudFront Developer Guide, Serve compressed files."
