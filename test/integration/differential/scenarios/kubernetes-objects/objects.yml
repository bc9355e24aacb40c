apiVersion: v1
kind: ConfigMap
metadata: { name: first, labels: { tier: front } }
---
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: 'odd:name' }
rules: [{ apiGroups: [''], resources: [pods], verbs: [get] }]
