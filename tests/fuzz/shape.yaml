shape-version: 1
hosts:
- name: registry.example.net
  stands-for: registry.org
  layout: ripe
  cas: 40
  branches: 2
  hub-members: 5
  hub-revoked: 25
  roas: {value: 300, measured: "a snapshot"}
  aspas: 3
  large-cas: [{roas: 120, revoked: 7}]
  unreachable-cas: 2
  unused-certificates: 1
- name: customer.test
  parent: registry
  member-folder: "repo/@/"
  cas: 3
  top-cas: 2
  roas: 4
