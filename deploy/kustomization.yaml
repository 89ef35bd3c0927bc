apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - crds.yaml
  - rbac.yaml
  - rbac-kinds.yaml
  - operator.yaml
images:
  # Set newName to where you pushed the image.
  - name: tenon-operator
    newName: tenon-operator
    newTag: latest
