# Not measured: every ROA is as likely to change as any other, at --roa-rate, and every repository
# publishes as --publisher says.
workload-version: 1
repositories:
- hosts: ["*"]
