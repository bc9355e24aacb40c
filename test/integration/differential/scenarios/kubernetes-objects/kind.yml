apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: cats.zoo.example }
spec:
  group: zoo.example
  scope: Namespaced
  names: { kind: Cat, plural: cats }
  versions:
    - name: v1
      served: true
      storage: true
      schema: { openAPIV3Schema: { type: object, properties: { lives: { type: integer } } } }
